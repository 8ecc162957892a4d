/* Running a kernel on a grid of blocks. */
#pragma once

#include "cuda/kernel.cuh"

namespace foothill
{

template <class Kernel>
__global__ void __launch_bounds__(THREADS, needs_many_registers<Kernel>)
    run_blocks(const __grid_constant__ Kernel kernel, int64_t first_block, error_predicate entry)
{
    if (entry.is_closed())
        return;
    place here = {first_block + blockIdx.x, static_cast<int>(threadIdx.x)};
    if constexpr (has_phases<Kernel>) {
        __shared__ typename Kernel::shared shared;
#pragma unroll
        for (int phase = 0; phase < Kernel::PHASES; phase++) {
            if (phase > 0)
                __syncthreads();
            kernel.run(here, phase, shared);
        }
    } else {
        kernel.run(here);
    }
}

template <class Kernel>
int launch(const stream_context &context, int64_t blocks, const Kernel &kernel)
{
    error_predicate entry(context);
    for (int64_t first = 0; first < blocks; first += INT32_MAX) {
        void *arguments[] = {const_cast<Kernel *>(&kernel), &first, &entry};
        dim3 grid(static_cast<unsigned>(fh_min(blocks - first, INT32_MAX)));
        CUDA_TRY(cudaLaunchKernel(run_blocks<Kernel>, grid, THREADS, arguments, 0, context.stream));
    }
    return 0;
}

} // namespace foothill
