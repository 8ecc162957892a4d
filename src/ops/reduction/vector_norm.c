#include "ops/reduction/vector_norm.h"

static double number_of(fh_value order)
{
    return fh_convert_scalar(order, ACL_DOUBLE).f64[0];
}

int fh_check_norm_order(const struct fh_call *call, fh_value order, fh_value input, unsigned axes)
{
    FH_TRY(fh_check_dtype(call, order, FH_ALL & ~FH_CPLX));
    double p = number_of(order);
    if (isnan(p))
        return FH_REFUSE("%s is NaN; it must be a number or an infinity", order->name);
    for (int axis = 0; (p < 0 || isinf(p)) && axis < input->view.rank; axis++)
        if (axes & 1U << axis && input->view.dims[axis] == 0)
            return FH_REFUSE("%s has shape %s; an empty axis has no norm of the order %g",
                             input->name, fh_shape_text(input).chars, p);
    return 0;
}

/* In DOUBLE, since high powers soon leave FLOAT's range. A long axis goes in parts, whose powers
 * take turns in the workspace. */
static fh_value sum_powers(struct fh_call *call, aclDataType dtype, fh_value input, double p,
                           unsigned axes)
{
    enum { PARTS = 4, LONG_AXIS = 16 };
    int axis = axes ? __builtin_ctz(axes) : FH_MAX_RANK;
    int64_t length = axis < input->view.rank ? input->view.dims[axis] : 0;
    int parts = length < LONG_AXIS ? 1 : PARTS;
    fh_value total = NULL;
    for (int i = 0; i < parts; i++) {
        int64_t start = length / parts * i, end = i + 1 < parts ? start + length / parts : length;
        fh_value part = parts > 1 ? fh_slice(call, input, axis, start, end - start) : input;
        fh_value powers =
            fh_map(call, FH_POW, ACL_DOUBLE, fh_map(call, FH_ABS, dtype, part), fh_double(call, p));
        fh_value sums = fh_reduce(call, FH_SUM, ACL_DOUBLE, powers, axes);
        total = fh_materialise(call, total ? fh_map(call, FH_ADD, ACL_DOUBLE, total, sums) : sums);
    }
    return total;
}

fh_value fh_vector_norm(struct fh_call *call, aclDataType dtype, fh_value input, fh_value order,
                        unsigned axes)
{
    double p = number_of(order);
    if (p == 0)
        return fh_reduce(call, FH_SUM, ACL_INT64,
                         fh_map(call, FH_NE, dtype, input, fh_integer(call, 0)), axes);
    bool are_single = true;
    for (int axis = 0; axis < input->view.rank; axis++)
        are_single = are_single && (!(axes & 1U << axis) || input->view.dims[axis] == 1);
    if (are_single)
        return fh_map(call, FH_ABS, dtype, input);
    if (p == 2)
        return fh_map(call, FH_SQRT, dtype, fh_reduce(call, FH_SQUARES, dtype, input, axes));
    if (p == 1 || isinf(p))
        return fh_reduce(call,
                         p == 1  ? FH_SUM
                         : p > 0 ? FH_MAX
                                 : FH_MIN,
                         dtype, fh_map(call, FH_ABS, dtype, input), axes);
    return fh_map(call, FH_POW, ACL_DOUBLE, sum_powers(call, dtype, input, p, axes),
                  fh_double(call, 1 / p));
}
