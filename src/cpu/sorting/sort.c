/* Sorts. Threads share out the lines that fit their scratch, and work together on a longer one. */
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"
#include "cpu/sorting/radix.h"
#include "cpu/step.h"
#include "math/number.h"

enum {
    SORT_COST = 256,
    MOST_INSERTED = 16,
    LEAST_ROOM = 256,
    BYTES_PER_ITEM = 2 * sizeof(struct fh_sort_item)
};

struct sort_job {
    const struct fh_step *step;
    struct fh_sorted_lines lines;
    struct fh_key_rule rule;
    int64_t capacity;
};

/* How many items are held at once. If only a few are kept, the rest are dropped along the way. */
static int64_t capacity_for(struct fh_sorted_lines lines)
{
    return lines.kept > lines.length / 8 ? lines.length
                                         : fh_min(lines.length, 2 * lines.kept + LEAST_ROOM);
}

static int64_t scratch_bytes(const struct fh_step *step)
{
    int64_t bytes = fh_cost_of(capacity_for(fh_sorted_lines_of(step)), BYTES_PER_ITEM);
    return bytes > FH_SCRATCH_BYTES ? bytes + BYTES_PER_ITEM : 0;
}

/* The first few of a line, by an insertion sort that drops the rest. */
FH_TEMPLATE void insert_first(const struct sort_job *job, const char *input,
                              struct fh_sort_item *items, int width)
{
    const struct fh_sorted_lines lines = job->lines;
    const struct fh_key_rule rule = job->rule;
    for (int64_t position = 0; position < lines.length; position++) {
        uint64_t key =
            fh_key_at(rule, input + position * lines.stride_bytes[FH_SORTED_INPUT], width);
        if (position >= lines.kept && key >= items[lines.kept - 1].key)
            continue;
        int64_t place = fh_min(position, lines.kept - 1);
        for (; place > 0 && items[place - 1].key > key; place--)
            items[place] = items[place - 1];
        items[place] = (struct fh_sort_item){key, position};
    }
}

/* The same by radix sorts. Returns where in `items` they are. */
FH_TEMPLATE struct fh_sort_item *sort_first(const struct sort_job *job, const char *input,
                                            struct fh_sort_item *items, int threads, int width)
{
    const struct fh_sorted_lines lines = job->lines;
    const struct fh_key_rule rule = job->rule;
    int64_t count = 0, capacity = job->capacity;
    uint64_t last_kept = UINT64_MAX;
    for (int64_t position = 0; position < lines.length; position++) {
        uint64_t key =
            fh_key_at(rule, input + position * lines.stride_bytes[FH_SORTED_INPUT], width);
        if (key > last_kept)
            continue;
        if (count == capacity) {
            memmove(items, fh_sort_items(items, items + capacity, count, width, threads),
                    (size_t)lines.kept * sizeof *items);
            count = lines.kept;
            last_kept = items[count - 1].key;
        }
        items[count++] = (struct fh_sort_item){key, position};
    }
    return fh_sort_items(items, items + capacity, count, width, threads);
}

FH_TEMPLATE void sort_line_of(const struct sort_job *job, int64_t line, struct fh_sort_item *items,
                              int threads, int width)
{
    const struct fh_sorted_lines lines = job->lines;
    char *at[FH_SORTED_VALUES + 1] = {NULL};
    FH_ASSERT(job->step->operand_count >= FH_SORTED_VALUES);
    for (int i = 0; i < job->step->operand_count; i++)
        at[i] = lines.data[i] + fh_offset_at(&job->step->layouts[FH_OUTER], i, line);

    const char *input = at[FH_SORTED_INPUT];
    int64_t stride = lines.stride_bytes[FH_SORTED_INPUT];
    if (lines.kept <= fh_min(MOST_INSERTED, lines.length / 4))
        insert_first(job, input, items, width);
    else
        items = sort_first(job, input, items, threads, width);

    for (int64_t i = 0; i < lines.kept; i++) {
        *(fh_x64 *)(at[FH_SORTED_POSITIONS] + i * lines.stride_bytes[FH_SORTED_POSITIONS]) =
            (uint64_t)items[i].position;
        if (at[FH_SORTED_VALUES])
            memcpy(at[FH_SORTED_VALUES] + i * lines.stride_bytes[FH_SORTED_VALUES],
                   input + items[i].position * stride, (size_t)width);
    }
}

static void sort_line(const struct sort_job *job, int64_t line, void *buffer, int threads)
{
    switch (job->step->operands[FH_SORTED_INPUT].view.width) {
    case 1:
        sort_line_of(job, line, buffer, threads, 1);
        break;
    case 2:
        sort_line_of(job, line, buffer, threads, 2);
        break;
    case 4:
        sort_line_of(job, line, buffer, threads, 4);
        break;
    default:
        sort_line_of(job, line, buffer, threads, 8);
    }
}

static void sort_short_lines(void *job, int64_t begin, int64_t end)
{
    char *buffer = fh_borrow_scratch();
    for (int64_t line = begin; line < end; line++)
        sort_line(job, line, buffer, 1);
    fh_return_scratch(buffer);
}

static int64_t cost(const struct fh_step *step)
{
    return fh_cost_of(step->operands[FH_SORTED_INPUT].view.count, SORT_COST);
}

static void sort(const struct fh_step *step)
{
    struct fh_sorted_lines lines = fh_sorted_lines_of(step);
    struct sort_job job = {step, lines, fh_key_rule_of(step), capacity_for(lines)};
    int64_t count = fh_layout_count(&step->layouts[FH_OUTER]);
    int threads = fh_threads_for(cost(step));
    if (scratch_bytes(step) == 0) {
        fh_parallel_for(count, threads, sort_short_lines, &job);
        return;
    }
    char *buffer = step->scratch + -(uintptr_t)step->scratch % BYTES_PER_ITEM;
    for (int64_t line = 0; line < count; line++)
        sort_line(&job, line, buffer, threads);
}

const struct fh_cpu_step fh_cpu_sort_step = {sort, .cost = cost, .scratch_bytes = scratch_bytes,
                                             .only_moves_bytes = true};
