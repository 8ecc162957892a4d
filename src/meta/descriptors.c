#include "meta/descriptors.h"

#include "base/error.h"

int fh_find_descriptor(struct fh_pool *pool, const void *handle, const char *name, void **object)
{
    *object = fh_pool_find(pool, handle);
    if (*object)
        return 0;
    int code = handle ? ACLNN_ERR_PARAM_INVALID : ACLNN_ERR_PARAM_NULLPTR;
    fh_report_handle(pool, handle, name, code);
    return code;
}

int fh_destroy_descriptor(const char *call, struct fh_pool *pool, const void *handle,
                          const char *name)
{
    void *object;
    FH_TRY(fh_enter(call));
    if (!handle)
        return 0;
    FH_TRY(fh_find_descriptor(pool, handle, name, &object));
    fh_retire(object);
    return 0;
}
