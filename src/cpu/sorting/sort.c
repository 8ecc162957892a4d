/* Sorts. Threads share out the lines that fit their scratch, and work together on a longer one. */
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"
#include "cpu/sorting/radix.h"
#include "cpu/step.h"
#include "plan/number.h"

enum { SORT_COST = 256, LEAST_ROOM = 256, BYTES_PER_ITEM = 2 * sizeof(struct fh_sort_item) };

struct sort_job {
    const struct fh_plan *plan;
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

static int64_t scratch_bytes(const struct fh_plan *plan)
{
    int64_t bytes = fh_cost_of(capacity_for(fh_sorted_lines_of(plan)), BYTES_PER_ITEM);
    return bytes > FH_SCRATCH_BYTES ? bytes + BYTES_PER_ITEM : 0;
}

FH_TEMPLATE void sort_line_of(const struct sort_job *job, int64_t line, struct fh_sort_item *items,
                              int threads, int width)
{
    const struct fh_sorted_lines lines = job->lines;
    const struct fh_key_rule rule = job->rule;
    char *at[FH_SORTED_VALUES + 1] = {NULL};
    FH_ASSERT(job->plan->operand_count >= FH_SORTED_VALUES);
    for (int i = 0; i < job->plan->operand_count; i++)
        at[i] = lines.data[i] + fh_offset_at(&job->plan->layouts[FH_OUTER], i, line);

    const char *input = at[FH_SORTED_INPUT];
    int64_t count = 0, capacity = job->capacity, stride = lines.stride_bytes[FH_SORTED_INPUT];
    uint64_t last_kept = UINT64_MAX;
    for (int64_t position = 0; position < lines.length; position++) {
        uint64_t bits = 0;
        memcpy(&bits, input + position * stride, (size_t)width);
        uint64_t key = fh_sort_key(rule, bits);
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
    items = fh_sort_items(items, items + capacity, count, width, threads);

    for (int64_t i = 0; i < lines.kept; i++) {
        *(fh_x64 *)(at[FH_SORTED_POSITIONS] + i * lines.stride_bytes[FH_SORTED_POSITIONS]) =
            (uint64_t)items[i].position;
        if (at[FH_SORTED_VALUES])
            memcpy(at[FH_SORTED_VALUES] + i * lines.stride_bytes[FH_SORTED_VALUES],
                   input + items[i].position * stride, (size_t)width);
    }
}

static void sort_line(const struct sort_job *job, int64_t line, void *room, int threads)
{
    switch (job->plan->operands[FH_SORTED_INPUT].view.width) {
    case 1:
        sort_line_of(job, line, room, threads, 1);
        break;
    case 2:
        sort_line_of(job, line, room, threads, 2);
        break;
    case 4:
        sort_line_of(job, line, room, threads, 4);
        break;
    default:
        sort_line_of(job, line, room, threads, 8);
    }
}

static void sort_short_lines(void *job, int64_t begin, int64_t end)
{
    char *room = fh_borrow_scratch();
    for (int64_t line = begin; line < end; line++)
        sort_line(job, line, room, 1);
    fh_return_scratch(room);
}

static int64_t cost(const struct fh_plan *plan)
{
    return fh_cost_of(plan->operands[FH_SORTED_INPUT].view.count, SORT_COST);
}

static void sort(const struct fh_plan *plan)
{
    struct fh_sorted_lines lines = fh_sorted_lines_of(plan);
    struct sort_job job = {plan, lines, fh_key_rule_of(plan), capacity_for(lines)};
    int64_t count = fh_layout_count(&plan->layouts[FH_OUTER]);
    int threads = fh_threads_for(cost(plan));
    if (scratch_bytes(plan) == 0) {
        fh_parallel_for(count, threads, sort_short_lines, &job);
        return;
    }
    char *room = plan->scratch + -(uintptr_t)plan->scratch % BYTES_PER_ITEM;
    for (int64_t line = 0; line < count; line++)
        sort_line(&job, line, room, threads);
}

const struct fh_cpu_step fh_cpu_sort_step = {sort, .cost = cost, .scratch_bytes = scratch_bytes,
                                             .only_moves_bytes = true};
