/* Values that are numbers on the host. */
#pragma once

#include "math/number.h"
#include "ops/core/call.h"

static inline bool fh_is_scalar(fh_value value)
{
    return value->source == FH_FROM_SCALAR;
}

fh_value fh_integer(struct fh_call *call, int64_t number);
fh_value fh_double(struct fh_call *call, double number);

struct fh_number fh_scalar_number(fh_value scalar);
bool fh_scalar_is(fh_value scalar, double number);
struct fh_text fh_scalar_text(fh_value scalar);

/* Both dtypes are in FH_ALL. */
union fh_element fh_convert_scalar(fh_value scalar, aclDataType dtype);
fh_value fh_scalar_as(struct fh_call *call, fh_value scalar, aclDataType dtype);

/* The same for a fill, telling the checker if more than rounding changes the value. */
union fh_element fh_convert_fill_value(fh_value scalar, aclDataType dtype);
fh_value fh_fill_value_as(struct fh_call *call, fh_value scalar, aclDataType dtype);

/* Constant folding: a sum, difference or product of two scalars in FLOAT or DOUBLE, as a scalar
 * with the bits that a step would give. NULL for anything else. */
fh_value fh_fold_scalars(struct fh_call *call, enum fh_formula formula, aclDataType dtype,
                         struct fh_list inputs);
