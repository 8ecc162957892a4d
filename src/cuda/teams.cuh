/* Threads of a block that work together, as cooperative groups do. Every thread of the block must
 * make each of these calls. */
#pragma once

#include "cuda/grid.cuh"

namespace foothill
{

/* The value of the thread whose number differs by this one bit. */
template <class T> FH_DEVICE T exchange(const T &value, int bit)
{
    struct words {
        uint32_t of[sizeof(T) / sizeof(uint32_t)];
    };
    constexpr int COUNT = sizeof(words) / sizeof(uint32_t);
    __shared__ uint32_t memory[COUNT][THREADS];
    auto own = bits_as<words>(value);
    if (bit < WARP) {
#pragma unroll
        for (uint32_t &word : own.of)
            word = __shfl_xor_sync(ALL_LANES, word, bit);
        return bits_as<T>(own);
    }
    unsigned me = threadIdx.x;
    __syncthreads();
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        memory[i][me] = own.of[i];
    __syncthreads();
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        own.of[i] = memory[i][me ^ bit];
    return bits_as<T>(own);
}

/* A block cut into teams of one size, a power of two. Neighbouring threads are members of one
 * team, or with `goes_across` are the same member of neighbouring teams. */
struct teams {
    static constexpr int THREAD_BITS = 8;
    static_assert(THREADS == 1 << THREAD_BITS, "a thread's number has this many bits");

    int size_bits = 0;
    bool goes_across;

    teams(int64_t least_size, bool across) : goes_across(across)
    {
        while (size_bits < THREAD_BITS && 1 << size_bits < least_size)
            size_bits++;
    }

    int64_t blocks_for(int64_t count) const
    {
        return fh_divide_up(count, THREADS >> size_bits);
    }

    FH_DEVICE int size() const
    {
        return 1 << size_bits;
    }

    FH_DEVICE int member(place here) const
    {
        return goes_across ? here.thread >> (THREAD_BITS - size_bits) : here.thread & (size() - 1);
    }

    /* Of the thread's team, in the whole grid. */
    FH_DEVICE int64_t number(place here) const
    {
        int count = THREADS >> size_bits;
        return here.block * count +
               (goes_across ? here.thread & (count - 1) : here.thread >> size_bits);
    }

    template <class T> FH_DEVICE T from_member(const T &value, int bit) const
    {
        return exchange(value, goes_across ? bit << (THREAD_BITS - size_bits) : bit);
    }

    /* A butterfly, so with a commutative `combine` each member gets the same bits. */
    template <class T, class Combine> FH_DEVICE T all_reduce(T value, Combine combine) const
    {
        for (int bit = 1; bit < size(); bit *= 2)
            value = combine(value, from_member(value, bit));
        return value;
    }
};

struct prefix_sum {
    int64_t before, total;
};

/* Over the threads of a block. */
FH_DEVICE prefix_sum scan_block(int64_t value)
{
    __shared__ int64_t of_warps[THREADS / WARP];
    int lane = static_cast<int>(threadIdx.x % WARP), warp = static_cast<int>(threadIdx.x / WARP);
    long long sum = value;
#pragma unroll
    for (int distance = 1; distance < WARP; distance *= 2) {
        long long earlier = __shfl_up_sync(ALL_LANES, sum, distance);
        sum += lane >= distance ? earlier : 0;
    }
    __syncthreads();
    if (lane == WARP - 1)
        of_warps[warp] = sum;
    __syncthreads();
    prefix_sum sums = {sum - value, 0};
#pragma unroll
    for (int i = 0; i < THREADS / WARP; i++) {
        sums.before += i < warp ? of_warps[i] : 0;
        sums.total += of_warps[i];
    }
    return sums;
}

} // namespace foothill
