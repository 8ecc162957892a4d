#include "base/dtype.h"

static const struct {
    const char *name;
    int width;
} dtypes[] = {
    [ACL_FLOAT] = {"ACL_FLOAT", 4},
    [ACL_FLOAT16] = {"ACL_FLOAT16", 2},
    [ACL_INT8] = {"ACL_INT8", 1},
    [ACL_INT32] = {"ACL_INT32", 4},
    [ACL_UINT8] = {"ACL_UINT8", 1},
    [ACL_INT16] = {"ACL_INT16", 2},
    [ACL_UINT16] = {"ACL_UINT16", 2},
    [ACL_UINT32] = {"ACL_UINT32", 4},
    [ACL_INT64] = {"ACL_INT64", 8},
    [ACL_UINT64] = {"ACL_UINT64", 8},
    [ACL_DOUBLE] = {"ACL_DOUBLE", 8},
    [ACL_BOOL] = {"ACL_BOOL", 1},
    [ACL_STRING] = {"ACL_STRING", 0},
    [ACL_COMPLEX64] = {"ACL_COMPLEX64", 8},
    [ACL_COMPLEX128] = {"ACL_COMPLEX128", 16},
    [ACL_BF16] = {"ACL_BF16", 2},
    [ACL_INT4] = {"ACL_INT4", 0},
    [ACL_UINT1] = {"ACL_UINT1", 0},
    [ACL_COMPLEX32] = {"ACL_COMPLEX32", 4},
    [ACL_HIFLOAT8] = {"ACL_HIFLOAT8", 1},
    [ACL_FLOAT8_E5M2] = {"ACL_FLOAT8_E5M2", 1},
    [ACL_FLOAT8_E4M3FN] = {"ACL_FLOAT8_E4M3FN", 1},
    [ACL_FLOAT8_E8M0] = {"ACL_FLOAT8_E8M0", 1},
    [ACL_FLOAT6_E3M2] = {"ACL_FLOAT6_E3M2", 0},
    [ACL_FLOAT6_E2M3] = {"ACL_FLOAT6_E2M3", 0},
    [ACL_FLOAT4_E2M1] = {"ACL_FLOAT4_E2M1", 0},
    [ACL_FLOAT4_E1M2] = {"ACL_FLOAT4_E1M2", 0},
};

int fh_dtype_width(aclDataType dtype)
{
    return (unsigned)dtype < FH_COUNT_OF(dtypes) ? dtypes[dtype].width : 0;
}

struct fh_text fh_dtype_text(aclDataType dtype)
{
    struct fh_text text = {""};
    if ((unsigned)dtype < FH_COUNT_OF(dtypes) && dtypes[dtype].name)
        fh_append(&text, "%s", dtypes[dtype].name);
    else if (dtype == ACL_DT_UNDEFINED)
        fh_append(&text, "ACL_DT_UNDEFINED");
    else
        fh_append(&text, "%d (no aclDataType)", (int)dtype);
    return text;
}

struct fh_text fh_dtype_set_text(fh_dtype_set set)
{
    struct fh_text text = {""};
    for (unsigned dtype = 0; dtype < FH_COUNT_OF(dtypes); dtype++)
        if (set & FH_DTYPE(dtype))
            fh_append_item(&text, dtypes[dtype].name);
    return text;
}
