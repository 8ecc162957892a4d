/* Kernels that apply the updates of put and the scatters, in order. */
#pragma once

#include "cpu/kernels/vector.h"

/* A load that follows a store to an unknown address may have to wait for that address, so a
 * group's operands are loaded ahead of its stores. */
enum { GROUP = 4 };

FH_TEMPLATE union fh_element load_value(const char *from, int width)
{
    union fh_element value = {.x64 = {0, 0}};
    memcpy(&value, from, width);
    return value;
}

FH_TEMPLATE void update_element(enum fh_update update, int width, char *target, const void *operand)
{
    union fh_element old = load_value(target, width), given = load_value(operand, width);
    fh_apply_update(update, &old, &given);
    memcpy(target, &old, width);
}

/* `list` holds indices of `index_width` bytes, or located updates if that is 0. */
FH_TEMPLATE void update_group(enum fh_update update, int width, char *target, const char *list,
                              int index_width, const char *source, int64_t first, int size)
{
    int64_t places[GROUP];
    char operands[GROUP][FH_MAX_WIDTH];
#pragma GCC unroll 4
    for (int i = 0; i < size; i++) {
        int64_t entry = fh_load_index(list, index_width ? index_width : 8, first + i);
        places[i] = index_width ? entry : (int64_t)((uint64_t)entry >> FH_POSITION_BITS);
        memcpy(operands[i], source + (index_width ? first + i : (uint16_t)entry) * width, width);
    }
#pragma GCC unroll 4
    for (int i = 0; i < size; i++)
        update_element(update, width, target + places[i] * (index_width ? width : 1), operands[i]);
}

FH_TEMPLATE void update_listed(enum fh_update update, int width, char *target, const char *list,
                               int index_width, const char *source, int64_t done, int64_t count)
{
    for (; done + 2 * GROUP <= count; done += 2 * GROUP) {
        if (index_width)
            read_ahead(list, index_width, done, 2 * GROUP);
        read_ahead(source, width, index_width ? done : (uint16_t)fh_load_index(list, 8, done),
                   (index_width ? 2 : 4) * GROUP);
        update_group(update, width, target, list, index_width, source, done, GROUP);
        update_group(update, width, target, list, index_width, source, done + GROUP, GROUP);
    }
    for (; done < count; done++)
        update_group(update, width, target, list, index_width, source, done, 1);
}

/* Into the level 2 cache, which can wait for several times as many lines as level 1. */
FH_TEMPLATE void prefetch_update(const char *target, uint64_t located)
{
    __builtin_prefetch(target + (located >> FH_POSITION_BITS), 0, 2);
}

FH_TEMPLATE void update_located(enum fh_update update, int width, char *target,
                                const uint64_t *updates, int64_t count, const char *source,
                                bool prefetches)
{
    enum { AHEAD = 96 };
    int64_t done = 0;
    if (prefetches) {
        for (int64_t i = 0; i < fh_min(AHEAD, count); i++)
            prefetch_update(target, updates[i]);
        for (; done + AHEAD + GROUP <= count; done += GROUP) {
#pragma GCC unroll 4
            for (int i = 0; i < GROUP; i++)
                prefetch_update(target, updates[done + AHEAD + i]);
            update_group(update, width, target, (const char *)updates, 0, source, done, GROUP);
        }
    }
    update_listed(update, width, target, (const char *)updates, 0, source, done, count);
}

FH_TEMPLATE void update_one(enum fh_update update, int width, char *target, const char *source,
                            int64_t count)
{
    union fh_element value = load_value(target, width);
    for (int64_t i = fh_update_is_store(update) ? count - 1 : 0; i < count; i++) {
        union fh_element operand = load_value(source + i * width, width);
        fh_apply_update(update, &value, &operand);
    }
    memcpy(target, &value, width);
}

FH_TEMPLATE void update_rows(enum fh_update update, int width, char *to, const char *from,
                             struct fh_listed_rows rows, bool lists_source, bool is_single)
{
#pragma GCC unroll 4
    for (int64_t row = 0; row < rows.count; row++) {
        int64_t listed = rows.offsets[row], spaced = row * rows.pitch;
        if (!lists_source && listed < 0)
            continue;
        for (int64_t i = 0; i < (is_single ? 1 : rows.length); i++)
            update_element(update, width, to + (lists_source ? spaced : listed) + i * rows.to_step,
                           from + (lists_source ? listed : spaced) + i * rows.from_step);
    }
}

FH_TEMPLATE void update_any_rows(enum fh_update update, int width, char *to, const char *from,
                                 struct fh_listed_rows rows)
{
    bool lists_source = fh_update_is_store(update) && rows.lists_source;
    if (rows.length > 1)
        update_rows(update, width, to, from, rows, lists_source, false);
    else if (lists_source)
        update_rows(update, width, to, from, rows, true, true);
    else
        update_rows(update, width, to, from, rows, false, true);
}

#define DEFINE_UPDATE_KERNELS(constant, width)                                                     \
    static void indexed_##constant(char *target, const char *index, int index_width,               \
                                   int64_t count, const char *source)                              \
    {                                                                                              \
        if (index_width == sizeof(int64_t))                                                        \
            update_listed(constant, width, target, index, sizeof(int64_t), source, 0, count);      \
        else                                                                                       \
            update_listed(constant, width, target, index, sizeof(int32_t), source, 0, count);      \
    }                                                                                              \
    static void located_##constant(char *target, const uint64_t *updates, int64_t count,           \
                                   const char *source, bool prefetches)                            \
    {                                                                                              \
        update_located(constant, width, target, updates, count, source, prefetches);               \
    }                                                                                              \
    static void one_##constant(char *target, int64_t count, const char *source)                    \
    {                                                                                              \
        update_one(constant, width, target, source, count);                                        \
    }                                                                                              \
    static void rows_##constant(char *to, const char *from, const struct fh_listed_rows *rows)     \
    {                                                                                              \
        update_any_rows(constant, width, to, from, *rows);                                         \
    }
FH_UPDATES(DEFINE_UPDATE_KERNELS)

#define UPDATE_KERNELS(constant, width)                                                            \
    [constant] = {indexed_##constant, located_##constant, one_##constant, rows_##constant},
