/* Stands in for src/cuda/grid.cuh: a grid as loops. Blocks and threads run in a scrambled order,
 * so that a kernel that depends on their order gives a wrong result. */
#pragma once

#include <numeric>

#include "cuda/kernel.cuh"

namespace foothill
{

template <class Work> void scrambled(int64_t count, Work work)
{
    int64_t step = count * 5 / 8 + 1;
    while (std::gcd(step, count) != 1)
        step++;
    step %= count;
    for (int64_t done = 0, i = count / 2; done < count;
         done++, i += step - (i + step >= count ? count : 0))
        work(i);
}

template <class Kernel> void run_block(const Kernel &kernel, int64_t block)
{
    auto thread = [](int turn) { return (turn * 157 + 99) % THREADS; };
    if constexpr (has_phases<Kernel>) {
        typename Kernel::shared shared;
        memset(&shared, 0xcd, sizeof shared);
        for (int phase = 0; phase < Kernel::PHASES; phase++)
            for (int turn = 0; turn < THREADS; turn++)
                kernel.run({block, thread(turn)}, phase, shared);
    } else {
        for (int turn = 0; turn < THREADS; turn++)
            kernel.run({block, thread(turn)});
    }
}

template <class Kernel>
int launch(const stream_context &context, int64_t blocks, const Kernel &kernel)
{
    static_assert(sizeof kernel <= 4000, "CUDA's limit for arguments");
    if (blocks == 0)
        return 0;
    CUDA_TRY(simulate_launch(context.stream, [=] {
        if (!error_predicate(context).is_closed())
            scrambled(blocks, [&](int64_t block) { run_block(kernel, block); });
    }));
    return 0;
}

} // namespace foothill
