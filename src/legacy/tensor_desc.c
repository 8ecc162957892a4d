#include <stdlib.h>
#include <string.h>

#include "base/dtype.h"
#include "legacy/handles.h"

static void finish_desc(void *object)
{
    free(((struct fh_tensor_desc *)object)->name);
}

struct fh_pool fh_tensor_descs =
    FH_POOL(FH_KIND_TENSOR_DESC, "aclTensorDesc", struct fh_tensor_desc, finish_desc);

#define ENTER(handle)                                                                              \
    ((struct fh_tensor_desc *)fh_enter_with(__func__, &fh_tensor_descs, handle, "desc"))

static int read_shape(int rank, const int64_t *dims, struct fh_desc_shape *shape)
{
    if (rank < 0 || rank > FH_MOST_DESC_RANK)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM, "numDims is %d; it must be 0 to %d", rank,
                       FH_MOST_DESC_RANK);
    if (rank > 0)
        FH_TRY(fh_require(dims, "dims"));
    for (int axis = 0; axis < rank; axis++)
        if (dims[axis] < 0)
            return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                           "dims[%d] is %" PRId64
                           "; Foothill has no dynamic shapes, so it must not "
                           "be negative",
                           axis, dims[axis]);
    *shape = (struct fh_desc_shape){.rank = rank};
    for (int axis = 0; axis < rank; axis++)
        shape->dims[axis] = dims[axis];
    return 0;
}

aclTensorDesc *aclCreateTensorDesc(aclDataType dataType, int numDims, const int64_t *dims,
                                   aclFormat format)
{
    struct fh_desc_shape shape;
    if (fh_enter(__func__) != 0 || read_shape(numDims, dims, &shape) != 0)
        return NULL;
    struct fh_tensor_desc *desc = fh_pool_create(&fh_tensor_descs);
    if (!desc)
        return NULL;
    *desc = (struct fh_tensor_desc){dataType, format, format, shape, shape, false, NULL};
    return fh_publish(desc);
}

void aclDestroyTensorDesc(const aclTensorDesc *desc)
{
    fh_destroy_handle(__func__, &fh_tensor_descs, desc, "desc");
}

aclError aclSetTensorFormat(aclTensorDesc *desc, aclFormat format)
{
    struct fh_tensor_desc *found = ENTER(desc);
    if (!found)
        return ACL_ERROR_INVALID_PARAM;
    found->storage_format = format;
    return 0;
}

aclError aclSetTensorShape(aclTensorDesc *desc, int numDims, const int64_t *dims)
{
    struct fh_tensor_desc *found = ENTER(desc);
    return found ? read_shape(numDims, dims, &found->storage_shape) : ACL_ERROR_INVALID_PARAM;
}

aclError aclSetTensorPlaceMent(aclTensorDesc *desc, aclMemType memType)
{
    struct fh_tensor_desc *found = ENTER(desc);
    if (!found)
        return ACL_ERROR_INVALID_PARAM;
    if ((unsigned)memType > ACL_MEMTYPE_HOST_COMPILE_INDEPENDENT)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM, "memType is %d; it must be 0 to 2", (int)memType);
    found->is_on_host = memType != ACL_MEMTYPE_DEVICE;
    return 0;
}

void aclSetTensorDescName(aclTensorDesc *desc, const char *name)
{
    struct fh_tensor_desc *found = ENTER(desc);
    if (!found || fh_require(name, "name") != 0)
        return;
    char *copy = strdup(name);
    free(found->name);
    found->name = copy;
}

const char *aclGetTensorDescName(aclTensorDesc *desc)
{
    const struct fh_tensor_desc *found = ENTER(desc);
    return found && found->name ? found->name : "";
}

aclDataType aclGetTensorDescType(const aclTensorDesc *desc)
{
    const struct fh_tensor_desc *found = ENTER(desc);
    return found ? found->dtype : ACL_DT_UNDEFINED;
}

aclFormat aclGetTensorDescFormat(const aclTensorDesc *desc)
{
    const struct fh_tensor_desc *found = ENTER(desc);
    return found ? found->format : ACL_FORMAT_UNDEFINED;
}

size_t aclGetTensorDescNumDims(const aclTensorDesc *desc)
{
    const struct fh_tensor_desc *found = ENTER(desc);
    return found ? (size_t)found->shape.rank : 0;
}

aclError aclGetTensorDescDimV2(const aclTensorDesc *desc, size_t index, int64_t *dimSize)
{
    const struct fh_tensor_desc *found = ENTER(desc);
    if (!found)
        return ACL_ERROR_INVALID_PARAM;
    FH_TRY(fh_require(dimSize, "dimSize"));
    if (index >= (size_t)found->shape.rank)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM, "index is %zu; it must be below the rank, %d",
                       index, found->shape.rank);
    *dimSize = found->shape.dims[index];
    return 0;
}

/* 0 if it does not fit. */
static size_t times_count(size_t each, const struct fh_desc_shape *shape)
{
    for (int axis = 0; axis < shape->rank; axis++)
        if (__builtin_mul_overflow(each, shape->dims[axis], &each))
            return 0;
    return each;
}

size_t aclGetTensorDescElementCount(const aclTensorDesc *desc)
{
    const struct fh_tensor_desc *found = ENTER(desc);
    return found ? times_count(1, &found->shape) : 0;
}

size_t aclGetTensorDescSize(const aclTensorDesc *desc)
{
    const struct fh_tensor_desc *found = ENTER(desc);
    return found ? times_count((size_t)fh_dtype_width(found->dtype), &found->storage_shape) : 0;
}
