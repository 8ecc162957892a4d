/* Stands in for CUB's sort: stable, by the given bits only, and in scratch memory that it spoils.
 */
#pragma once

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "cuda_runtime.h"

namespace cub
{

template <class T> struct DoubleBuffer {
    T *buffers[2];
    int selector = 0;

    DoubleBuffer(T *current, T *alternate) : buffers{current, alternate}
    {
    }
};

struct DeviceRadixSort {
    template <class Key, class Value>
    static cudaError_t SortPairs(void *scratch, size_t &scratch_bytes, DoubleBuffer<Key> &keys,
                                 DoubleBuffer<Value> &values, int count, int, int end_bit,
                                 cudaStream_t stream)
    {
        size_t needed = 1000 + count / 8;
        if (!scratch) {
            scratch_bytes = needed;
            return cudaSuccess;
        }
        if (scratch_bytes < needed)
            return cudaErrorInvalidValue;
        keys.selector = values.selector = 1;
        return simulate_launch(stream, [=] {
            memset(scratch, 0xcd, needed);
            uint64_t mask = ~uint64_t{0} >> (64 - end_bit);
            std::vector<std::pair<uint64_t, int>> order(count);
            for (int i = 0; i < count; i++)
                order[i] = {keys.buffers[0][i] & mask, i};
            std::sort(order.begin(), order.end());
            for (int i = 0; i < count; i++) {
                keys.buffers[1][i] = keys.buffers[0][order[i].second];
                values.buffers[1][i] = values.buffers[0][order[i].second];
            }
        });
    }
};

} // namespace cub
