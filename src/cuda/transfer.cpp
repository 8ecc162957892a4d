/* Copies and memsets, whose operands are rows of bytes on a device or on the host. */
#include "cuda/lane.h"

namespace foothill
{
namespace
{

/* Negative for host memory. */
int device_of(const void *address)
{
    cudaPointerAttributes facts;
    return cudaPointerGetAttributes(&facts, address) == cudaSuccess &&
                   facts.type == cudaMemoryTypeDevice
               ? facts.device
               : -1;
}

int copy_rows(cudaStream_t stream, char *to, int64_t to_pitch, const char *from, int64_t from_pitch,
              int64_t bytes, int64_t rows)
{
    /* A pool's memory is not mapped on other GPUs, so only a peer copy reaches it. */
    int to_device = device_of(to), from_device = to_device < 0 ? -1 : device_of(from);
    if (from_device >= 0 && from_device != to_device) {
        for (int64_t row = 0; row < rows; row++)
            CUDA_TRY(cudaMemcpyPeerAsync(to + row * to_pitch, to_device, from + row * from_pitch,
                                         from_device, bytes, stream));
        return 0;
    }
    if (rows > 1 && fh_max(to_pitch, from_pitch) <= INT32_MAX) {
        CUDA_TRY(cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, bytes, rows, cudaMemcpyDefault,
                                   stream));
        return 0;
    }
    for (int64_t row = 0; row < rows; row++)
        CUDA_TRY(cudaMemcpyAsync(to + row * to_pitch, from + row * from_pitch, bytes,
                                 cudaMemcpyDefault, stream));
    return 0;
}

/* CUDA leaves an overlapping copy undefined. */
int copy_through_buffer(cudaStream_t stream, char *to, const char *from, int64_t bytes)
{
    void *buffer;
    CUDA_TRY(cudaMallocAsync(&buffer, bytes, stream));
    int status = copy_rows(stream, static_cast<char *>(buffer), 0, from, 0, bytes, 1);
    if (status == 0)
        status = copy_rows(stream, to, 0, static_cast<char *>(buffer), 0, bytes, 1);
    CUDA_TRY(cudaFreeAsync(buffer, stream));
    return status;
}

} // namespace

int run_transfer(cudaStream_t stream, const fh_plan &plan)
{
    const fh_view &to = *fh_plan_output(&plan), &from = *fh_plan_input(&plan);
    if (plan.kind == FH_STEP_MEMSET && plan.is_pageable) {
        /* The caller waits for such a memset in any case. */
        CUDA_TRY(cudaStreamSynchronize(stream));
        memset(to.storage, plan.value.x8, to.count);
        return 0;
    }
    if (plan.kind == FH_STEP_MEMSET) {
        CUDA_TRY(cudaMemsetAsync(to.storage, plan.value.x8, to.count, stream));
        return 0;
    }
    if (to.span_bytes != to.count || from.span_bytes != to.count)
        return copy_rows(stream, to.storage, to.strides[0], from.storage, from.strides[0],
                         to.dims[1], to.dims[0]);
    if (fh_views_overlap(&to, &from) != FH_DISJOINT)
        return copy_through_buffer(stream, to.storage, from.storage, to.count);
    return copy_rows(stream, to.storage, 0, from.storage, 0, to.count, 1);
}

static int run_on_lane(const lane &lane, const fh_plan &plan)
{
    return run_transfer(lane.stream, plan);
}

const step transfer_step = {run_on_lane};
const step memset_step = {run_on_lane};

} // namespace foothill
