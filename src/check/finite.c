#include "check/finite.h"

#include <stdlib.h>

#include "base/error.h"
#include "check/fetch.h"
#include "check/findings.h"
#include "math/number.h"

bool fh_seeks_non_finite;

struct sighting {
    int64_t position[FH_MAX_RANK];
    double value;
};

static bool find_from(const struct fh_view *view, const char *data, int axis,
                      struct sighting *found)
{
    if (axis == view->rank) {
        struct fh_number number = fh_load_number(view->dtype, data);
        found->value = isfinite(number.real) ? number.imaginary : number.real;
        return !isfinite(found->value);
    }
    for (int64_t *i = &found->position[axis]; *i < view->dims[axis]; ++*i)
        if (find_from(view, data + *i * view->strides[axis] * view->width, axis + 1, found))
            return true;
    found->position[axis] = 0;
    return false;
}

/* The first tensor with this access that holds a NaN or an infinity. */
static const struct fh_argument *find(const struct fh_checked_stream *stream,
                                      const struct fh_plan *plan, unsigned access,
                                      struct sighting *found)
{
    for (int i = 0; i < plan->argument_count; i++) {
        const struct fh_argument *tensor = &plan->arguments[i];
        struct fh_view view = *tensor->view;
        if (!(tensor->access & access) || view.count == 0 || view.rank > FH_MAX_RANK ||
            !fh_dtype_in(view.dtype, FH_INEXACT))
            continue;
        bool is_here = stream->backend->reaches_any_memory;
        char *copy = is_here ? NULL : fh_fetch(stream, &view);
        *found = (struct sighting){0};
        bool has_one = (is_here || copy) && find_from(&view, fh_view_data(&view), 0, found);
        free(copy);
        if (has_one)
            return tensor;
    }
    return NULL;
}

FH_OFF_PATH bool fh_has_finite_inputs(struct fh_checked_stream *stream, const struct fh_plan *plan)
{
    /* The rest of an output whose size the data decides is never written. */
    return !plan->has_non_finite_scalar && plan->counted_argument < 0 && fh_catch_up(stream) &&
           !find(stream, plan, FH_READ, &(struct sighting){0});
}

FH_OFF_PATH void fh_check_outputs_finite(struct fh_checked_stream *stream,
                                         const struct fh_plan *plan)
{
    struct sighting found;
    const struct fh_argument *tensor =
        fh_catch_up(stream) ? find(stream, plan, FH_WRITE, &found) : NULL;
    if (tensor)
        fh_find(FH_NON_FINITE, tensor->name, (struct fh_witness[]){{"In", fh_this_site()}, {0}},
                "%s has only finite inputs, and makes %s%s %s.", fh_current_call(), tensor->name,
                fh_list_text(found.position, tensor->view->rank).chars,
                isnan(found.value) ? "NaN"
                : found.value > 0  ? "infinity"
                                   : "minus infinity");
}
