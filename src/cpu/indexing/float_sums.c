#include "cpu/indexing/float_sums.h"

#include "cpu/machine/parallel.h"
#include "cpu/sorting/radix.h"
#include "cpu/step.h"
#include "plan/selection.h"

enum {
    WIDTH = sizeof(uint16_t),
    /* The sort needs a spare for each item. */
    BYTES_PER_ITEM = 2 * sizeof(struct fh_sort_item),
    COLUMNS = FH_BLOCK_BYTES / sizeof(float),
    ITEMS_AHEAD = 4,
};

bool fh_float_sums_take_rows(const struct fh_step *step)
{
    return fh_selects_rows(step) && step->layouts->stride_bytes[0][0] != 0;
}

static int64_t row_length(const struct fh_step *step)
{
    return fh_float_sums_take_rows(step) ? step->layouts->dims[0] : 1;
}

static int64_t sorting_bytes(const struct fh_step *step)
{
    return fh_cost_of(fh_step_count(step) / row_length(step), BYTES_PER_ITEM) + FH_CACHE_LINE;
}

/* Whichever is smaller, so a few updates of a large target take little memory and time. Long rows
 * are always sorted: their items are smaller than they are, and they are then added as vectors. */
int64_t fh_float_sums_bytes(const struct fh_step *step)
{
    int64_t table_bytes =
        fh_cost_of(fh_step_output(step)->span_bytes / WIDTH, sizeof(float)) + FH_CACHE_LINE;
    return row_length(step) >= FH_GROUP ? sorting_bytes(step)
                                        : fh_min(sorting_bytes(step), table_bytes);
}

FH_TEMPLATE float load_float(aclDataType dtype, const char *from)
{
    uint16_t half;
    float value;
    if (dtype == ACL_FLOAT) {
        memcpy(&value, from, sizeof value);
        return value;
    }
    memcpy(&half, from, sizeof half);
    return dtype == ACL_BF16 ? fh_bf16_to_float(half) : fh_f16_to_float(half);
}

FH_TEMPLATE void store_rounded(aclDataType dtype, char *to, float sum)
{
    uint16_t half = dtype == ACL_BF16 ? fh_float_to_bf16(sum) : fh_float_to_f16(sum);
    memcpy(to, &half, sizeof half);
}

static void clear_table(void *job, int64_t begin, int64_t end)
{
    uint32_t *table = job;
    for (int64_t i = begin; i < end; i++)
        table[i] = FH_NO_SUM;
}

void fh_begin_float_sums(struct fh_float_sums *sums, const struct fh_step *step,
                         const struct fh_listed_rows *rows, int threads)
{
    const struct fh_view *target = fh_step_output(step), *values = &step->operands[1].view;
    bool is_value = !step->operands[1].access;
    sums->target = fh_view_data(target);
    sums->values = is_value ? (const char *)&step->selection.value : fh_view_data(values);
    sums->dtype = target->dtype;
    sums->values_dtype = values->dtype;
    sums->span = target->span_bytes / WIDTH;
    sums->rows = *rows;
    fh_begin_conversion(&sums->narrowing, ACL_FLOAT);
    fh_extend_conversion(&sums->narrowing, sums->dtype);

    /* The scratch's size decides, since a staged operand may have longer rows than phase one
     * saw. */
    bool sorts = sorting_bytes(step) <= step->scratch_bytes;
    void *buffer = step->scratch + -(uintptr_t)step->scratch % FH_CACHE_LINE;
    sums->table = sorts ? NULL : buffer;
    sums->items = buffer;
    sums->item_count = 0;
    if (!sorts)
        fh_parallel_for(sums->span, threads, clear_table, sums->table);

    sums->has_long_rows =
        rows->length >= FH_GROUP && rows->to_step == WIDTH && rows->from_step == values->width;
    if (!sums->has_long_rows)
        return;
    fh_begin_conversion(&sums->widening, sums->dtype);
    fh_extend_conversion(&sums->widening, ACL_FLOAT);
    struct fh_instruction formula = {
        FH_ADD, ACL_FLOAT, ACL_FLOAT, .input_count = 2,
        .inputs = {{1, .dtype = ACL_FLOAT}, {1, .dtype = values->dtype}}};
    sums->adding = (struct fh_pipeline){.is_in_place = true};
    fh_prepare_pipeline(&sums->adding, &formula);
}

FH_TEMPLATE void add_to_table(const struct fh_float_sums *sums, const char *values,
                              struct fh_listed_rows rows, aclDataType dtype)
{
    uint32_t *table = sums->table;
    const char *target = sums->target;
    const aclDataType values_dtype = sums->values_dtype == ACL_FLOAT ? ACL_FLOAT : dtype;
    for (int64_t row = 0; row < rows.count; row++)
        for (int64_t i = 0; rows.offsets[row] >= 0 && i < rows.length; i++) {
            uint64_t offset = (uint64_t)(rows.offsets[row] + i * rows.to_step);
            uint32_t first = fh_float_bits(load_float(dtype, target + offset)),
                     *sum = &table[offset / WIDTH];
            /* A branch here would be mispredicted as often as random indices repeat. */
            uint32_t is_first = -(uint32_t)(*sum == FH_NO_SUM);
            *sum = fh_float_bits(
                fh_bits_float((first & is_first) | (*sum & ~is_first)) +
                load_float(values_dtype, values + row * rows.pitch + i * rows.from_step));
        }
}

void fh_add_to_float_sums(struct fh_float_sums *sums, const char *values,
                          const struct fh_listed_rows *rows)
{
    if (sums->table && sums->dtype == ACL_BF16)
        add_to_table(sums, values, *rows, ACL_BF16);
    else if (sums->table)
        add_to_table(sums, values, *rows, ACL_FLOAT16);
    else
        for (int64_t row = 0; row < rows->count; row++)
            if (rows->offsets[row] >= 0)
                sums->items[sums->item_count++] =
                    (struct fh_sort_item){(uint64_t)rows->offsets[row] / WIDTH,
                                          values - sums->values + row * rows->pitch};
}

static void round_table(void *job, int64_t begin, int64_t end)
{
    const struct fh_float_sums *sums = job;
    const uint32_t *table = sums->table;
    char *target = sums->target;
    uint16_t rounded[COLUMNS], updated[COLUMNS];
    for (int64_t first = begin; first < end; first += COLUMNS) {
        int64_t count = fh_min(COLUMNS, end - first), found = 0;
        /* Listing them first takes no branch that depends on the indices. */
        for (int64_t i = 0; i < count; i++) {
            updated[found] = (uint16_t)i;
            found += table[first + i] != FH_NO_SUM;
        }
        fh_convert_run(&sums->narrowing, (char *)rounded, (const char *)(table + first), count);
        for (int64_t i = 0; i < found; i++)
            memcpy(target + (first + updated[i]) * WIDTH, &rounded[updated[i]], WIDTH);
    }
}

/* The sorted rows lie anywhere, so the processor cannot tell which comes next. */
static void read_ahead(const struct fh_float_sums *sums, int64_t item, int64_t column,
                       int64_t columns)
{
    const struct fh_sort_item *later =
        &sums->items[fh_min(item + ITEMS_AHEAD, sums->item_count - 1)];
    const char *to = sums->target + later->key * WIDTH + column * sums->rows.to_step,
               *from = sums->values + later->position + column * sums->rows.from_step;
    for (int64_t byte = 0; byte < fh_min(columns * WIDTH, 8 * FH_CACHE_LINE);
         byte += FH_CACHE_LINE) {
        __builtin_prefetch(to + byte);
        __builtin_prefetch(from + byte);
    }
}

/* Some columns of the row that the items of `run` update. */
static void sum_run(const struct fh_float_sums *sums, struct fh_range run, int64_t column,
                    int64_t columns)
{
    alignas(FH_CACHE_LINE) float block[COLUMNS];
    const int64_t to_step = sums->rows.to_step, from_step = sums->rows.from_step;
    char *to = sums->target + sums->items[run.begin].key * WIDTH + column * to_step;
    if (sums->has_long_rows)
        fh_convert_run(&sums->widening, (char *)block, to, columns);
    else
        for (int64_t i = 0; i < columns; i++)
            block[i] = load_float(sums->dtype, to + i * to_step);

    for (int64_t item = run.begin; item < run.end; item++) {
        const char *from = sums->values + sums->items[item].position + column * from_step;
        read_ahead(sums, item, column, columns);
        if (sums->has_long_rows)
            fh_run_pipeline(&sums->adding, (char *)block, (const char *[]){(char *)block, from},
                            columns);
        else
            for (int64_t i = 0; i < columns; i++)
                block[i] += load_float(sums->values_dtype, from + i * from_step);
    }

    if (sums->has_long_rows)
        fh_convert_run(&sums->narrowing, to, (char *)block, columns);
    else
        for (int64_t i = 0; i < columns; i++)
            store_rounded(sums->dtype, to + i * to_step, block[i]);
}

/* The range counts through the items once for each block of columns. A run of equal keys belongs to
 * the thread that has its first item. */
static void sum_runs(void *job, int64_t begin, int64_t end)
{
    const struct fh_float_sums *sums = job;
    const struct fh_sort_item *items = sums->items;
    const int64_t count = sums->item_count;
    for (int64_t block = begin / count; block * count < end; block++) {
        int64_t column = block * COLUMNS, last = fh_min(count, end - block * count);
        for (int64_t first = fh_max(0, begin - block * count), next; first < last; first = next) {
            next = first + 1;
            if (first > 0 && items[first - 1].key == items[first].key)
                continue;
            while (next < count && items[next].key == items[first].key)
                next++;
            sum_run(sums, (struct fh_range){first, next}, column,
                    fh_min(COLUMNS, sums->rows.length - column));
        }
    }
}

void fh_finish_float_sums(struct fh_float_sums *sums, int threads)
{
    int64_t count = sums->item_count;
    if (sums->table) {
        fh_parallel_for(sums->span, threads, round_table, sums);
    } else if (count > 0) {
        int key_bytes = (int)fh_divide_up(64 - __builtin_clzll((uint64_t)sums->span), 8);
        sums->items = fh_sort_items(sums->items, sums->items + count, count, key_bytes,
                                    fh_threads_for(fh_cost_of(count, FH_UPDATE_COST)));
        fh_parallel_for(count * fh_divide_up(sums->rows.length, COLUMNS), threads, sum_runs, sums);
    }
}
