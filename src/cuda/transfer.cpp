/* Copies and memsets, whose operands are rows of bytes on a device or on the host. */
#include "cuda/stream_context.h"

namespace foothill
{
namespace
{

/* Negative for host memory. */
int device_of(const void *address)
{
    cudaPointerAttributes info;
    return cudaPointerGetAttributes(&info, address) == cudaSuccess &&
                   info.type == cudaMemoryTypeDevice
               ? info.device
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

int run_transfer(cudaStream_t stream, const fh_step &step)
{
    const fh_view &to = *fh_step_output(&step), &from = *fh_step_input(&step);
    if (step.kind == FH_STEP_MEMSET && step.is_pageable) {
        /* The caller waits for such a memset in any case. */
        CUDA_TRY(cudaStreamSynchronize(stream));
        memset(to.storage, step.value.x8, to.count);
        return 0;
    }
    if (step.kind == FH_STEP_MEMSET) {
        CUDA_TRY(cudaMemsetAsync(to.storage, step.value.x8, to.count, stream));
        return 0;
    }
    if (to.span_bytes != to.count || from.span_bytes != to.count)
        return copy_rows(stream, to.storage, to.strides[0], from.storage, from.strides[0],
                         to.dims[1], to.dims[0]);
    if (fh_views_overlap(&to, &from) != FH_DISJOINT)
        return copy_through_buffer(stream, to.storage, from.storage, to.count);
    return copy_rows(stream, to.storage, 0, from.storage, 0, to.count, 1);
}

static int run_in_context(const stream_context &context, const fh_step &step)
{
    return run_transfer(context.stream, step);
}

const step_kernels transfer_step = {run_in_context};
const step_kernels memset_step = {run_in_context};

} // namespace foothill
