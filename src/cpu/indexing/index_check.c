#include "cpu/indexing/index_check.h"

#include <stdalign.h>
#include <stdatomic.h>

#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "plan/selection.h"

enum { BLOCK = 2048 };

struct check {
    const struct fh_index_list *list;
    const struct fh_index_rule *rule;
    atomic_uint findings;
    _Atomic int64_t first_bad_block;
};

void fh_open_index_list(struct fh_index_list *list, const struct fh_view *view,
                        const struct fh_layout *layout)
{
    fh_open_reader(&list->reader, layout, layout->rank, 0, view->width);
    list->layout = layout;
    list->data = fh_view_data(view);
    list->count = view->count;
}

int64_t fh_index_at(const struct fh_index_list *list, int64_t position)
{
    return fh_load_index(list->data + fh_offset_at(list->layout, 0, position), list->reader.width,
                         0);
}

unsigned fh_check_index_run(const char *index, int width, int64_t count,
                            const struct fh_index_rule *rule)
{
    unsigned findings =
        fh_machine.kernels->index[width == sizeof(int64_t)].check(index, count, rule->bound);
    return findings |
           ((findings & FH_SOME_NEGATIVE) && !rule->allows_negative ? FH_SOME_INVALID : 0);
}

/* A block is checked with the first index of the next, to see that the two are in order. */
static unsigned check_block(const struct check *check, int64_t block)
{
    const struct fh_index_list *list = check->list;
    alignas(FH_CACHE_LINE) char buffer[(BLOCK + 1) * sizeof(int64_t) + FH_BUFFER_SLACK];
    int64_t count = fh_min(BLOCK + 1, list->count - block * BLOCK);
    return fh_check_index_run(fh_read(&list->reader, list->data, block * BLOCK, count, buffer),
                              list->reader.width, count, check->rule);
}

static void check_blocks(void *data, int64_t block, int64_t end)
{
    struct check *check = data;
    unsigned findings = 0;
    while (block < end && !((findings |= check_block(check, block)) & FH_SOME_INVALID))
        block++;
    check->findings |= findings;
    int64_t first = check->first_bad_block;
    while (block < fh_min(end, first) &&
           !atomic_compare_exchange_weak(&check->first_bad_block, &first, block))
        ;
}

unsigned fh_check_indices(const struct fh_index_list *list, const struct fh_index_rule *rule,
                          struct fh_fault *fault)
{
    struct check check = {list, rule, 0, INT64_MAX};
    fh_parallel_for(fh_divide_up(list->count, BLOCK),
                    fh_threads_for(list->count * list->reader.width), check_blocks, &check);
    if (!(check.findings & FH_SOME_INVALID))
        return check.findings;
    fault->rule = *rule;
    for (fault->position = check.first_bad_block * BLOCK;; fault->position++) {
        fault->index = fh_index_at(list, fault->position);
        if (!fh_obeys(rule, fault->index) || fault->position == list->count - 1)
            return check.findings;
    }
}
