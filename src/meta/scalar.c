#include "base/error.h"
#include "meta/descriptors.h"

struct fh_pool fh_scalars = FH_POOL(FH_KIND_SCALAR, "aclScalar", struct fh_scalar, NULL);

aclScalar *aclCreateScalar(void *value, aclDataType dataType)
{
    if (fh_enter(__func__) || fh_aclnn_require(value, "value"))
        return NULL;
    int width = fh_dtype_width(dataType);
    if (width == 0) {
        fh_report(ACLNN_ERR_PARAM_INVALID, "dataType is %s; it must have a size in whole bytes",
                  fh_dtype_text(dataType).chars);
        return NULL;
    }
    struct fh_scalar *scalar = fh_pool_create(&fh_scalars);
    if (!scalar)
        return NULL;
    *scalar = (struct fh_scalar){dataType, {.x64 = {0, 0}}};
    memcpy(&scalar->value, value, (size_t)width);
    return fh_publish(scalar);
}

aclnnStatus aclDestroyScalar(const aclScalar *scalar)
{
    return fh_destroy_descriptor(__func__, &fh_scalars, scalar, "scalar");
}
