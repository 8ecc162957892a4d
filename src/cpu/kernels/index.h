/* Kernels on indices: check them, and turn them into offsets in a target. */
#pragma once

#include "cpu/kernels/vector.h"

/* Each finding is the sign of a sum, since only AVX-512 compares unsigned 64-bit lanes. */
FH_TEMPLATE unsigned check(const char *index, int width, int64_t count, int64_t bound)
{
    uint64_t outside = 0, negative = 0, descending = 0;
#pragma GCC unroll 2
    for (int64_t i = 0; i < count - 1; i++) {
        uint64_t value = (uint64_t)fh_load_index(index, width, i);
        outside |= (value + (uint64_t)bound) | ((uint64_t)bound - 1 - value);
        negative |= value;
        descending |= (uint64_t)fh_load_index(index, width, i + 1) - value;
    }
    int64_t last = fh_load_index(index, width, count - 1);
    return ((int64_t)outside < 0 || !fh_index_is_valid(last, bound) ? FH_SOME_INVALID : 0) |
           ((int64_t)negative < 0 || last < 0 ? FH_SOME_NEGATIVE : 0) |
           ((int64_t)descending < 0 ? FH_SOME_DESCENDING : 0);
}

FH_TEMPLATE long_vector load_indices(const char *index, int width, int64_t position)
{
    const char *from = index + position * width;
    return (long_vector)(width == sizeof(int64_t) ? load(from) : load_widened(from));
}

/* fh_offset_of on every lane, for a narrow indexing. */
FH_TEMPLATE long_vector offsets_of(long_vector index, const struct fh_indexing *indexing, int rank)
{
    long_vector rest = index + ((long_vector)((vector)index < 0) & (uint64_t)indexing->count);
    long_vector offset = {0};
    for (int axis = 0; axis < rank - 1; axis++) {
        struct fh_divisor divisor = indexing->divisors[axis];
        long_vector outer = multiply_words(rest, divisor.narrow_factor) >> (31 + divisor.shift);
        offset += multiply_words(rest - multiply_words(outer, (uint32_t)indexing->dims[axis]),
                                 (uint32_t)indexing->stride_bytes[axis]);
        rest = outer;
    }
    return offset + multiply_words(rest, (uint32_t)indexing->stride_bytes[rank - 1]);
}

FH_TEMPLATE int64_t locate(uint64_t *updates, const char *index, int width, int64_t count,
                           const struct fh_indexing *shared, struct fh_range owned, int rank)
{
    const struct fh_indexing indexing = *shared;
    const bool owns_all = owned.end == INT64_MAX && owned.begin == 0;
    int64_t kept = 0, done = 0;
    long_vector position;
    for (int i = 0; i < LONG_LANES; i++)
        position[i] = (uint64_t)i;
    for (; indexing.is_narrow && done + LONG_LANES <= count; done += LONG_LANES) {
        read_ahead(index, width, done, LONG_LANES);
        long_vector offset = offsets_of(load_indices(index, width, done), &indexing, rank);
        long_vector located = offset << FH_POSITION_BITS | (position + (uint64_t)done);
        if (owns_all) {
            store((char *)(updates + kept), (vector)located);
            kept += LONG_LANES;
        } else {
            kept += store_where_negative(updates + kept, located,
                                         ~(offset - (uint64_t)owned.begin) &
                                             (offset - (uint64_t)owned.end));
        }
    }
    for (; done < count; done++) {
        int64_t offset = fh_offset_of(&indexing, fh_load_index(index, width, done));
        updates[kept] = (uint64_t)offset << FH_POSITION_BITS | (uint64_t)done;
        kept += offset >= owned.begin && offset < owned.end;
    }
    return kept;
}

FH_TEMPLATE int64_t locate_by_rank(uint64_t *updates, const char *index, int width, int64_t count,
                                   const struct fh_indexing *indexing, struct fh_range owned)
{
    if (indexing->rank == 1)
        return locate(updates, index, width, count, indexing, owned, 1);
    if (indexing->rank == 2)
        return locate(updates, index, width, count, indexing, owned, 2);
    return locate(updates, index, width, count, indexing, owned, indexing->rank);
}

FH_TEMPLATE void list_offsets(int64_t *offsets, const char *index, int width, int64_t count,
                              struct fh_offset_terms terms)
{
    int64_t done = 0;
    if (terms.index_step == width && terms.stride <= UINT32_MAX && terms.wrap <= UINT32_MAX) {
        long_vector own;
        for (int i = 0; i < LONG_LANES; i++)
            own[i] = (uint64_t)(terms.first + i * terms.own_step);
        for (; done + LONG_LANES <= count;
             done += LONG_LANES, own += (uint64_t)(LONG_LANES * terms.own_step)) {
            long_vector values = load_indices(index, width, done);
            read_ahead(index, width, done, LONG_LANES);
            values += (long_vector)((vector)values < 0) & (uint64_t)terms.wrap;
            store((char *)(offsets + done),
                  (vector)(own + multiply_words(values, (uint32_t)terms.stride)));
        }
    }
    for (; done < count; done++)
        offsets[done] =
            terms.first + done * terms.own_step +
            fh_wrap_index(fh_load_index(index + done * terms.index_step, width, 0), terms.wrap) *
                terms.stride;
}

FH_TEMPLATE void pick(char *to, const char *index, int index_width, int64_t count, const char *from,
                      int width)
{
    enum { STEP = 8 };
    int64_t done = 0;
    for (; done + STEP <= count; done += STEP) {
        read_ahead(index, index_width, done, STEP);
#pragma GCC unroll 8
        for (int64_t i = done; i < done + STEP; i++)
            memcpy(to + i * width, from + fh_load_index(index, index_width, i) * width, width);
    }
    for (; done < count; done++)
        memcpy(to + done * width, from + fh_load_index(index, index_width, done) * width, width);
}

#define DEFINE_PICK(name, width)                                                                   \
    static void name(char *to, const char *index, int index_width, int64_t count,                  \
                     const char *from)                                                             \
    {                                                                                              \
        if (index_width == sizeof(int64_t))                                                        \
            pick(to, index, sizeof(int64_t), count, from, width);                                  \
        else                                                                                       \
            pick(to, index, sizeof(int32_t), count, from, width);                                  \
    }
DEFINE_PICK(pick_x8, 1)
DEFINE_PICK(pick_x16, 2)
DEFINE_PICK(pick_x32, 4)
DEFINE_PICK(pick_x64, 8)
DEFINE_PICK(pick_x128, 16)

#define DEFINE_INDEX_KERNELS(suffix, width)                                                        \
    static unsigned check_##suffix(const char *index, int64_t count, int64_t bound)                \
    {                                                                                              \
        return check(index, width, count, bound);                                                  \
    }                                                                                              \
    static int64_t locate_##suffix(uint64_t *updates, const char *index, int64_t count,            \
                                   const struct fh_indexing *indexing, struct fh_range owned)      \
    {                                                                                              \
        return locate_by_rank(updates, index, width, count, indexing, owned);                      \
    }                                                                                              \
    static void offsets_##suffix(int64_t *offsets, const char *index, int64_t count,               \
                                 const struct fh_offset_terms *terms)                              \
    {                                                                                              \
        list_offsets(offsets, index, width, count, *terms);                                        \
    }
DEFINE_INDEX_KERNELS(i32, 4)
DEFINE_INDEX_KERNELS(i64, 8)
