/* The objects behind the handles of the single-operator API. */
#pragma once

#include "base/error.h"
#include "base/pool.h"
#include "ops/single/request.h"

struct fh_attributes {
    struct fh_attribute *first;
};

extern struct fh_pool fh_tensor_descs, fh_data_buffers, fh_attribute_sets;

/* NULL, with a message, for a handle that is not live. */
static inline void *fh_find_handle(struct fh_pool *pool, const void *handle, const char *name)
{
    void *object = fh_pool_find(pool, handle);
    if (!object)
        fh_report_handle(pool, handle, name, ACL_ERROR_INVALID_PARAM);
    return object;
}

/* The start of a public call on one object. */
static inline void *fh_enter_with(const char *call, struct fh_pool *pool, const void *handle,
                                  const char *name)
{
    return fh_enter(call) == 0 ? fh_find_handle(pool, handle, name) : NULL;
}

/* A whole public call. Destroying NULL succeeds. */
static inline aclError fh_destroy_handle(const char *call, struct fh_pool *pool, const void *handle,
                                         const char *name)
{
    void *object = handle ? fh_enter_with(call, pool, handle, name) : NULL;
    if (object)
        fh_retire(object);
    return handle && !object ? ACL_ERROR_INVALID_PARAM : 0;
}
