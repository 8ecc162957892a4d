#pragma once

#include "meta/descriptors.h"

/* A scalar's value in another dtype; both are in FH_FULL. No value is refused: integers wrap,
 * floats truncate and saturate into integers, and a complex number keeps its real part. */
union fh_value fh_convert_scalar(const struct fh_scalar *scalar, aclDataType dtype);

/* The same for a fill, telling the checker if more than rounding changes the value. */
union fh_value fh_convert_fill_value(const char *name, const struct fh_scalar *scalar,
                                     aclDataType dtype);
