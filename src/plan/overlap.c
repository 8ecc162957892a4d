/* Both questions come down to one: can the sum of stride[i] * x[i], with each x[i] in
 * [0, most[i]], land in a given range? A depth-first search from the largest stride answers it.
 * Views made by slicing and permuting leave it only a choice or two at each level. */
#include "plan/overlap.h"

#include "plan/layout.h"

/* Spans fit 63 bits, and sums of two of them need more. */
__extension__ typedef __int128 wide;

/*
 * Budgets of the search. Running out costs only a copy between two views, but within one view it
 * refuses the call.
 */
enum { PAIR_STEPS = 1 << 14, SELF_STEPS = 1 << 22 };

enum { MOST_TERMS = 2 * FH_MAX_RANK };

struct search {
    int term_count;
    int64_t steps_left;
    struct term {
        int64_t stride;
        wide most;
        wide reach;      /* the largest sum of this term and the smaller ones */
        int64_t divisor; /* which divides every such sum */
    } terms[MOST_TERMS]; /* by rising stride */
};

static int64_t greatest_common_divisor(int64_t a, int64_t b)
{
    while (b != 0) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static void add_term(struct search *search, int64_t stride, wide most)
{
    if (stride == 0 || most == 0)
        return;
    for (int i = 0; i < search->term_count; i++)
        if (search->terms[i].stride == stride) {
            search->terms[i].most += most;
            return;
        }
    int place = search->term_count++;
    for (; place > 0 && search->terms[place - 1].stride > stride; place--)
        search->terms[place] = search->terms[place - 1];
    search->terms[place] = (struct term){.stride = stride, .most = most};
}

static enum fh_overlap descend(struct search *search, int level, wide low, wide high)
{
    if (low <= 0)
        return high >= 0 ? FH_OVERLAPPING : FH_DISJOINT;
    if (level < 0)
        return FH_DISJOINT;
    const struct term *term = &search->terms[level];
    if (low > term->reach || high / term->divisor * term->divisor < low)
        return FH_DISJOINT;

    wide below = level > 0 ? term[-1].reach : 0;
    wide first = low > below ? (low - below + term->stride - 1) / term->stride : 0;
    for (wide x = first; x <= term->most && x * term->stride <= high; x++) {
        if (--search->steps_left < 0)
            return FH_UNDECIDED;
        enum fh_overlap found =
            descend(search, level - 1, low - x * term->stride, high - x * term->stride);
        if (found != FH_DISJOINT)
            return found;
    }
    return FH_DISJOINT;
}

static enum fh_overlap sum_lands_in(struct search *search, wide low, wide high)
{
    wide reach = 0;
    int64_t divisor = 0;
    for (int i = 0; i < search->term_count; i++) {
        struct term *term = &search->terms[i];
        term->reach = reach += term->stride * term->most;
        term->divisor = divisor = greatest_common_divisor(term->stride, divisor);
    }
    return descend(search, search->term_count - 1, low, high);
}

static void plan_one(struct fh_layout *layout, const struct fh_view *view, enum fh_order order)
{
    fh_plan_layout(layout, &view, 1, order);
}

static void add_view(struct search *search, const struct fh_view *view)
{
    struct fh_layout layout;
    plan_one(&layout, view, FH_ORDER_ADDRESSES);
    for (int axis = 0; axis < layout.rank; axis++)
        add_term(search, layout.stride_bytes[0][axis], layout.dims[axis] - 1);
}

static wide start_of(const struct fh_view *view)
{
    return (wide)(uintptr_t)view->storage + (wide)view->offset * view->width;
}

static FH_OFF_PATH enum fh_overlap search_pair(const struct fh_view *a, const struct fh_view *b)
{
    /* Counting forwards from a's first byte and backwards from b's last, the two must meet. */
    wide distance = start_of(b) + b->span_bytes - 1 - start_of(a);
    struct search search = {.steps_left = PAIR_STEPS};
    add_view(&search, a);
    add_view(&search, b);
    return sum_lands_in(&search, distance - (a->width - 1) - (b->width - 1), distance);
}

enum fh_overlap fh_views_overlap(const struct fh_view *a, const struct fh_view *b)
{
    bool are_apart = a->count == 0 || b->count == 0 || start_of(a) >= start_of(b) + b->span_bytes ||
                     start_of(b) >= start_of(a) + a->span_bytes;
    return are_apart ? FH_DISJOINT : search_pair(a, b);
}

enum fh_overlap fh_view_overlaps_itself(const struct fh_view *view)
{
    if (view->count <= 1)
        return FH_DISJOINT;
    if (view->count * view->width > view->span_bytes)
        return FH_OVERLAPPING;
    if (view->rank == 1)
        return FH_DISJOINT;
    struct fh_layout layout;
    plan_one(&layout, view, FH_ORDER_MEMORY);
    const int64_t *strides = layout.stride_bytes[0];
    if (strides[0] == 0)
        return FH_OVERLAPPING;

    /* Two elements collide if some steps along the outermost axis where they differ are undone
     * by steps, in either direction, along the axes inside it. */
    int64_t steps_left = SELF_STEPS;
    int64_t inner_reach = 0;
    for (int axis = 0; axis < layout.rank; axis++) {
        if (strides[axis] <= inner_reach) {
            struct search search = {.steps_left = steps_left};
            add_term(&search, strides[axis], layout.dims[axis] - 2);
            for (int inner = 0; inner < axis; inner++)
                add_term(&search, strides[inner], 2 * (wide)(layout.dims[inner] - 1));
            int64_t target = inner_reach - strides[axis];
            enum fh_overlap found = sum_lands_in(&search, target, target);
            if (found != FH_DISJOINT)
                return found;
            steps_left = search.steps_left;
        }
        inner_reach += strides[axis] * (layout.dims[axis] - 1);
    }
    return FH_DISJOINT;
}

bool fh_same_elements(const struct fh_view *a, const struct fh_view *b)
{
    if (start_of(a) != start_of(b) || a->width != b->width || !fh_same_shape(a, b))
        return false;
    for (int axis = 0; axis < a->rank; axis++)
        if (a->dims[axis] > 1 && a->strides[axis] != b->strides[axis])
            return false;
    return true;
}
