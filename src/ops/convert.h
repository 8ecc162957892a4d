/* Scalars, as the first phase works with them. */
#pragma once

#include "meta/descriptors.h"
#include "plan/number.h"

/* Both dtypes are in FH_ALL. */
union fh_element fh_convert_scalar(const struct fh_scalar *scalar, aclDataType dtype);

/* The same for a fill, telling the checker if more than rounding changes the value. */
union fh_element fh_convert_fill_value(const char *name, const struct fh_scalar *scalar,
                                       aclDataType dtype);

struct fh_number fh_scalar_number(const struct fh_scalar *scalar);
struct fh_scalar fh_integer_scalar(int64_t value);
struct fh_scalar fh_double_scalar(double value);
struct fh_text fh_number_text(struct fh_number number);
