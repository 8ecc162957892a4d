#include <stdlib.h>

#include "base/error.h"
#include "base/integers.h"
#include "check/check.h"
#include "meta/descriptors.h"

/* Far above what any operator takes; it only stops a garbage count from being read. */
enum { MOST_DESCRIBED_RANK = 1024 };

static void finish_tensor(void *object)
{
    struct fh_tensor *tensor = object;
    if (tensor->numbers != tensor->inline_storage)
        free(tensor->numbers);
}

struct fh_pool fh_tensors = FH_POOL(FH_KIND_TENSOR, "aclTensor", struct fh_tensor, finish_tensor);

struct description {
    const int64_t *dims;
    uint64_t rank;
    aclDataType dtype;
    const int64_t *strides;
    int64_t offset;
    aclFormat format;
    const int64_t *storage_dims;
    uint64_t storage_rank;
    void *data;
};

static int check_numbers(const int64_t *numbers, uint64_t count, const char *name)
{
    if (count > MOST_DESCRIBED_RANK)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID, "%s has %" PRIu64 " entries; the limit is %d", name,
                       count, MOST_DESCRIBED_RANK);
    if (count > 0)
        FH_TRY(fh_aclnn_require(numbers, name));
    for (uint64_t i = 0; i < count; i++)
        if (numbers[i] < 0)
            return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                           "%s[%" PRIu64 "] is %" PRId64 "; it must not be negative", name, i,
                           numbers[i]);
    return 0;
}

static int check_description(const struct description *given)
{
    FH_TRY(check_numbers(given->dims, given->rank, "viewDims"));
    if (given->strides)
        FH_TRY(check_numbers(given->strides, given->rank, "stride"));
    FH_TRY(check_numbers(given->storage_dims, given->storage_rank, "storageDims"));
    if (given->offset < 0)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID, "offset is %" PRId64 "; it must not be negative",
                       given->offset);
    return 0;
}

/* Fills in a tensor, which needs finish_tensor afterwards even if this fails. */
static int describe(struct fh_tensor *tensor, const struct description *given)
{
    tensor->numbers = tensor->inline_storage;
    FH_TRY(check_description(given));
    int64_t rank = tensor->rank = (int64_t)given->rank;
    tensor->storage_rank = (int64_t)given->storage_rank;
    tensor->format = given->format;
    size_t count = 2 * given->rank + given->storage_rank;
    if (count > FH_COUNT_OF(tensor->inline_storage))
        tensor->numbers = malloc(count * sizeof(int64_t));
    if (!tensor->numbers)
        return fh_out_of_memory("a tensor's shape");

    int64_t *dims = tensor->numbers;
    int64_t *strides = dims + rank;
    int64_t dense_stride = 1;
    for (int64_t axis = rank - 1; axis >= 0; axis--) {
        dims[axis] = given->dims[axis];
        strides[axis] = given->strides ? given->strides[axis] : dense_stride;
        if (__builtin_mul_overflow(dense_stride, fh_max(dims[axis], 1), &dense_stride))
            dense_stride = INT64_MAX;
    }
    for (int64_t axis = 0; axis < tensor->storage_rank; axis++)
        tensor->numbers[2 * rank + axis] = given->storage_dims[axis];

    struct fh_view *view = &tensor->view;
    int width = fh_dtype_width(given->dtype);
    int64_t elements, span_bytes;
    bool fits = fh_measure(dims, strides, rank, given->offset, width, &elements, &span_bytes);
    *view = (struct fh_view){given->data,
                             given->dtype,
                             width,
                             (int)rank,
                             given->offset,
                             elements,
                             .span_bytes = span_bytes};
    if (!fits)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                       "viewDims %s with stride %s and offset %" PRId64
                       " overflow: the size and the span in bytes must fit 63 bits",
                       fh_list_text(dims, rank).chars, fh_list_text(strides, rank).chars,
                       view->offset);
    for (int64_t axis = 0; rank <= FH_MAX_RANK && axis < rank; axis++) {
        view->dims[axis] = dims[axis];
        /* The stride of an axis that is never stepped along may be anything, and overflow as
         * bytes. */
        bool is_idle = strides[axis] > INT32_MAX && (dims[axis] == 1 || elements == 0);
        view->strides[axis] = is_idle ? 0 : strides[axis];
    }
    return 0;
}

aclTensor *aclCreateTensor(const int64_t *viewDims, uint64_t viewDimsNum, aclDataType dataType,
                           const int64_t *stride, int64_t offset, aclFormat format,
                           const int64_t *storageDims, uint64_t storageDimsNum, void *tensorData)
{
    struct fh_tensor *tensor = fh_enter(__func__) ? NULL : fh_pool_create(&fh_tensors);
    if (!tensor)
        return NULL;
    if (describe(tensor, &(struct description){viewDims, viewDimsNum, dataType, stride, offset,
                                               format, storageDims, storageDimsNum, tensorData}) ==
        0)
        return fh_publish(tensor);
    fh_release(tensor);
    return NULL;
}

aclnnStatus aclInitTensor(aclTensor *tensor, const int64_t *viewDims, uint64_t viewDimsNum,
                          aclDataType dataType, const int64_t *stride, int64_t offset,
                          aclFormat format, const int64_t *storageDims, uint64_t storageDimsNum,
                          void *tensorDataAddr)
{
    struct fh_tensor *found;
    struct fh_tensor fresh;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_find_tensor(tensor, "tensor", &found));
    int status = describe(&fresh, &(struct description){viewDims, viewDimsNum, dataType, stride,
                                                        offset, format, storageDims, storageDimsNum,
                                                        tensorDataAddr});
    finish_tensor(status == 0 ? found : &fresh);
    if (status == 0) {
        *found = fresh;
        if (fresh.numbers == fresh.inline_storage)
            found->numbers = found->inline_storage;
    }
    return status;
}

FH_OFF_PATH void fh_set_size(const aclTensor *handle, int axis, int64_t size)
{
    struct fh_tensor *tensor = fh_pool_find(&fh_tensors, handle);
    if (tensor && tensor->rank > axis && tensor->rank <= FH_MAX_RANK) {
        tensor->numbers[axis] = tensor->view.dims[axis] = size;
        fh_remeasure(&tensor->view);
        if (axis > 0) {
            fh_make_dense(&tensor->view);
            memcpy(tensor->numbers + tensor->rank, tensor->view.strides,
                   (size_t)tensor->rank * sizeof *tensor->numbers);
        }
    } else if (!tensor && fh_is_checking) {
        fh_check_mistake(FH_DESTROYED_HANDLE, handle,
                         "The descriptor that gets the result's shape was destroyed.");
    }
}

aclnnStatus aclDestroyTensor(const aclTensor *tensor)
{
    return fh_destroy_descriptor(__func__, &fh_tensors, tensor, "tensor");
}

static int enter_getter(const char *call, const aclTensor *handle, const void *answer,
                        const char *answer_name, struct fh_tensor **tensor)
{
    FH_TRY(fh_enter(call));
    FH_TRY(fh_find_tensor(handle, "tensor", tensor));
    return fh_aclnn_require(answer, answer_name);
}

static int hand_over(const int64_t *numbers, int64_t count, int64_t **array, uint64_t *length,
                     const char *length_name)
{
    FH_TRY(fh_aclnn_require(length, length_name));
    int64_t *copy = fh_copy_with_new(numbers, (size_t)count);
    if (!copy)
        return fh_out_of_memory("the array");
    *array = copy;
    *length = (uint64_t)count;
    return 0;
}

aclnnStatus aclGetViewShape(const aclTensor *tensor, int64_t **viewDims, uint64_t *viewDimsNum)
{
    struct fh_tensor *found;
    FH_TRY(enter_getter(__func__, tensor, viewDims, "viewDims", &found));
    return hand_over(found->numbers, found->rank, viewDims, viewDimsNum, "viewDimsNum");
}

aclnnStatus aclGetViewStrides(const aclTensor *tensor, int64_t **stridesValue, uint64_t *stridesNum)
{
    struct fh_tensor *found;
    FH_TRY(enter_getter(__func__, tensor, stridesValue, "stridesValue", &found));
    return hand_over(found->numbers + found->rank, found->rank, stridesValue, stridesNum,
                     "stridesNum");
}

aclnnStatus aclGetStorageShape(const aclTensor *tensor, int64_t **storageDims,
                               uint64_t *storageDimsNum)
{
    struct fh_tensor *found;
    FH_TRY(enter_getter(__func__, tensor, storageDims, "storageDims", &found));
    return hand_over(found->numbers + 2 * found->rank, found->storage_rank, storageDims,
                     storageDimsNum, "storageDimsNum");
}

aclnnStatus aclGetViewOffset(const aclTensor *tensor, int64_t *offset)
{
    struct fh_tensor *found;
    FH_TRY(enter_getter(__func__, tensor, offset, "offset", &found));
    *offset = found->view.offset;
    return 0;
}

aclnnStatus aclGetFormat(const aclTensor *tensor, aclFormat *format)
{
    struct fh_tensor *found;
    FH_TRY(enter_getter(__func__, tensor, format, "format", &found));
    *format = found->format;
    return 0;
}

aclnnStatus aclGetDataType(const aclTensor *tensor, aclDataType *dataType)
{
    struct fh_tensor *found;
    FH_TRY(enter_getter(__func__, tensor, dataType, "dataType", &found));
    *dataType = found->view.dtype;
    return 0;
}

aclnnStatus aclGetRawTensorAddr(const aclTensor *tensor, void **addr)
{
    struct fh_tensor *found;
    FH_TRY(enter_getter(__func__, tensor, addr, "addr", &found));
    *addr = found->view.storage;
    return 0;
}

aclnnStatus aclSetRawTensorAddr(aclTensor *tensor, void *addr)
{
    struct fh_tensor *found;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_find_tensor(tensor, "tensor", &found));
    found->view.storage = addr;
    return 0;
}
