#include "check/region.h"

#include <stdlib.h>

#include "plan/overlap.h"
#include "plan/selection.h"

struct fh_region fh_region_of(const struct fh_view *view)
{
    struct fh_region region = {.view = *view};
    int64_t *strides = region.view.strides, *dims = region.view.dims;
    for (int axis = 0; axis < view->rank; axis++)
        if (strides[axis] < 0) {
            region.view.offset += (dims[axis] - 1) * strides[axis];
            strides[axis] = -strides[axis];
        }
    region.span.begin = (int64_t)(uintptr_t)fh_view_data(&region.view);
    region.span.end = region.span.begin + view->span_bytes;
    return region;
}

struct collection {
    struct fh_region *region;
    int64_t capacity;
};

static bool collect_run(void *data, int64_t offset, int64_t bytes)
{
    struct collection *collection = data;
    struct fh_region *region = collection->region;
    struct fh_range run = {region->span.begin + offset, region->span.begin + offset + bytes};
    struct fh_range *last = region->run_count > 0 ? &region->runs[region->run_count - 1] : NULL;
    if (last && run.begin >= last->begin && run.begin <= last->end) {
        last->end = fh_max(last->end, run.end);
        return true;
    }
    if (!last || region->run_count == collection->capacity) {
        collection->capacity = 2 * collection->capacity + 4;
        struct fh_range *grown =
            reallocarray(region->runs, (size_t)collection->capacity, sizeof run);
        if (!grown)
            return false;
        region->runs = grown;
    }
    region->runs[region->run_count++] = run;
    return true;
}

static int compare_runs(const void *left, const void *right)
{
    const struct fh_range *a = left, *b = right;
    return (a->begin > b->begin) - (a->begin < b->begin);
}

bool fh_select_region(struct fh_region *region, const struct fh_step *step)
{
    if (!fh_visit_selected(step, collect_run, &(struct collection){region, 0}) || !region->runs)
        return false;
    struct fh_range *runs = region->runs;
    qsort(runs, (size_t)region->run_count, sizeof *runs, compare_runs);
    int64_t last = 0;
    for (int64_t i = 1; i < region->run_count; i++)
        if (runs[i].begin <= runs[last].end)
            runs[last].end = fh_max(runs[last].end, runs[i].end);
        else
            runs[++last] = runs[i];
    region->run_count = last + 1;
    region->span = (struct fh_range){runs[0].begin, runs[last].end};
    return true;
}

bool fh_any_run(const struct fh_region *region, bool (*visit)(void *data, struct fh_range run),
                void *data)
{
    for (int64_t i = 0; i < region->run_count; i++)
        if (visit(data, region->runs[i]))
            return true;
    if (region->runs)
        return false;

    struct fh_layout layout;
    fh_plan_layout(&layout, (const struct fh_view *[]){&region->view}, 1, FH_ORDER_ADDRESSES);
    const int64_t *strides = layout.stride_bytes[0];
    int first = strides[0] == region->view.width ? 1 : 0;
    int64_t bytes = region->view.width * (first ? layout.dims[0] : 1);
    int64_t position[FH_MAX_RANK] = {0};
    for (int64_t begin = region->span.begin;
         !visit(data, (struct fh_range){begin, begin + bytes});) {
        int axis = first;
        for (; axis < layout.rank && ++position[axis] == layout.dims[axis]; axis++) {
            begin -= (position[axis] - 1) * strides[axis];
            position[axis] = 0;
        }
        if (axis == layout.rank)
            return false;
        begin += strides[axis];
    }
    return true;
}

static int compare_to_run(const void *key, const void *member)
{
    const struct fh_range *a = key, *b = member;
    return a->end <= b->begin ? -1 : a->begin >= b->end;
}

const struct fh_range *fh_run_at(const struct fh_region *region, int64_t address)
{
    return region->runs ? bsearch(&(struct fh_range){address, address + 1}, region->runs,
                                  (size_t)region->run_count, sizeof *region->runs, compare_to_run)
                        : NULL;
}

static bool meets_region(void *data, struct fh_range run)
{
    const struct fh_region *region = data;
    if (region->runs)
        return bsearch(&run, region->runs, (size_t)region->run_count, sizeof run, compare_to_run);
    struct fh_view view = fh_view_of_bytes((char *)(uintptr_t)run.begin, run.end - run.begin);
    return fh_views_overlap(&view, &region->view) == FH_OVERLAPPING;
}

bool fh_regions_overlap(const struct fh_region *a, const struct fh_region *b)
{
    if (!a->runs && !b->runs)
        return fh_views_overlap(&a->view, &b->view) == FH_OVERLAPPING;
    return fh_any_run(a->runs ? a : b, meets_region, (void *)(a->runs ? b : a));
}

static bool take_run(void *data, struct fh_range run)
{
    *(struct fh_range *)data = run;
    return true;
}

bool fh_region_contains(const struct fh_region *outer, const struct fh_region *inner)
{
    if (inner->span.begin < outer->span.begin || inner->span.end > outer->span.end)
        return false;
    struct fh_range first = {0, 0};
    fh_any_run(outer, take_run, &first);
    if (first.end == outer->span.end)
        return true;
    if (!outer->runs)
        return fh_same_elements(&outer->view, &inner->view);
    return inner->runs && inner->run_count == outer->run_count &&
           memcmp(inner->runs, outer->runs, (size_t)outer->run_count * sizeof first) == 0;
}
