/* What every file of the CUDA module starts with: the core's headers, and CUDA's errors as ours. */
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

extern "C" {
#include "backend/backend.h"
#include "backend/matrices.h"
#include "base/error.h"
#include "base/integers.h"
#include "plan/indexing.h"
#include "plan/overlap.h"
#include "plan/selection.h"
#include "plan/staging.h"
}

/* Returns to the caller if a call of the CUDA runtime fails. */
#define CUDA_TRY(call) FH_TRY(foothill::status_of(call, #call))

namespace foothill
{

int report_failure(cudaError_t error, const char *call);

inline int status_of(cudaError_t error, const char *call)
{
    return error == cudaSuccess ? 0 : report_failure(error, call);
}

/* Every call of CUDA that needs a context is made in one of these. It gives the thread back the
 * context that it had, or none: to set the former device again would make a context there. */
class device_scope
{
  public:
    device_scope() = default;
    device_scope(const device_scope &) = delete;
    device_scope &operator=(const device_scope &) = delete;
    ~device_scope();

    int enter(int device);

  private:
    bool has_entered = false;
    CUcontext saved = nullptr;
};

} // namespace foothill
