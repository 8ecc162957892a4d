/* The objects behind the descriptors, for the operators to read. */
#pragma once

#include "aclnn/acl_meta.h"
#include "base/pool.h"
#include "math/update.h"
#include "plan/view.h"

struct fh_tensor {
    /* Above FH_MAX_RANK, the view's dims and strides are not set. */
    struct fh_view view;
    aclFormat format;
    int64_t rank, storage_rank;
    /* The dims, the strides, then the storage dims. They are inline if they fit. */
    int64_t *numbers;
    int64_t inline_storage[3 * FH_MAX_RANK];
};

struct fh_scalar {
    aclDataType dtype;
    union fh_element value;
};

struct fh_array {
    uint64_t size;
    void *items;
    struct fh_pool *members; /* for a list: where its items are from */
};

FH_SHARED extern struct fh_pool fh_tensors, fh_scalars, fh_int_arrays, fh_float_arrays,
    fh_bool_arrays, fh_tensor_lists, fh_scalar_lists;

static inline int fh_refuse_descriptor(const struct fh_pool *pool, const void *handle,
                                       const char *name)
{
    int code = handle ? ACLNN_ERR_PARAM_INVALID : ACLNN_ERR_PARAM_NULLPTR;
    fh_report_handle(pool, handle, name, code);
    return code;
}

/* These fail with 161001 for NULL, and with 161002 for a handle that is not live. */
FH_SHARED int fh_find_descriptor(struct fh_pool *pool, const void *handle, const char *name,
                                 void **object);

static inline int fh_find_tensor(const aclTensor *handle, const char *name,
                                 struct fh_tensor **tensor)
{
    *tensor = fh_pool_find(&fh_tensors, handle);
    return *tensor ? 0 : fh_refuse_descriptor(&fh_tensors, handle, name);
}

static inline int fh_find_scalar(const aclScalar *handle, const char *name,
                                 struct fh_scalar **scalar)
{
    *scalar = fh_pool_find(&fh_scalars, handle);
    return *scalar ? 0 : fh_refuse_descriptor(&fh_scalars, handle, name);
}

/* For an output whose shape the data has decided. */
void fh_set_size(const aclTensor *handle, int axis, int64_t size);

/* A whole public call. Destroying NULL succeeds. */
int fh_destroy_descriptor(const char *call, struct fh_pool *pool, const void *handle,
                          const char *name);

/* A copy that its receiver frees with delete[], or NULL. */
int64_t *fh_copy_with_new(const int64_t *values, size_t count);
