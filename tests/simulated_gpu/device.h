/* What CUDA C++ gives a kernel: its place in the grid, shared memory, barriers, shuffles, votes and
 * atomics. threads.cpp runs each thread of a block on a fiber. */
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <vector>

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __host__
#define __device__
#define __global__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
/* A host thread runs one block at a time. */
#define __shared__ static thread_local

#define threadIdx (simulated::thread_index())
#define blockIdx (simulated::block_index())

struct dim3 {
    unsigned x;

    dim3(unsigned size) : x(size)
    {
    }
};

namespace simulated
{

constexpr int WARP = 32, MOST_THREADS = 1024;
/* The least that a supported card gives a block, before and after it is asked for more. */
constexpr size_t USUAL_SHARED_BYTES = size_t{48} << 10, MOST_SHARED_BYTES = size_t{99} << 10;

/* Prints the thread and what it did wrong, and aborts. */
[[noreturn]] void trap(const char *format, ...) __attribute__((format(printf, 1, 2)));

void run_grid(dim3 grid, dim3 block, size_t shared_bytes, const std::function<void()> &kernel);

dim3 thread_index();
dim3 block_index();
char *dynamic_shared_memory();
void synchronise_block(int line);

/* Waits for the lanes in the mask. The last of them calls `instruction` with each lane's operands,
 * which are null outside the mask. */
using warp_instruction = void (*)(void *const *operands);
void run_in_warp(unsigned mask, warp_instruction instruction, void *operands);
void synchronise_warp(unsigned mask);

uint64_t shuffle(unsigned mask, uint64_t value, int source);
unsigned ballot(unsigned mask, bool predicate);

template <class T> T shuffled(unsigned mask, T value, int source)
{
    static_assert(std::is_arithmetic_v<T>, "CUDA shuffles only numbers");
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof value);
    bits = shuffle(mask, bits, source);
    memcpy(&value, &bits, sizeof value);
    return value;
}

inline int lane()
{
    return static_cast<int>(thread_index().x % WARP);
}

/* A thread's asynchronous copies that it has not waited for. */
struct pending_copy {
    char *to;
    int bytes;
    uint64_t words[2];
};

std::vector<pending_copy> &pending_copies();

} // namespace simulated

inline void __syncthreads(int line = __builtin_LINE())
{
    simulated::synchronise_block(line);
}

inline void __syncwarp(unsigned mask = ~0U)
{
    simulated::synchronise_warp(mask);
}

template <class T> T __shfl_sync(unsigned mask, T value, int source)
{
    return simulated::shuffled(mask, value, source % simulated::WARP);
}

template <class T> T __shfl_xor_sync(unsigned mask, T value, int distance)
{
    return simulated::shuffled(mask, value, simulated::lane() ^ distance);
}

template <class T> T __shfl_up_sync(unsigned mask, T value, int distance)
{
    int lane = simulated::lane();
    return simulated::shuffled(mask, value, lane < distance ? lane : lane - distance);
}

inline unsigned __ballot_sync(unsigned mask, bool predicate)
{
    return simulated::ballot(mask, predicate);
}

inline bool __any_sync(unsigned mask, bool predicate)
{
    return simulated::ballot(mask, predicate) != 0;
}

inline bool __all_sync(unsigned mask, bool predicate)
{
    return simulated::ballot(mask, predicate) == mask;
}

inline int __popc(unsigned bits)
{
    return __builtin_popcount(bits);
}
// NOLINTEND(bugprone-reserved-identifier)

/* A kernel's threads take turns, so these need not be atomic. They are for global memory. */
template <class T> void atomicAdd(T *address, T value)
{
    *address += value;
}

template <class T> void atomicMin(T *address, T value)
{
    *address = value < *address ? value : *address;
}
