/* Running a kernel on a grid of blocks. */
#pragma once

#include "cuda/kernel.cuh"

namespace foothill
{

template <class Kernel>
__global__ void __launch_bounds__(THREADS)
    run_blocks(const __grid_constant__ Kernel kernel, int64_t first_block,
               const unsigned *is_stopped)
{
    if (is_stopped && *is_stopped)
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

template <class Kernel> int launch(const lane &lane, int64_t blocks, const Kernel &kernel)
{
    const unsigned *is_stopped = lane.stops_on_fault ? &lane.state->is_stopped : nullptr;
    for (int64_t first = 0; first < blocks; first += INT32_MAX) {
        void *arguments[] = {const_cast<Kernel *>(&kernel), &first, &is_stopped};
        dim3 grid(static_cast<unsigned>(fh_min(blocks - first, INT32_MAX)));
        CUDA_TRY(cudaLaunchKernel(run_blocks<Kernel>, grid, THREADS, arguments, 0, lane.stream));
    }
    return 0;
}

} // namespace foothill
