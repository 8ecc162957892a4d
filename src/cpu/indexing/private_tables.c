#include "cpu/indexing/private_tables.h"

#include <stdalign.h>
#include <stdatomic.h>

#include "cpu/indexing/index_check.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"

enum {
    /* As far as the update kernels read ahead, so the next block is there for its check. */
    BLOCK = 256,
    /* Fewer would not repay clearing and merging the table. */
    LEAST_UPDATES_PER_ENTRY = 6,
};

/* An entry of 0 leaves its element alone, so positions count from 1. */
struct tally {
    const struct fh_step *step;
    struct fh_index_list index;
    struct fh_reader source;
    struct fh_indexing target;
    struct fh_index_rule rule;
    bool stores;
    int entry_width, tables;
    int64_t table_bytes;
    char *entries;
    atomic_bool has_bad_index;
};

static const char *source_data(const struct tally *tally)
{
    return fh_view_data(&tally->step->operands[FH_SCATTER_VALUES].view);
}

/* Sorted updates are quicker to make directly. */
static bool starts_sorted(const struct tally *tally)
{
    alignas(FH_CACHE_LINE) char gathered[BLOCK * sizeof(int64_t) + FH_BUFFER_SLACK];
    int64_t count = fh_min(BLOCK, tally->index.count);
    const char *index = fh_read(&tally->index.reader, tally->index.data, 0, count, gathered);
    return fh_check_index_run(index, tally->index.reader.width, count, &tally->rule) == 0;
}

static bool enter_block(const struct tally *tally, char *table, int64_t first, int64_t count)
{
    alignas(FH_CACHE_LINE) char gathered[BLOCK * sizeof(int64_t) + FH_BUFFER_SLACK];
    alignas(FH_CACHE_LINE) uint32_t buffer[2 * BLOCK + FH_BUFFER_SLACK];
    int64_t wrapped[BLOCK];
    int width = tally->index.reader.width;
    const char *index = fh_read(&tally->index.reader, tally->index.data, first, count, gathered);
    unsigned findings = fh_check_index_run(index, width, count, &tally->rule);
    if (findings & FH_SOME_INVALID)
        return false;
    if (findings & FH_SOME_NEGATIVE) {
        for (int64_t i = 0; i < count; i++)
            wrapped[i] = fh_wrap_index(fh_load_index(index, width, i), tally->target.count);
        index = (const char *)wrapped;
        width = sizeof *wrapped;
    }

    const char *values = (const char *)buffer;
    if (tally->stores)
        for (uint32_t i = 0; i < BLOCK; i++)
            buffer[i] = (uint32_t)first + 1 + i;
    else
        values = fh_read(&tally->source, source_data(tally), first, count, (char *)buffer);
    fh_machine.kernels->update[tally->stores ? FH_STORE_X32 : tally->step->selection.update]
        .indexed(table, index, width, count, values);
    return true;
}

static void fill_tables(void *data, int64_t number, int64_t end_number)
{
    struct tally *tally = data;
    int64_t share = fh_round_up(fh_divide_up(tally->index.count, tally->tables), BLOCK);
    for (; number < end_number; number++) {
        char *table = tally->entries + number * tally->table_bytes;
        memset(table, 0, (size_t)tally->table_bytes);
        int64_t end = fh_min(tally->index.count, (number + 1) * share);
        for (int64_t done = number * share; done < end; done += BLOCK)
            if (!enter_block(tally, table, done, fh_min(BLOCK, end - done))) {
                tally->has_bad_index = true;
                return;
            }
    }
}

/* An entry is the low bytes of the word at its address. */
static void merge_entries(const struct tally *tally, uint64_t *merged, int64_t first, int64_t count)
{
    const int width = tally->entry_width;
    const uint64_t mask = UINT64_MAX >> (64 - 8 * width);
    const bool stores = tally->stores;
    memset(merged, 0, (size_t)count * sizeof *merged);
    for (int number = 0; number < tally->tables; number++) {
        const char *entries = tally->entries + number * tally->table_bytes + first * width;
        for (int64_t i = 0; i < count; i++) {
            uint64_t entry;
            memcpy(&entry, entries + i * width, sizeof entry);
            entry &= mask;
            merged[i] = !stores ? merged[i] + entry : entry > merged[i] ? entry : merged[i];
        }
    }
}

/* Elements that no index selects are not written, since another stream may own them. */
static void apply_block(const struct tally *tally, int64_t first, int64_t count)
{
    alignas(FH_CACHE_LINE) char values[BLOCK * FH_MAX_WIDTH + FH_BUFFER_SLACK];
    uint64_t merged[BLOCK], updates[BLOCK + FH_BUFFER_SLACK];
    int64_t elements[BLOCK + FH_BUFFER_SLACK], offsets[BLOCK], changed = 0;
    merge_entries(tally, merged, first, count);
    for (int64_t i = 0; i < count; i++) {
        uint64_t entry = merged[i];
        elements[changed] = first + i;
        merged[changed] = entry;
        changed += entry != 0;
    }
    if (changed == 0)
        return;

    const struct fh_kernels *kernels = fh_machine.kernels;
    const struct fh_layout *source = &tally->step->layouts[FH_SCATTER_VALUES];
    for (int64_t i = 0; i < changed; i++) {
        offsets[i] = tally->stores ? fh_offset_at(source, 0, (int64_t)merged[i] - 1)
                                   : i * (int64_t)sizeof *merged;
        if (tally->stores)
            __builtin_prefetch(source_data(tally) + offsets[i], 0, 2);
    }
    kernels->gather_listed(values, tally->stores ? source_data(tally) : (const char *)merged,
                           offsets, changed, tally->source.width);
    kernels->index[1].locate(updates, (const char *)elements, changed, &tally->target,
                             (struct fh_range){0, INT64_MAX});
    kernels->update[tally->step->selection.update].located(
        fh_view_data(fh_step_output(tally->step)), updates, changed, values, false);
}

static void apply_tables(void *data, int64_t begin, int64_t end)
{
    for (; begin < end; begin += BLOCK)
        apply_block(data, begin, fh_min(BLOCK, end - begin));
}

bool fh_scatter_by_private_tables(const struct fh_step *step, int threads)
{
    const struct fh_view *target = fh_step_output(step);
    const struct fh_view *index = &step->operands[FH_FIRST_INDEX].view;
    bool stores = fh_update_is_store(step->selection.update);
    if (stores ? index->count >= UINT32_MAX
               : step->selection.update < FH_ADD_X8 || step->selection.update > FH_ADD_X64)
        return false;
    int entry_width = stores ? (int)sizeof(uint32_t) : target->width;
    if (target->count > fh_machine.core_cache_bytes / entry_width)
        return false;
    int64_t table_bytes = fh_round_up(target->count * entry_width + FH_BUFFER_SLACK, FH_CACHE_LINE);
    int64_t tables = fh_min(fh_min(threads, FH_SCRATCH_BYTES / table_bytes),
                            index->count / LEAST_UPDATES_PER_ENTRY / target->count);
    if (tables < 2)
        return false;

    struct tally tally = {
        .step = step,
        .stores = stores,
        .rule = {.bound = target->count, .allows_negative = step->selection.allows_negative},
        .entry_width = entry_width,
        .tables = (int)tables,
        .table_bytes = table_bytes,
    };
    const struct fh_layout *source = &step->layouts[FH_SCATTER_VALUES];
    fh_open_index_list(&tally.index, index, &step->layouts[FH_FIRST_INDEX]);
    fh_open_reader(&tally.source, source, source->rank, 0, target->width);
    fh_prepare_indexing(&tally.target, &step->layouts[FH_SCATTER_TARGET], 0);
    if (starts_sorted(&tally))
        return false;
    tally.entries = fh_borrow_scratch();
    fh_parallel_for(tables, tally.tables, fill_tables, &tally);
    if (!tally.has_bad_index)
        fh_parallel_for(target->count, fh_threads_for(tables * target->count * FH_MAX_WIDTH),
                        apply_tables, &tally);
    fh_return_scratch(tally.entries);
    return !tally.has_bad_index;
}
