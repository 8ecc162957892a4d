/* The steps of put: check indices, turn them into offsets, select some, and apply them. */
#pragma once

#include "cpu/kernels/vector.h"

FH_TEMPLATE bool are_valid(const char *index, int width, int64_t count, int64_t bound)
{
    int64_t invalid = 0;
    for (int64_t i = 0; i < count; i++)
        invalid |= !fh_index_is_valid(fh_load_index(index, width, i), bound);
    return !invalid;
}

FH_TEMPLATE void locate(uint64_t *restrict updates, const char *index, int width, int64_t count,
                        const struct fh_put_target *target)
{
    const struct fh_layout *layout = target->layout;
    for (int64_t i = 0; i < count; i++) {
        uint64_t rest = (uint64_t)fh_wrap_index(fh_load_index(index, width, i), target->count);
        uint64_t offset = 0;
        for (int axis = 0; axis < layout->rank - 1; axis++) {
            uint64_t outer = fh_divide_wide(rest, target->divisors[axis]);
            offset += (rest - outer * layout->dims[axis]) * layout->stride_bytes[0][axis];
            rest = outer;
        }
        offset += rest * layout->stride_bytes[0][layout->rank - 1];
        updates[i] = offset << FH_POSITION_BITS | (uint64_t)i;
    }
}

#define DEFINE_INDEX_KERNELS(suffix, width)                                                        \
    static bool are_valid_##suffix(const char *index, int64_t count, int64_t bound)                \
    {                                                                                              \
        return are_valid(index, width, count, bound);                                              \
    }                                                                                              \
    static void locate_##suffix(uint64_t *updates, const char *index, int64_t count,               \
                                const struct fh_put_target *target)                                \
    {                                                                                              \
        locate(updates, index, width, count, target);                                              \
    }
DEFINE_INDEX_KERNELS(i32, 4)
DEFINE_INDEX_KERNELS(i64, 8)

static int64_t select_updates(uint64_t *updates, int64_t count, int64_t low, int64_t high)
{
    uint64_t first = (uint64_t)low << FH_POSITION_BITS;
    uint64_t range = (uint64_t)(high - low) << FH_POSITION_BITS;
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++) {
        uint64_t update = updates[i];
        updates[kept] = update;
        kept += update - first < range;
    }
    return kept;
}

FH_TEMPLATE void update_element(enum fh_update update, int width, char *target, const char *source)
{
    union fh_value old = {0}, operand = {0};
    memcpy(&old, target, width);
    memcpy(&operand, source, width);
    fh_apply_update(update, &old, &operand);
    memcpy(target, &old, width);
}

FH_TEMPLATE void apply(enum fh_update update, int width, char *target, const uint64_t *updates,
                       int64_t count, const char *source)
{
    enum { AHEAD = 32 };
    for (int64_t i = 0; i < count; i++) {
        if (i + AHEAD < count)
            __builtin_prefetch(target + (updates[i + AHEAD] >> FH_POSITION_BITS), 1);
        update_element(update, width, target + (updates[i] >> FH_POSITION_BITS),
                       source + (int64_t)(uint16_t)updates[i] * width);
    }
}

#define DEFINE_UPDATE_KERNELS(constant, width)                                                     \
    static void apply_##constant(char *target, const uint64_t *updates, int64_t count,             \
                                 const char *source)                                               \
    {                                                                                              \
        apply(constant, width, target, updates, count, source);                                    \
    }
FH_UPDATES(DEFINE_UPDATE_KERNELS)

#define APPLY_KERNEL(constant, width) [constant] = apply_##constant,
