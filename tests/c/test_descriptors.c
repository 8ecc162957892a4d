#include "support.h"

/* C++'s operator delete[]. */
void delete_array(void *array) __asm__("_ZdaPv");

static void expect_numbers(aclnnStatus (*get)(const aclTensor *, int64_t **, uint64_t *),
                           const aclTensor *tensor, const int64_t *expected, uint64_t count)
{
    int64_t *numbers;
    uint64_t length;
    OK(get(tensor, &numbers, &length));
    assert_int_equal(length, count);
    assert_memory_equal(numbers, expected, count * sizeof *numbers);
    delete_array(numbers);
    assert_int_equal(get(tensor, NULL, &length), 161001);
    assert_int_equal(get(tensor, &numbers, NULL), 161001);
    assert_int_equal(get(NULL, &numbers, &length), 161001);
}

static void a_tensor_keeps_copies(void **state)
{
    int64_t dims[] = {2, 3, 4}, storage = 99, offset;
    aclFormat format;
    aclDataType dtype;
    void *address;
    aclTensor *tensor =
        aclCreateTensor(dims, 3, ACL_INT16, NULL, 5, ACL_FORMAT_NCL, &storage, 1, dims);
    dims[0] = storage = 0;
    expect_numbers(aclGetViewShape, tensor, (int64_t[]){2, 3, 4}, 3);
    expect_numbers(aclGetViewStrides, tensor, (int64_t[]){12, 4, 1}, 3);
    expect_numbers(aclGetStorageShape, tensor, (int64_t[]){99}, 1);
    OK(aclGetViewOffset(tensor, &offset) || aclGetFormat(tensor, &format));
    OK(aclGetDataType(tensor, &dtype) || aclGetRawTensorAddr(tensor, &address));
    assert_true(offset == 5 && format == 47 && dtype == 6 && address == dims);
    OK(aclSetRawTensorAddr(tensor, &storage) || aclGetRawTensorAddr(tensor, &address));
    assert_ptr_equal(address, &storage);
    OK(aclDestroyTensor(tensor) || aclDestroyTensor(NULL));
    REFUSED(aclDestroyTensor(tensor), 161002, "was destroyed");
}

static void a_tensor_can_be_redefined(void **state)
{
    const int64_t ones[12] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, negative = -1;
    aclTensor *tensor = aclCreateTensor(NULL, 0, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, NULL, 0, NULL);
    expect_numbers(aclGetViewShape, tensor, ones, 0);
    OK(aclInitTensor(tensor, ones, 12, ACL_INT8, ones, 0, ACL_FORMAT_ND, ones, 12, NULL));
    REFUSED(aclInitTensor(tensor, &negative, 1, ACL_INT8, NULL, 0, ACL_FORMAT_ND, NULL, 0, NULL),
            161002, "viewDims[0] is -1");
    REFUSED(aclInitTensor(tensor, NULL, 1, ACL_INT8, NULL, 0, ACL_FORMAT_ND, NULL, 0, NULL), 161001,
            "viewDims");
    REFUSED(
        aclInitTensor(tensor, ones, UINT64_MAX, ACL_INT8, NULL, 0, ACL_FORMAT_ND, NULL, 0, NULL),
        161002, "limit");
    expect_numbers(aclGetViewShape, tensor, ones, 12);
    OK(aclInitTensor(tensor, ones, 2, ACL_INT8, ones, 0, ACL_FORMAT_ND, ones, 2, NULL));
    expect_numbers(aclGetViewStrides, tensor, ones, 2);
    OK(aclDestroyTensor(tensor));
}

static void a_destroyed_handle_stays_dead_when_its_slot_is_reused(void **state)
{
    aclDataType dtype;
    aclTensor *old = new_vector(NULL, ACL_FLOAT, 1);
    OK(aclDestroyTensor(old));
    aclTensor *fresh[1000];
    for (int i = 0; i < 1000; i++)
        fresh[i] = new_vector(NULL, ACL_INT8, i);
    REFUSED(aclGetDataType(old, &dtype), 161002, "was destroyed");
    for (int64_t i = 0; i < 1000; i++) {
        expect_numbers(aclGetViewShape, fresh[i], &i, 1);
        OK(aclDestroyTensor(fresh[i]));
    }
}

static void arrays_know_their_sizes(void **state)
{
    uint64_t sizes[3];
    aclIntArray *ints = aclCreateIntArray((int64_t[]){1, 2, 3}, 3);
    aclFloatArray *floats = aclCreateFloatArray((float[]){1, 2}, 2);
    aclBoolArray *bools = aclCreateBoolArray(NULL, 0);
    OK(aclGetIntArraySize(ints, sizes) || aclGetFloatArraySize(floats, sizes + 1) ||
       aclGetBoolArraySize(bools, sizes + 2));
    assert_memory_equal(sizes, ((uint64_t[]){3, 2, 0}), sizeof sizes);
    REFUSED(aclGetIntArraySize((aclIntArray *)floats, sizes), 161002, "is no aclIntArray");
    OK(aclDestroyIntArray(ints) || aclDestroyFloatArray(floats) || aclDestroyBoolArray(bools));
    assert_true(!aclCreateIntArray(NULL, 1) && message_has("value is NULL"));
    assert_true(!aclCreateScalar(NULL, ACL_FLOAT) && message_has("value is NULL"));
    assert_true(!aclCreateScalar(sizes, ACL_STRING) && message_has("ACL_STRING"));
}

static void a_list_destroys_its_members(void **state)
{
    uint64_t size = 0;
    const aclTensor *tensor = new_vector(NULL, ACL_FLOAT, 1);
    const aclScalar *scalar = aclCreateScalar(&size, ACL_INT64);
    aclTensorList *tensors = aclCreateTensorList((const aclTensor *[]){tensor, NULL, tensor}, 3);
    aclScalarList *scalars = aclCreateScalarList(&scalar, 1);
    OK(aclGetTensorListSize(tensors, &size));
    assert_int_equal(size, 3);
    OK(aclGetScalarListSize(scalars, &size));
    assert_int_equal(size, 1);
    OK(aclDestroyTensorList(tensors) || aclDestroyScalarList(scalars));
    REFUSED(aclDestroyTensor(tensor), 161002, "was destroyed");
    REFUSED(aclDestroyScalar(scalar), 161002, "was destroyed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tensor_keeps_copies),
        cmocka_unit_test(a_tensor_can_be_redefined),
        cmocka_unit_test(a_destroyed_handle_stays_dead_when_its_slot_is_reused),
        cmocka_unit_test(arrays_know_their_sizes),
        cmocka_unit_test(a_list_destroys_its_members),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
