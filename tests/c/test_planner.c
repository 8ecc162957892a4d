/* The planner against brute force: list every address, and compare. */
#include "math/divisor.h"
#include "plan/layout.h"
#include "plan/overlap.h"
#include "support.h"

enum { TRIALS = 20000, MOST_ELEMENTS = 256, ARENA_BYTES = 4096 };

static char arena[ARENA_BYTES];

static void measure(struct fh_view *view)
{
    assert_true(fh_measure(view->dims, view->strides, view->rank, view->offset, view->width,
                           &view->count, &view->span_bytes));
}

static struct fh_view random_view(const struct fh_view *same_shape)
{
    struct fh_view view = {.storage = arena + random_below(64),
                           .width = 1 << random_below(3),
                           .rank = same_shape ? same_shape->rank : (int)random_below(5)};
    int64_t dense = 1;
    for (int axis = view.rank - 1; axis >= 0; axis--) {
        view.dims[axis] = same_shape ? same_shape->dims[axis] : 1 + (int64_t)random_below(4);
        view.strides[axis] = random_below(2) ? dense : (int64_t)random_below(20);
        dense *= view.dims[axis];
    }
    measure(&view);
    return view;
}

static int64_t offset_in_view(const struct fh_view *view, int64_t position)
{
    int64_t offset = 0;
    for (int axis = view->rank - 1; axis >= 0; position /= view->dims[axis--])
        offset += position % view->dims[axis] * view->strides[axis] * view->width;
    return offset;
}

static int64_t offset_in_layout(const struct fh_layout *layout, int operand, int64_t position)
{
    int64_t offset = 0;
    for (int axis = 0; axis < layout->rank; position /= layout->dims[axis++])
        offset += position % layout->dims[axis] * layout->stride_bytes[operand][axis];
    return offset;
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void layouts_pair_the_same_elements(void **state)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        struct fh_view a = random_view(NULL), b = random_view(&a);
        enum fh_order order = trial % 2 ? FH_ORDER_LOGICAL : FH_ORDER_MEMORY;
        struct fh_layout layout;
        fh_plan_layout(&layout, (const struct fh_view *[]){&a, &b}, 2, order);
        assert_int_equal(fh_layout_count(&layout), a.count);
        int64_t expected[MOST_ELEMENTS], actual[MOST_ELEMENTS];
        for (int64_t i = 0; i < a.count; i++) {
            expected[i] = offset_in_view(&a, i) * ARENA_BYTES + offset_in_view(&b, i);
            actual[i] =
                offset_in_layout(&layout, 0, i) * ARENA_BYTES + offset_in_layout(&layout, 1, i);
        }
        if (order == FH_ORDER_MEMORY) {
            qsort(expected, a.count, sizeof *expected, compare_numbers);
            qsort(actual, a.count, sizeof *actual, compare_numbers);
        }
        assert_memory_equal(actual, expected, a.count * sizeof *actual);
    }
}

static void a_fill_layout_has_the_same_addresses(void **state)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        struct fh_view view = random_view(NULL);
        struct fh_layout layout;
        fh_plan_layout(&layout, (const struct fh_view *[]){&view}, 1, FH_ORDER_ADDRESSES);
        bool expected[ARENA_BYTES] = {0}, actual[ARENA_BYTES] = {0};
        for (int64_t i = 0; i < view.count; i++)
            expected[offset_in_view(&view, i)] = true;
        for (int64_t i = 0; i < fh_layout_count(&layout); i++)
            actual[offset_in_layout(&layout, 0, i)] = true;
        OK(memcmp(actual, expected, sizeof actual));
    }
}

static void a_permuted_dense_view_becomes_one_axis(void **state)
{
    struct fh_view view = {.width = 4, .rank = 4, .dims = {3, 1, 5, 2}, .strides = {1, 77, 6, 3}};
    struct fh_layout layout;
    fh_plan_layout(&layout, (const struct fh_view *[]){&view}, 1, FH_ORDER_MEMORY);
    assert_true(layout.rank == 1 && layout.dims[0] == 30 && layout.stride_bytes[0][0] == 4);
}

/* Counts the view's uses of each byte, and returns whether any was used twice. */
static bool mark(const struct fh_view *view, int *uses)
{
    bool repeats = false;
    for (int64_t i = 0; i < view->count; i++)
        for (int byte = 0; byte < view->width; byte++)
            repeats |= uses[view->storage - arena + offset_in_view(view, i) + byte]++ > 0;
    return repeats;
}

static void overlap_is_exact(void **state)
{
    int interleaved = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct fh_view a = random_view(NULL), b = random_view(NULL);
        int uses_a[ARENA_BYTES] = {0}, uses_b[ARENA_BYTES] = {0};
        assert_int_equal(fh_view_overlaps_itself(&a),
                         mark(&a, uses_a) ? FH_OVERLAPPING : FH_DISJOINT);
        mark(&b, uses_b);
        bool shared = false;
        for (int byte = 0; byte < ARENA_BYTES; byte++)
            shared |= uses_a[byte] && uses_b[byte];
        assert_int_equal(fh_views_overlap(&a, &b), shared ? FH_OVERLAPPING : FH_DISJOINT);
        interleaved += !shared && a.storage < b.storage && b.storage < a.storage + a.span_bytes;
    }
    assert_true(interleaved > TRIALS / 100);
}

static void slices_of_a_huge_matrix_are_decided(void **state)
{
    struct fh_view left = {
        .storage = arena, .width = 4, .rank = 2, .dims = {1 << 24, 500}, .strides = {1001, 1}};
    struct fh_view right = left;
    right.offset = 500;
    measure(&left);
    measure(&right);
    assert_int_equal(fh_views_overlap(&left, &right), FH_DISJOINT);
    right.offset = 502;
    assert_int_equal(fh_views_overlap(&left, &right), FH_OVERLAPPING);
}

static void divisors_divide(void **state)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t divisor = trial % 2 ? 1 + random_below(UINT64_C(1) << random_below(63))
                                     : (UINT64_C(2) << random_below(62)) + random_below(3) - 1;
        struct fh_divisor made = fh_make_divisor((int64_t)divisor);
        for (uint64_t limit = INT32_MAX;; limit = INT64_MAX) {
            uint64_t multiple = limit / divisor * divisor;
            const uint64_t dividends[] = {0, random_below(limit), limit, multiple,
                                          (multiple - 1) & limit};
            for (int i = 0; i < 5 && divisor <= limit; i++)
                assert_int_equal(limit == INT32_MAX ? fh_divide_narrow((uint32_t)dividends[i], made)
                                                    : fh_divide_wide(dividends[i], made),
                                 dividends[i] / divisor);
            if (limit == INT64_MAX)
                break;
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(layouts_pair_the_same_elements),
        cmocka_unit_test(a_fill_layout_has_the_same_addresses),
        cmocka_unit_test(a_permuted_dense_view_becomes_one_axis),
        cmocka_unit_test(overlap_is_exact),
        cmocka_unit_test(slices_of_a_huge_matrix_are_decided),
        cmocka_unit_test(divisors_divide),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
