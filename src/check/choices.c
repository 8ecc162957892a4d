#include "check/choices.h"

#include <stdlib.h>

#include "plan/selection.h"

static int mask_of(const struct fh_plan *plan)
{
    return plan->kind == FH_STEP_COMPACT ? FH_COMPACT_MASK : plan->elementwise.inputs[0].operand;
}

bool fh_makes_choices(const struct fh_plan *plan, int operand)
{
    return fh_plan_is_indexed(plan) ? fh_is_index(plan, operand) : operand == mask_of(plan);
}

/* Visits an operand's elements where a select's mask is `wanted`, as fh_any_run does runs. */
static void visit_chosen(const struct fh_plan *plan, int operand, bool wanted,
                         bool (*visit)(void *data, struct fh_range run), void *data)
{
    const struct fh_layout *layout = plan->layouts;
    int chooser = mask_of(plan);
    const struct fh_operand *mask = &plan->operands[chooser];
    const struct fh_view *view = &plan->operands[operand].view;
    for (int64_t i = 0, count = fh_layout_count(layout); i < count; i++) {
        int64_t place = fh_offset_at(layout, chooser, i);
        bool is_true =
            mask->access ? fh_view_data(&mask->view)[place] != 0 : mask->view.offset + place >= 0;
        int64_t begin = (int64_t)(uintptr_t)fh_view_data(view) + fh_offset_at(layout, operand, i);
        if (is_true == wanted && visit(data, (struct fh_range){begin, begin + view->width}))
            return;
    }
}

static bool is_chosen_by_true(const struct fh_plan *plan, int operand)
{
    return plan->kind == FH_STEP_COMPACT || plan->elementwise.inputs[1].operand == operand;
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

int64_t fh_find_unwritten_choice(struct fh_written *written, const struct fh_plan *plan,
                                 int operand)
{
    struct search search = {.written = written};
    if (!fh_plan_is_indexed(plan)) {
        visit_chosen(plan, operand, is_chosen_by_true(plan, operand), search_run, &search);
        return search.found;
    }
    /* A scatter passes on all that it would not replace if it worked in place. */
    struct fh_plan in_place = *plan;
    in_place.operands[0].view = plan->operands[operand].view;
    fh_plan_arrange(&in_place);
    struct fh_region whole = search.replaced = fh_region_of(fh_plan_output(&in_place));
    if (fh_select_region(&search.replaced, &in_place))
        fh_any_run(&whole, search_run, &search);
    free(search.replaced.runs);
    return search.found;
}

static bool mark_run(void *written, struct fh_range run)
{
    struct fh_region region = region_of_run(&run);
    fh_mark_written(written, &region);
    return false;
}

void fh_mark_replaced(struct fh_written *written, const struct fh_plan *plan, int kept)
{
    visit_chosen(plan, 0, !is_chosen_by_true(plan, kept), mark_run, written);
}
