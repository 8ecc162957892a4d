/* Arrays of numbers, and lists of descriptors: all are a copy of some items. */
#include <stdlib.h>

#include "base/error.h"
#include "check/check.h"
#include "meta/descriptors.h"

static void finish_array(void *object)
{
    struct fh_array *array = object;
    for (uint64_t i = 0; fh_is_checking && array->members && i < array->size; i++) {
        const void *handle = ((void **)array->items)[i];
        if (handle && !fh_pool_find(array->members, handle)) {
            struct fh_text text = {""};
            fh_append(&text, "Member %" PRIu64 " of the list (%p) was destroyed already.", i,
                      handle);
            fh_check_mistake(FH_DESTROYED_HANDLE, handle, text.chars);
        }
    }
    /* A member may stand twice, or have been destroyed on its own. */
    for (uint64_t i = 0; array->members && i < array->size; i++) {
        void *member = fh_pool_find(array->members, ((void **)array->items)[i]);
        if (member)
            fh_retire(member);
    }
    free(array->items);
}

struct fh_pool fh_int_arrays =
    FH_POOL(FH_KIND_INT_ARRAY, "aclIntArray", struct fh_array, finish_array);
struct fh_pool fh_float_arrays =
    FH_POOL(FH_KIND_FLOAT_ARRAY, "aclFloatArray", struct fh_array, finish_array);
struct fh_pool fh_bool_arrays =
    FH_POOL(FH_KIND_BOOL_ARRAY, "aclBoolArray", struct fh_array, finish_array);
struct fh_pool fh_tensor_lists =
    FH_POOL(FH_KIND_TENSOR_LIST, "aclTensorList", struct fh_array, finish_array);
struct fh_pool fh_scalar_lists =
    FH_POOL(FH_KIND_SCALAR_LIST, "aclScalarList", struct fh_array, finish_array);

static void *create(const char *call, struct fh_pool *pool, const void *items, uint64_t size,
                    size_t item_bytes, struct fh_pool *members)
{
    if (fh_enter(call) || (size > 0 && fh_aclnn_require(items, "value")))
        return NULL;
    void *copy = NULL;
    if (size > 0) {
        copy = reallocarray(NULL, size, item_bytes);
        if (!copy) {
            fh_report(ACL_ERROR_RT_MEMORY_ALLOCATION,
                      "size is %" PRIu64 ", and there is no host memory for so many", size);
            return NULL;
        }
        memcpy(copy, items, size * item_bytes);
    }
    struct fh_array *array = fh_pool_create(pool);
    if (!array) {
        free(copy);
        return NULL;
    }
    *array = (struct fh_array){size, copy, members};
    return fh_publish(array);
}

static int get_size(const char *call, struct fh_pool *pool, const void *handle, const char *name,
                    uint64_t *size)
{
    void *array;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_find_descriptor(pool, handle, name, &array));
    FH_TRY(fh_aclnn_require(size, "size"));
    *size = ((struct fh_array *)array)->size;
    return 0;
}

aclIntArray *aclCreateIntArray(const int64_t *value, uint64_t size)
{
    return create(__func__, &fh_int_arrays, value, size, sizeof *value, NULL);
}

aclnnStatus aclGetIntArraySize(const aclIntArray *array, uint64_t *size)
{
    return get_size(__func__, &fh_int_arrays, array, "array", size);
}

aclnnStatus aclDestroyIntArray(const aclIntArray *array)
{
    return fh_destroy_descriptor(__func__, &fh_int_arrays, array, "array");
}

aclFloatArray *aclCreateFloatArray(const float *value, uint64_t size)
{
    return create(__func__, &fh_float_arrays, value, size, sizeof *value, NULL);
}

aclnnStatus aclGetFloatArraySize(const aclFloatArray *array, uint64_t *size)
{
    return get_size(__func__, &fh_float_arrays, array, "array", size);
}

aclnnStatus aclDestroyFloatArray(const aclFloatArray *array)
{
    return fh_destroy_descriptor(__func__, &fh_float_arrays, array, "array");
}

aclBoolArray *aclCreateBoolArray(const bool *value, uint64_t size)
{
    return create(__func__, &fh_bool_arrays, value, size, sizeof *value, NULL);
}

aclnnStatus aclGetBoolArraySize(const aclBoolArray *array, uint64_t *size)
{
    return get_size(__func__, &fh_bool_arrays, array, "array", size);
}

aclnnStatus aclDestroyBoolArray(const aclBoolArray *array)
{
    return fh_destroy_descriptor(__func__, &fh_bool_arrays, array, "array");
}

aclTensorList *aclCreateTensorList(const aclTensor *const *value, uint64_t size)
{
    return create(__func__, &fh_tensor_lists, value, size, sizeof(void *), &fh_tensors);
}

aclnnStatus aclGetTensorListSize(const aclTensorList *tensorList, uint64_t *size)
{
    return get_size(__func__, &fh_tensor_lists, tensorList, "tensorList", size);
}

aclnnStatus aclDestroyTensorList(const aclTensorList *array)
{
    return fh_destroy_descriptor(__func__, &fh_tensor_lists, array, "array");
}

aclScalarList *aclCreateScalarList(const aclScalar *const *value, uint64_t size)
{
    return create(__func__, &fh_scalar_lists, value, size, sizeof(void *), &fh_scalars);
}

aclnnStatus aclGetScalarListSize(const aclScalarList *scalarList, uint64_t *size)
{
    return get_size(__func__, &fh_scalar_lists, scalarList, "scalarList", size);
}

aclnnStatus aclDestroyScalarList(const aclScalarList *array)
{
    return fh_destroy_descriptor(__func__, &fh_scalar_lists, array, "array");
}
