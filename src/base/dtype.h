/* Sizes, names and sets of element types. */
#pragma once

#include "acl/acl_base.h"
#include "base/text.h"

/* The widest element: a complex of two doubles. */
enum { FH_MAX_WIDTH = 16 };

typedef uint64_t fh_dtype_set;

#define FH_DTYPE(dtype) (UINT64_C(1) << (dtype))
#define FH_FLOATS (FH_DTYPE(ACL_FLOAT) | FH_DTYPE(ACL_FLOAT16) | FH_DTYPE(ACL_BF16))
#define FH_INTEGERS                                                                                \
    (FH_DTYPE(ACL_INT8) | FH_DTYPE(ACL_UINT8) | FH_DTYPE(ACL_INT16) | FH_DTYPE(ACL_INT32) |        \
     FH_DTYPE(ACL_INT64))
#define FH_COMPLEX (FH_DTYPE(ACL_COMPLEX64) | FH_DTYPE(ACL_COMPLEX128))
#define FH_REAL (FH_FLOATS | FH_DTYPE(ACL_DOUBLE) | FH_INTEGERS | FH_DTYPE(ACL_BOOL))
#define FH_FULL (FH_REAL | FH_COMPLEX)

static inline bool fh_dtype_in(aclDataType dtype, fh_dtype_set set)
{
    return (unsigned)dtype < 64 && (set & FH_DTYPE(dtype));
}

/* Bytes per element, or 0. Both take any value, in the enum or not. */
FH_SHARED int fh_dtype_width(aclDataType dtype);
FH_SHARED struct fh_text fh_dtype_text(aclDataType dtype);

FH_SHARED struct fh_text fh_dtype_set_text(fh_dtype_set set);
