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
    struct fh_term *positions = fh_counter(call, dtype, 1, vector->view.dims);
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

FH_OPERATOR(aclnnArange, ("aclnn_arange.h", FH_FLT | FH_F64 | FH_I32 | FH_I64), FH_SCALAR(start),
            FH_SCALAR(end), FH_SCALAR(step), FH_OUT(out))
{
    FH_TRY(check_dtypes(call, out, FH_VALUES(start, end, step), FH_REAL_OR_BOOL));
    fh_float_state saved = fh_float_state_enter();
    int64_t count = count_steps(start, end, step);
    fh_float_state_leave(saved);
    if (count < 0)
        return FH_REFUSE("start is %s, end %s and step %s; the step must lead from the start "
                         "towards a finite end",
                         fh_scalar_text(start).chars, fh_scalar_text(end).chars,
                         fh_scalar_text(step).chars);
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

    aclDataType dtype = fh_dtype_in(out->view.dtype, FH_INT) ? ACL_INT64 : ACL_DOUBLE;
    fh_store(call, out,
             fh_map(call, FH_ADD_SCALED, dtype, start, positions_in(call, out, dtype), step));
    return 0;
}

FH_OPERATOR(aclnnLinspace, ("aclnn_linspace.h", FH_INEXACT | FH_I8 | FH_U8 | FH_I16 | FH_I32),
            FH_SCALAR(start), FH_SCALAR(end), FH_PLAIN(int64_t, steps), FH_OUT(out))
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
    fh_store(call, out,
             steps <= 1 ? start
                        : fh_map(call, FH_LINSPACE, is_complex ? ACL_COMPLEX128 : ACL_DOUBLE,
                                 positions_in(call, out, ACL_DOUBLE), start, end,
                                 fh_integer(call, steps - 1)));
    return 0;
}
