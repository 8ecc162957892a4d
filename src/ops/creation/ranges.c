/* Evenly spaced values. They are computed in INT64 or in double precision, and rounded once. */
#include <stdlib.h>

#include "base/float_state.h"
#include "ops/core/declare.h"

static int check_dtypes(const struct fh_call *call, fh_value out, struct fh_list scalars,
                        fh_dtype_set allowed)
{
    FH_TRY(fh_check_listed(call, out));
    for (int i = 0; i < scalars.size; i++)
        FH_TRY(fh_check_dtype(call, scalars.items[i], allowed));
    return 0;
}

static fh_value positions_in(struct fh_call *call, fh_value vector, aclDataType dtype)
{
    struct fh_value_data *positions = fh_iota(call, dtype, 1, vector->view.dims);
    positions->view.strides[0] = 1;
    return positions;
}

/* Negative if the step leads nowhere, or away from the end. */
static __attribute__((noinline)) int64_t count_steps(fh_value first, fh_value limit,
                                                     fh_value stride)
{
    struct fh_number start = fh_scalar_number(first), end = fh_scalar_number(limit),
                     step = fh_scalar_number(stride);
    if (fh_is_integer(start) && fh_is_integer(end) && fh_is_integer(step)) {
        __extension__ __int128 distance = (__int128)end.integer - start.integer;
        if (step.integer == 0 || (distance != 0 && (distance < 0) != (step.integer < 0)))
            return -1;
        distance = distance / step.integer + (distance % step.integer != 0);
        return distance > INT64_MAX ? INT64_MAX : (int64_t)distance;
    }
    double steps = (end.real - start.real) / step.real;
    if (isinf(end.real - start.real))
        steps = end.real / step.real - start.real / step.real;
    return isfinite(steps) && steps >= 0
               ? fh_to_integer(fh_double_number(ceil(steps), 0), 0, INT64_MAX)
               : -1;
}

static int check_steps(struct fh_call *call, fh_value start, fh_value end, fh_value step,
                       fh_value out, int64_t *count)
{
    FH_TRY(check_dtypes(call, out, FH_VALUES(start, end, step), FH_REAL_OR_BOOL));
    fh_float_state saved = fh_float_state_enter();
    *count = count_steps(start, end, step);
    fh_float_state_leave(saved);
    if (*count < 0)
        return FH_REFUSE("start is %s, end %s and step %s; the step must lead from the start "
                         "towards a finite end",
                         fh_scalar_text(start).chars, fh_scalar_text(end).chars,
                         fh_scalar_text(step).chars);
    return 0;
}

static void store_steps(struct fh_call *call, fh_value out, fh_value start, fh_value step)
{
    aclDataType dtype = fh_dtype_in(out->view.dtype, FH_INT) ? ACL_INT64 : ACL_DOUBLE;
    fh_store(call, out,
             fh_map(call, FH_ADD_SCALED, dtype, start, positions_in(call, out, dtype), step));
}

FH_OPERATOR(aclnnArange, ("aclnn_arange.h", FH_FLT | FH_F64 | FH_INT), FH_SCALAR(start),
            FH_SCALAR(end), FH_SCALAR(step), FH_OUT(out))
{
    int64_t count;
    FH_TRY(check_steps(call, start, end, step, out, &count));
    while (out->view.rank > 1 && out->view.dims[0] == 1 && call->status == 0)
        out = fh_without_axis(call, out, 0);
    /* Clients round the length in their own ways. For INT64, PyTorch's truncates the scalars first.
     */
    FH_TRY(out->view.rank == 1 ? 0 : fh_check_shape(out, 1, &count));
    int64_t length = out->view.dims[0];
    if (llabs(length - count) > 1 && (out->view.dtype != ACL_INT64 ||
                                      length != count_steps(fh_scalar_as(call, start, ACL_INT64),
                                                            fh_scalar_as(call, end, ACL_INT64),
                                                            fh_scalar_as(call, step, ACL_INT64))))
        return fh_check_shape(out, 1, &count);

    store_steps(call, out, start, step);
    return 0;
}

/* It includes an end that a step lands on. */
FH_OPERATOR(aclnnRange, ("aclnn_range.h", FH_FLT | FH_F64 | FH_INT), FH_SCALAR(start),
            FH_SCALAR(end), FH_SCALAR(step), FH_OUT(out))
{
    int64_t count;
    FH_TRY(check_steps(call, start, end, step, out, &count));
    if (fh_dtype_in(out->view.dtype, FH_INT))
        FH_TRY(check_steps(call, fh_scalar_as(call, start, ACL_INT64),
                           fh_scalar_as(call, end, ACL_INT64), fh_scalar_as(call, step, ACL_INT64),
                           out, &count));
    if (out->view.rank != 1 || llabs(out->view.dims[0] - count) > 1)
        return FH_REFUSE("out has shape %s; it must be a vector of the %" PRId64
                         " values before the end, and the end if a step lands on it",
                         fh_shape_text(out).chars, count);
    store_steps(call, out, start, step);
    return 0;
}

/* Checks the arguments, and finds the values. */
static int space_evenly(struct fh_call *call, fh_value start, fh_value end, int64_t steps,
                        fh_value out, fh_value *values)
{
    bool is_complex = fh_dtype_in(out->view.dtype, FH_CPLX);
    FH_TRY(
        check_dtypes(call, out, FH_VALUES(start, end), is_complex ? FH_COMMON : FH_REAL_OR_BOOL));
    FH_TRY(fh_check_choice("steps", steps, 0, INT64_MAX, "0 or more"));
    FH_TRY(fh_check_shape(out, 1, &steps));
    if (fh_dtype_in(out->view.dtype, FH_INT)) {
        start = fh_scalar_as(call, start, out->view.dtype);
        end = fh_scalar_as(call, end, out->view.dtype);
    }
    *values = steps <= 1 ? start
                         : fh_map(call, FH_LINSPACE, is_complex ? ACL_COMPLEX128 : ACL_DOUBLE,
                                  positions_in(call, out, ACL_DOUBLE), start, end,
                                  fh_integer(call, steps - 1));
    return 0;
}

FH_OPERATOR(aclnnLinspace, ("aclnn_linspace.h", FH_INEXACT | FH_INT), FH_SCALAR(start),
            FH_SCALAR(end), FH_PLAIN(int64_t, steps), FH_OUT(out))
{
    fh_value values;
    FH_TRY(space_evenly(call, start, end, steps, out, &values));
    fh_store(call, out, values);
    return 0;
}

FH_OPERATOR(aclnnLogSpace, ("aclnn_logspace.h", FH_INEXACT), FH_SCALAR(start), FH_SCALAR(end),
            FH_PLAIN(int64_t, steps), FH_PLAIN(double, base), FH_OUT(out))
{
    fh_value exponents;
    FH_TRY(space_evenly(call, start, end, steps, out, &exponents));
    fh_store(call, out,
             fh_map(call, FH_POW,
                    fh_dtype_in(out->view.dtype, FH_CPLX) ? ACL_COMPLEX128 : ACL_DOUBLE,
                    fh_double(call, base), fh_in_memory(call, exponents)));
    return 0;
}
