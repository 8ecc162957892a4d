#include "meta/descriptors.h"

#include "base/error.h"

int fh_find_descriptor(struct fh_pool *pool, const void *handle, const char *name, void **object)
{
    *object = fh_pool_find(pool, handle);
    return *object ? 0 : fh_refuse_descriptor(pool, handle, name);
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
