/* A stable sort of keys with values, in scratch memory. */
#pragma once

#include "cuda/stream_context.h"

namespace foothill
{

/* Each kind of pair takes seconds to compile, so narrow values and wide keys get roomier ones. */
template <int BYTES> struct alignas(BYTES) sorted_value {
    uint32_t words[BYTES / 4];
};

struct sorter {
    int key_bytes, value_bytes, key_bits;
    int64_t capacity;
    size_t cub_bytes = 0;
    char *keys[2] = {}, *values[2] = {}; /* the pairs are in the first of each, before and after */
    char *cub_scratch = nullptr;

    /* For up to `most` pairs, which is below 2^31, with keys below `bound`. */
    sorter(int64_t most, int64_t bound, int value_width);

    int measure(int64_t *scratch_bytes);
    int place(char *scratch, int64_t scratch_bytes);
    int sort(int64_t count, cudaStream_t stream);
};

} // namespace foothill
