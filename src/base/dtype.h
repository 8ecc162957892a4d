/* Sizes, names and sets of element types. */
#pragma once

#include "acl/acl_base.h"
#include "base/text.h"

/* The widest element: a complex of two doubles. */
enum { FH_MAX_WIDTH = 16 };

typedef uint64_t fh_dtype_set;

#define FH_DTYPE(dtype) (UINT64_C(1) << (dtype))
#define FH_F16 FH_DTYPE(ACL_FLOAT16)
#define FH_BF16 FH_DTYPE(ACL_BF16)
#define FH_F32 FH_DTYPE(ACL_FLOAT)
#define FH_F64 FH_DTYPE(ACL_DOUBLE)
#define FH_I8 FH_DTYPE(ACL_INT8)
#define FH_U8 FH_DTYPE(ACL_UINT8)
#define FH_I16 FH_DTYPE(ACL_INT16)
#define FH_U16 FH_DTYPE(ACL_UINT16)
#define FH_I32 FH_DTYPE(ACL_INT32)
#define FH_U32 FH_DTYPE(ACL_UINT32)
#define FH_I64 FH_DTYPE(ACL_INT64)
#define FH_U64 FH_DTYPE(ACL_UINT64)
#define FH_BOOL FH_DTYPE(ACL_BOOL)
#define FH_C64 FH_DTYPE(ACL_COMPLEX64)

#define FH_FLT (FH_F16 | FH_BF16 | FH_F32)
#define FH_INT (FH_I8 | FH_U8 | FH_I16 | FH_I32 | FH_I64)
#define FH_WIDE_UINT (FH_U16 | FH_U32 | FH_U64)
#define FH_FP8 (FH_DTYPE(ACL_HIFLOAT8) | FH_DTYPE(ACL_FLOAT8_E5M2) | FH_DTYPE(ACL_FLOAT8_E4M3FN))
#define FH_CPLX (FH_C64 | FH_DTYPE(ACL_COMPLEX128))
#define FH_INEXACT (FH_FLT | FH_F64 | FH_CPLX)
#define FH_REAL_OR_BOOL (FH_FLT | FH_F64 | FH_INT | FH_BOOL)
/* The twelve dtypes that PyTorch computes in. */
#define FH_COMMON (FH_REAL_OR_BOOL | FH_CPLX)
#define FH_ALL (FH_COMMON | FH_WIDE_UINT)

static inline bool fh_dtype_in(aclDataType dtype, fh_dtype_set set)
{
    return (unsigned)dtype < 64 && (set & FH_DTYPE(dtype));
}

/* Bytes per element, or 0. Both take any value, in the enum or not. */
FH_SHARED int fh_dtype_width(aclDataType dtype);
FH_SHARED struct fh_text fh_dtype_text(aclDataType dtype);

FH_SHARED struct fh_text fh_dtype_set_text(fh_dtype_set set);
