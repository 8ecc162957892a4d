#include "check/choices.h"

#include <stdlib.h>

#include "plan/reads.h"
#include "plan/selection.h"

bool fh_makes_choices(const struct fh_step *step, int operand)
{
    return fh_step_is_indexed(step) ? fh_is_index(step, operand)
                                    : step->operands[operand].access & FH_SELECTOR;
}

static struct fh_region region_of_run(struct fh_range *run)
{
    return (struct fh_region){*run, .runs = run, .run_count = 1};
}

struct search {
    struct fh_written *written;
    struct fh_region replaced;
    int64_t found;
};

static bool search_run(void *data, struct fh_range run)
{
    struct search *search = data;
    while (run.begin < run.end) {
        struct fh_region rest = region_of_run(&run);
        int64_t found = fh_find_unwritten(search->written, &rest);
        const struct fh_range *replaced = fh_run_at(&search->replaced, found);
        if (!replaced) {
            search->found = found;
            return found != 0;
        }
        run.begin = replaced->end;
    }
    return false;
}

int64_t fh_find_unwritten_choice(struct fh_written *written, const struct fh_step *step,
                                 int operand)
{
    struct search search = {.written = written};
    if (!fh_step_is_indexed(step)) {
        fh_step_kinds[step->kind].visit_reads(step, operand, search_run, &search);
        return search.found;
    }
    /* A scatter passes on all that it would not replace if it worked in place. */
    struct fh_step *in_place = malloc(fh_steps_bytes(step, 1));
    if (!in_place)
        return 0;
    fh_clone_steps(in_place, step, 1)->operands[0].view = step->operands[operand].view;
    fh_step_arrange(in_place);
    struct fh_region whole = search.replaced = fh_region_of(fh_step_output(in_place));
    if (fh_select_region(&search.replaced, in_place))
        fh_any_run(&whole, search_run, &search);
    free(in_place);
    free(search.replaced.runs);
    return search.found;
}

static bool mark_run(void *written, struct fh_range run)
{
    struct fh_region region = region_of_run(&run);
    fh_mark_written(written, &region);
    return false;
}

void fh_mark_replaced(struct fh_written *written, const struct fh_step *step, int kept)
{
    fh_visit_select_replaced(step, kept, mark_run, written);
}
