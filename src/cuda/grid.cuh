/* Running a kernel on a grid of blocks. */
#pragma once

#include "cuda/kernel.cuh"

namespace foothill
{

template <class Kernel, class = void> struct launch_bounds {
    static constexpr int MOST_THREADS = THREADS, LEAST_BLOCKS = 0;
};

/* A kernel that names its own size of block may have every register. Otherwise ptxas may spill
 * some, so that more blocks fit a multiprocessor. */
template <class Kernel> struct launch_bounds<Kernel, std::void_t<decltype(Kernel::BLOCK_THREADS)>> {
    static constexpr int MOST_THREADS = Kernel::BLOCK_THREADS, LEAST_BLOCKS = 1;
};

template <class Kernel>
__global__ void __launch_bounds__(launch_bounds<Kernel>::MOST_THREADS,
                                  launch_bounds<Kernel>::LEAST_BLOCKS)
    run_blocks(const __grid_constant__ Kernel kernel, int64_t first_block, error_predicate entry)
{
    if (!entry.is_closed())
        kernel.run({first_block + blockIdx.x, static_cast<int>(threadIdx.x)});
}

template <class Kernel>
int launch(const stream_context &context, int64_t blocks, const Kernel &kernel,
           int shared_bytes = 0)
{
    constexpr int USUAL_SHARED_BYTES = 48 << 10;
    if (shared_bytes > USUAL_SHARED_BYTES)
        CUDA_TRY(cudaFuncSetAttribute(
            run_blocks<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize, MOST_SHARED_BYTES));
    error_predicate entry(context);
    for (int64_t first = 0; first < blocks; first += INT32_MAX) {
        void *arguments[] = {const_cast<Kernel *>(&kernel), &first, &entry};
        dim3 grid(static_cast<unsigned>(fh_min(blocks - first, INT32_MAX)));
        CUDA_TRY(cudaLaunchKernel(run_blocks<Kernel>, grid, launch_bounds<Kernel>::MOST_THREADS,
                                  arguments, shared_bytes, context.stream));
    }
    return 0;
}

} // namespace foothill
