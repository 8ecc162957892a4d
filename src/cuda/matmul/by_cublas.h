#pragma once

#include "cuda/library.h"

namespace foothill
{

/* A matmul step whose dtypes cuBLASLt takes, and whose output's dtype holds the bias exactly. If it
 * is DECLINED, nothing has been written. No error predicate stops cuBLASLt. */
int multiply_by_cublas(const stream_context &context, const fh_step &step);

} // namespace foothill
