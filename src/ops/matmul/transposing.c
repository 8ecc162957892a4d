#include "ops/core/declare.h"
#include "ops/core/reshape.h"

/* The array either leaves the axes as they are, or swaps `axis` with the next. */
static int find_swap(struct fh_items order, int axis, bool *swaps)
{
    int64_t swapped[] = {0, 1, 2};
    swapped[axis]++;
    swapped[axis + 1]--;
    *swaps = order.size == 3 && memcmp(order.integers, swapped, sizeof swapped) == 0;
    if (*swaps ||
        (order.size == 3 && memcmp(order.integers, (int64_t[]){0, 1, 2}, sizeof swapped) == 0))
        return 0;
    return FH_REFUSE("%s is %s; it must be [0, 1, 2] or %s", order.name,
                     fh_list_text(order.integers, order.size).chars,
                     fh_list_text(swapped, 3).chars);
}

/* A product for each head, whose output has the tokens first. With a `batchSplitFactor` above 1 the
 * heads are cut into that many runs, and the output is [runs, M, the columns of a run]. */
FH_OPERATOR(aclnnTransposeBatchMatMul, ("aclnn_transpose_batch_mat_mul.h", FH_FLT), FH_IN(x1),
            FH_IN(x2), FH_OPTIONAL_IN(biasOptional), FH_OPTIONAL_IN(scaleOptional),
            FH_INTEGERS(permX1), FH_INTEGERS(permX2), FH_INTEGERS(permY),
            FH_PLAIN(int8_t, cubeMathType), FH_PLAIN(int32_t, batchSplitFactor), FH_OUT(out))
{
    bool swaps[3];
    FH_TRY(fh_check_absent(FH_VALUES(biasOptional, scaleOptional), "a bias or a quantised output"));
    FH_TRY(fh_check_kept_dtype(call, x1, out));
    FH_TRY(fh_check_same_dtype(x2, x1));
    FH_TRY(fh_check_math_type(call, cubeMathType, 0, FH_VALUES(x1, x2, out)));
    FH_TRY(fh_check_rank(x1, 3, 3));
    FH_TRY(fh_check_rank(x2, 3, 3));
    FH_TRY(find_swap(permX1, 0, &swaps[0]));
    FH_TRY(find_swap(permX2, 1, &swaps[1]));
    FH_TRY(find_swap(permY, 0, &swaps[2]));
    if (!swaps[2])
        return FH_REFUSE("permY is [0, 1, 2]; it must be [1, 0, 2]");
    fh_value a = swaps[0] ? fh_with_axes_swapped(call, x1, 0, 1) : x1,
             b = swaps[1] ? fh_with_axes_swapped(call, x2, 1, 2) : x2;
    int64_t heads = a->view.dims[0], rows = a->view.dims[1], columns = b->view.dims[2],
            runs = batchSplitFactor;
    FH_TRY(fh_check_shape(b, 3, (int64_t[]){heads, a->view.dims[2], columns}));
    if (runs < 1 || heads % runs != 0)
        return FH_REFUSE("batchSplitFactor is %" PRId64 "; it must divide the %" PRId64 " products",
                         runs, heads);
    FH_TRY(fh_check_shape(out, 3,
                          runs == 1 ? (int64_t[]){rows, heads, columns}
                                    : (int64_t[]){runs, rows, heads / runs * columns}));
    fh_value product = fh_matmul(call, a->view.dtype, a, b);
    if (runs == 1) {
        fh_store(call, fh_with_axes_swapped(call, out, 0, 1), product);
        return 0;
    }
    product = fh_in_shape(call, product, 4, (int64_t[]){runs, heads / runs, rows, columns});
    fh_store_in_order(call, out, fh_with_axes_swapped(call, product, 1, 2));
    return 0;
}
