/* Random numbers. Each depends on the seed, the offset and its position alone. */
#include "base/float_state.h"
#include "ops/core/declare.h"

/* The greatest number, of the dtype that computes, that rounds to less than `end`. */
static __attribute__((noinline)) double last_below(fh_value end)
{
    double top = fh_scalar_number(end).real;
    if (end->view.width > 2)
        return end->view.dtype == ACL_DOUBLE ? nextafter(top, -INFINITY)
                                             : nextafterf((float)top, -INFINITY);
    union fh_element below = {
        .x16 = (uint16_t)(top == 0 ? 0x8001 : end->element.x16 + (top > 0 ? -1 : 1))};
    return nextafterf((float)((top + fh_number_of(end->view.dtype, below).real) / 2), -INFINITY);
}

FH_OPERATOR(aclnnInplaceUniform, ("aclnn_uniform.h", FH_FLT | FH_F64, .follows_pytorch = true),
            FH_CONST_INOUT(selfRef), FH_PLAIN(double, from), FH_PLAIN(double, to),
            FH_PLAIN(uint64_t, seed), FH_PLAIN(uint64_t, offset))
{
    FH_TRY(fh_check_listed(call, selfRef));
    aclDataType dtype = selfRef->view.dtype, computed = fh_computing_dtype(dtype);
    fh_value start = fh_scalar_as(call, fh_double(call, from), dtype),
             end = fh_scalar_as(call, fh_double(call, to), dtype);
    if (!(from <= to) || isinf(fh_scalar_number(start).real) || isinf(fh_scalar_number(end).real))
        return FH_REFUSE("from is %g and to is %g; they must be in order, and finite as %s", from,
                         to, fh_dtype_text(dtype).chars);
    fh_float_state saved = fh_float_state_enter();
    end = fh_double(call, fmax(last_below(end), fh_scalar_number(start).real));
    fh_float_state_leave(saved);
    fh_value drawn = fh_random(call, computed, &selfRef->view, seed, offset);
    fh_store(call, selfRef, fh_map(call, FH_UNIFORM, computed, drawn, start, end));
    return 0;
}
