#include "cuda/sorting/radix_sort.h"

#include <cub/device/device_radix_sort.cuh>

namespace foothill
{
namespace
{

/* With no scratch, CUB only says how much it needs. */
template <class Key, class Value> int call_cub(sorter &job, int64_t count, cudaStream_t stream)
{
    cub::DoubleBuffer<Key> keys(reinterpret_cast<Key *>(job.keys[0]),
                                reinterpret_cast<Key *>(job.keys[1]));
    cub::DoubleBuffer<Value> values(reinterpret_cast<Value *>(job.values[0]),
                                    reinterpret_cast<Value *>(job.values[1]));
    CUDA_TRY(cub::DeviceRadixSort::SortPairs(job.cub_scratch, job.cub_bytes, keys, values,
                                             static_cast<int>(count), 0, job.key_bits, stream));
    std::swap(job.keys[0], job.keys[keys.selector]);
    std::swap(job.values[0], job.values[values.selector]);
    return 0;
}

int64_t part_bytes(int64_t bytes)
{
    return fh_round_up(bytes, FH_WORKSPACE_ALIGNMENT);
}

} // namespace

sorter::sorter(int64_t most, int64_t bound, int value_width)
    : key_bytes(bound > UINT32_MAX ? 8 : 4),
      value_bytes(key_bytes == 8 ? 16 : std::max(value_width, 4)),
      key_bits(64 - __builtin_clzll((bound - 1) | 1)), capacity(most)
{
}

int sorter::sort(int64_t count, cudaStream_t stream)
{
    if (key_bytes == 8)
        return call_cub<uint64_t, sorted_value<16>>(*this, count, stream);
    if (value_bytes == 16)
        return call_cub<uint32_t, sorted_value<16>>(*this, count, stream);
    return value_bytes == 8 ? call_cub<uint32_t, uint64_t>(*this, count, stream)
                            : call_cub<uint32_t, uint32_t>(*this, count, stream);
}

int sorter::measure(int64_t *scratch_bytes)
{
    FH_TRY(sort(capacity, nullptr));

    *scratch_bytes = FH_WORKSPACE_ALIGNMENT + 2 * part_bytes(capacity * key_bytes) +
                     2 * part_bytes(capacity * value_bytes) +
                     part_bytes(static_cast<int64_t>(cub_bytes));
    return 0;
}

int sorter::place(char *scratch, int64_t scratch_bytes)
{
    int64_t needed;
    FH_TRY(measure(&needed));
    if (needed > scratch_bytes)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                       "this GPU sorts in %" PRId64
                       " bytes, but the first phase met one that needs %" PRId64
                       "; make only one kind visible with CUDA_VISIBLE_DEVICES",
                       needed, scratch_bytes);
    scratch = aligned_scratch(scratch);
    for (int i = 0; i < 2; i++) {
        keys[i] = scratch;
        values[i] = keys[i] + part_bytes(capacity * key_bytes);
        scratch = values[i] + part_bytes(capacity * value_bytes);
    }
    cub_scratch = scratch;
    return 0;
}

} // namespace foothill
