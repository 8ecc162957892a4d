// The C++ habits of real clients: scoped enum names, repeated typedefs, overloads and delete[].
#include "acl/acl.h"
#include "aclnnop/aclnn_fill_scalar.h"

typedef struct aclTensor aclTensor;
typedef struct aclOpExecutor aclOpExecutor;

static void check(int status)
{
    if (status != ACL_SUCCESS) {
        fprintf(stderr, "%s\n", aclGetRecentErrMsg());
        exit(1);
    }
}

int main()
{
    aclrtStream stream = nullptr;
    void *data = nullptr;
    float values[6] = {};
    check(aclInit(nullptr));
    check(aclrtSetDevice(0));
    check(aclrtCreateStream(&stream, 0, ACL_STREAM_FAST_LAUNCH));
    check(aclrtMalloc(&data, sizeof values, aclrtMemMallocPolicy::ACL_MEM_MALLOC_HUGE_FIRST));
    check(aclrtMemset(data, sizeof values, 0, sizeof values));

    const int64_t dims[] = {2, 3};
    const int64_t strides[] = {0, 2};
    aclTensor *tensor = aclCreateTensor(dims, 2, aclDataType::ACL_FLOAT, strides, 0,
                                        aclFormat::ACL_FORMAT_ND, dims, 2, data);
    int64_t *shape = nullptr;
    uint64_t rank = 0;
    check(aclGetViewShape(tensor, &shape, &rank));
    printf("shape %ld %ld\n", shape[0], shape[rank - 1]);
    delete[] shape;

    double value = 1.5;
    uint64_t size = 0;
    aclOpExecutor *executor = nullptr;
    check(aclnnInplaceFillScalarGetWorkspaceSize(tensor, aclCreateScalar(&value, ACL_DOUBLE), &size,
                                                 &executor));
    check(aclnnInplaceFillScalar(nullptr, size, executor, stream));
    check(aclrtSynchronizeStream(stream, 60000));
    check(aclrtMemcpy(values, sizeof values, data, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST));
    for (int i = 0; i < 6; i++)
        printf("%g%c", values[i], i < 5 ? ' ' : '\n');
}
