#include "ops/core/promotion.h"

#include "ops/core/checks.h"
#include "ops/core/scalars.h"

enum category { BOOLEAN, INTEGER, FLOATING, COMPLEX };

static enum category category_of(aclDataType dtype)
{
    if (fh_dtype_in(dtype, FH_INEXACT))
        return fh_dtype_in(dtype, FH_CPLX) ? COMPLEX : FLOATING;
    return dtype == ACL_BOOL ? BOOLEAN : INTEGER;
}

static aclDataType common_dtype(aclDataType a, aclDataType b)
{
    aclDataType high = category_of(a) >= category_of(b) ? a : b, low = high == a ? b : a;
    if (category_of(high) != category_of(low))
        return high == ACL_COMPLEX64 && low == ACL_DOUBLE ? ACL_COMPLEX128 : high;
    if (a != b && fh_dtype_width(a) == fh_dtype_width(b))
        return category_of(a) == INTEGER ? ACL_INT16 : ACL_FLOAT;
    return fh_dtype_width(a) > fh_dtype_width(b) ? a : b;
}

int fh_promote_with(fh_value tensor, aclDataType *dtype)
{
    aclDataType own = tensor->view.dtype;
    if (*dtype == ACL_DT_UNDEFINED || *dtype == own) {
        *dtype = own;
        return 0;
    }
    if (fh_dtype_in(own, FH_WIDE_UINT) || fh_dtype_in(*dtype, FH_WIDE_UINT))
        return FH_REFUSE(
            "%s has dtype %s, which does not combine with %s; ACL_UINT16, ACL_UINT32 and "
            "ACL_UINT64 combine only with themselves",
            tensor->name, fh_dtype_text(own).chars, fh_dtype_text(*dtype).chars);
    *dtype = common_dtype(*dtype, own);
    return 0;
}

static aclDataType with_scalar(aclDataType tensor, aclDataType scalar)
{
    static const aclDataType defaults[] = {ACL_BOOL, ACL_INT64, ACL_FLOAT, ACL_COMPLEX64};
    if (category_of(scalar) <= category_of(tensor))
        return tensor;
    return tensor == ACL_DOUBLE ? ACL_COMPLEX128 : defaults[category_of(scalar)];
}

int fh_promote(const struct fh_call *call, struct fh_list inputs, aclDataType *dtype)
{
    fh_dtype_set listed = call->info->dtypes;
    bool may_lift_bools = inputs.size > 1;
    fh_dtype_set scalars = FH_ALL & ~(listed & FH_CPLX      ? 0
                                      : listed & FH_INEXACT ? FH_CPLX
                                                            : FH_INEXACT);
    fh_value first = NULL;
    *dtype = ACL_DT_UNDEFINED;
    for (int i = 0; i < inputs.size; i++)
        if (inputs.items[i] && !fh_is_scalar(inputs.items[i])) {
            first = first ? first : inputs.items[i];
            FH_TRY(fh_check_dtype(call, inputs.items[i], listed | (may_lift_bools ? FH_BOOL : 0)));
            FH_TRY(fh_promote_with(inputs.items[i], dtype));
        }
    for (int i = 0; i < inputs.size; i++)
        if (inputs.items[i] && fh_is_scalar(inputs.items[i])) {
            FH_TRY(fh_check_dtype(call, inputs.items[i], scalars));
            *dtype = with_scalar(*dtype, inputs.items[i]->view.dtype);
        }
    return *dtype == ACL_BOOL ? fh_check_listed(call, first) : 0;
}

int fh_check_convertible(const char *name, aclDataType from, const char *target, aclDataType to)
{
    static const char *const enough[] = {"", "an integer, floating or complex",
                                         "a floating or complex", "a complex"};
    if (category_of(from) <= category_of(to))
        return 0;
    return FH_REFUSE(
        "%s has dtype %s, which does not convert to %s, that of %s; it needs %s dtype there", name,
        fh_dtype_text(from).chars, fh_dtype_text(to).chars, target, enough[category_of(from)]);
}

int fh_check_alpha(const struct fh_call *call, fh_value alpha, aclDataType dtype)
{
    aclDataType given = alpha->view.dtype;
    FH_TRY(fh_check_dtype(call, alpha, FH_ALL));
    /* Callers that have no alpha pass an integer 1, whatever the dtype. */
    return dtype == ACL_BOOL && category_of(given) == INTEGER
               ? 0
               : fh_check_convertible(alpha->name, given, "the operands", dtype);
}

int fh_check_result(const struct fh_call *call, fh_value out, aclDataType result)
{
    FH_TRY(fh_check_dtype(call, out, call->info->results ? call->info->results : FH_ALL));
    return fh_check_convertible("the result", result, out->name, out->view.dtype);
}
