#include "plan/selection.h"

#include "plan/indexing.h"

bool fh_visit_selected(const struct fh_plan *plan,
                       bool (*visit)(void *data, int64_t offset, int64_t bytes), void *data)
{
    const struct fh_view *index = &plan->operands[FH_PUT_INDEX].view;
    struct fh_indexing target = {0}, indices = {0};
    fh_prepare_indexing(&target, &plan->layouts[FH_PUT_TARGET], 0);
    fh_prepare_indexing(&indices, &plan->layouts[FH_PUT_INDEX], 0);
    for (int64_t i = 0; i < index->count; i++) {
        int64_t value =
            fh_load_index(fh_view_data(index) + fh_offset_of(&indices, i), index->width, 0);
        if (!fh_index_is_valid(value, target.count) ||
            !visit(data, fh_offset_of(&target, value), fh_plan_output(plan)->width))
            return false;
    }
    return true;
}
