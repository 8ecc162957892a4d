/* Evenly spaced values. They are computed in INT64 or in double precision, and rounded once. */
#include "base/float_state.h"
#include "ops/planners.h"
#include "ops/steps.h"

static int check_scalars(const struct fh_call *call, int count, fh_dtype_set allowed)
{
    FH_TRY(fh_check_listed(call, call->out));
    for (int i = 0; i < count; i++)
        FH_TRY(
            fh_check_dtype(call, call->given[i].name, call->given[i].scalar->dtype, allowed, ""));
    return 0;
}

/* Negative if the step leads nowhere, or away from the end. */
static __attribute__((noinline)) int64_t count_steps(const struct fh_given *given)
{
    struct fh_number start = fh_scalar_number(given[0].scalar),
                     end = fh_scalar_number(given[1].scalar),
                     step = fh_scalar_number(given[2].scalar);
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

/* Clients round the length in their own ways. For INT64, PyTorch's truncates the scalars first. */
static bool is_a_length(const struct fh_call *call, int64_t length, int64_t exact)
{
    if (length - exact >= -1 && length - exact <= 1)
        return true;
    struct fh_scalar scalars[3];
    struct fh_given truncated[3];
    for (int i = 0; i < 3; i++) {
        scalars[i] =
            (struct fh_scalar){ACL_INT64, fh_convert_scalar(call->given[i].scalar, ACL_INT64)};
        truncated[i].scalar = &scalars[i];
    }
    return call->out->view.dtype == ACL_INT64 && length == count_steps(truncated);
}

int fh_plan_arange(struct fh_call *call)
{
    const struct fh_given *given = call->given;
    FH_TRY(check_scalars(call, 3, FH_REAL_OR_BOOL));
    fh_float_state saved = fh_float_state_enter();
    int64_t count = count_steps(given);
    fh_float_state_leave(saved);
    if (count < 0)
        return FH_REFUSE("start is %s, end %s and step %s; the step must lead from the start "
                         "towards a finite end",
                         fh_number_text(fh_scalar_number(given[0].scalar)).chars,
                         fh_number_text(fh_scalar_number(given[1].scalar)).chars,
                         fh_number_text(fh_scalar_number(given[2].scalar)).chars);
    if (call->out->view.rank != 1 || !is_a_length(call, call->out->view.dims[0], count))
        FH_TRY(fh_check_shape(call->out, 1, &count));

    aclDataType dtype = fh_dtype_in(call->out->view.dtype, FH_INT) ? ACL_INT64 : ACL_DOUBLE;
    struct fh_plan *step = fh_add_formula(call, call->out, FH_ADD_SCALED, dtype);
    fh_add_given(step, &given[0], false);
    fh_add_counter(step, dtype)->strides[0] = 1;
    fh_add_given(step, &given[2], false);
    return 0;
}

int fh_plan_linspace(struct fh_call *call)
{
    aclDataType dtype = call->out->view.dtype;
    bool is_complex = fh_dtype_in(dtype, FH_CPLX);
    int64_t count = call->given[2].number.integer;
    FH_TRY(check_scalars(call, 2, is_complex ? FH_COMMON : FH_REAL_OR_BOOL));
    FH_TRY(fh_check_choice(&call->given[2], 0, INT64_MAX, "0 or more"));
    FH_TRY(fh_check_shape(call->out, 1, &count));
    if (count <= 1) {
        fh_add_fill(call, call->out, *call->given[0].scalar);
        return 0;
    }
    struct fh_plan *step =
        fh_add_formula(call, call->out, FH_LINSPACE, is_complex ? ACL_COMPLEX128 : ACL_DOUBLE);
    fh_add_counter(step, ACL_DOUBLE)->strides[0] = 1;
    for (int i = 0; i < 2; i++) {
        const struct fh_scalar *end = call->given[i].scalar;
        fh_add_constant(step,
                        fh_dtype_in(dtype, FH_INT)
                            ? (struct fh_scalar){dtype, fh_convert_scalar(end, dtype)}
                            : *end,
                        false);
    }
    fh_add_constant(step, fh_integer_scalar(count - 1), false);
    return 0;
}
