#include "ops/core/scalar_range.h"

#include <float.h>

#include "base/float_state.h"
#include "ops/core/scalars.h"

/* Whether converting to a floating dtype only rounds a number, and leaves it in range. A comparison
 * rounds it to the dtype itself, and anything else to FLOAT. */
static bool is_in_range(double number, aclDataType dtype, bool compares)
{
    double size = fabs(number);
    if (size == 0 || !isfinite(size) || dtype == ACL_DOUBLE || dtype == ACL_COMPLEX128)
        return true;
    if (!compares)
        return size >= FLT_MIN && size <= FLT_MAX;
    size = fabs(fh_number_of(dtype, fh_element_of(dtype, fh_double_number(size, 0))).real);
    return size != 0 && isfinite(size);
}

static FH_OFF_PATH bool holds(aclDataType dtype, fh_value scalar, enum fh_formula formula)
{
    struct fh_number given = fh_scalar_number(scalar);
    if (!fh_dtype_in(dtype, FH_INEXACT))
        return fh_number_of(dtype, fh_element_of(dtype, given)).real == given.real;
    /* A rounded exponent could change from odd to even. */
    if (formula == FH_POW && fh_dtype_in(dtype, FH_FLT) && fabs(given.real) > 0x1p24)
        return false;
    return is_in_range(given.real, dtype, fh_gives_bool(formula)) &&
           is_in_range(given.imaginary, dtype, fh_gives_bool(formula));
}

/*
 * Sums, products and bitwise formulas give the same result if their scalars wrap, and a clamp's
 * bounds saturate. Every other formula needs the scalar's whole value.
 */
static bool needs_whole_integers(enum fh_formula formula)
{
    return fh_gives_bool(formula) || formula == FH_DIV_TRUNC || formula == FH_DIV_FLOOR ||
           formula == FH_FMOD || formula == FH_REMAINDER || formula == FH_POW;
}

fh_value fh_widen_for_scalar(struct fh_call *call, fh_value scalar, enum fh_formula formula,
                             aclDataType *dtype)
{
    bool is_inexact = fh_dtype_in(*dtype, FH_INEXACT);
    if (!is_inexact && !needs_whole_integers(formula))
        return scalar;
    fh_float_state saved = fh_float_state_enter();
    bool is_held = holds(*dtype, scalar, formula);
    fh_float_state_leave(saved);
    if (is_held)
        return scalar;
    if (is_inexact) {
        *dtype = fh_dtype_in(*dtype, FH_CPLX) ? ACL_COMPLEX128 : ACL_DOUBLE;
    } else if (fh_gives_bool(formula)) {
        /* It is beyond every element, and no integer dtype holds both -1 and a UINT64. */
        *dtype = ACL_DOUBLE;
        return fh_double(call, copysign(INFINITY, fh_scalar_number(scalar).real));
    } else if (holds(ACL_INT64, scalar, formula)) {
        *dtype = ACL_INT64;
    } else {
        fh_succeeds(call,
                    FH_REFUSE_AS_GAP("%s is %" PRIu64 "; beside integers it must be below 2^63",
                                     scalar->name, scalar->element.x64[0]));
    }
    return scalar;
}
