/* The calls that the torch-npu wheel makes for one small operator, and nothing of its own: the
 * part of such a call's time that is Foothill's. It prints seconds for each operator. */
#include <time.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_fill_scalar.h"
#include "aclnnop/aclnn_frac.h"
#include "aclnnop/aclnn_put.h"

enum { CALLS = 200000, ELEMENTS = 4 };
enum operation { FILL, FRAC, PUT };

static void *target, *indices, *source;
static aclrtStream stream;

static aclTensor *describe(void *data, aclDataType dtype)
{
    const int64_t size = ELEMENTS, stride = 1;
    return aclCreateTensor(&size, 1, dtype, &stride, 0, ACL_FORMAT_ND, &size, 1, data);
}

static bool call(enum operation operation)
{
    uint64_t bytes;
    aclOpExecutor *executor;
    int64_t level;
    double one = 1;
    aclTensor *self = describe(target, ACL_FLOAT);
    bool fails = aclrtGetSysParamOpt(ACL_OPT_DETERMINISTIC, &level) ||
                 aclrtCtxSetSysParamOpt(ACL_OPT_DETERMINISTIC, level) ||
                 aclrtSetSysParamOpt(ACL_OPT_DETERMINISTIC, level);
    if (operation == FILL) {
        aclScalar *value = aclCreateScalar(&one, ACL_DOUBLE);
        fails = fails || aclnnInplaceFillScalarGetWorkspaceSize(self, value, &bytes, &executor) ||
                aclnnInplaceFillScalar(NULL, bytes, executor, stream) || aclDestroyScalar(value);
    } else if (operation == FRAC) {
        fails = fails || aclnnInplaceFracGetWorkspaceSize(self, &bytes, &executor) ||
                aclnnInplaceFrac(NULL, bytes, executor, stream);
    } else {
        aclTensor *index = describe(indices, ACL_INT64), *values = describe(source, ACL_FLOAT);
        fails = fails ||
                aclnnInplacePutGetWorkspaceSize(self, index, values, false, &bytes, &executor) ||
                aclnnInplacePut(NULL, bytes, executor, stream) || aclDestroyTensor(index) ||
                aclDestroyTensor(values);
    }
    return !fails && aclDestroyTensor(self) == 0;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool make_zeros(void **data)
{
    const size_t bytes = ELEMENTS * sizeof(int64_t);
    return !aclrtMalloc(data, bytes, ACL_MEM_MALLOC_HUGE_FIRST) &&
           !aclrtMemset(*data, bytes, 0, bytes);
}

int main(void)
{
    bool works = !aclInit(NULL) && !aclrtSetDevice(0) && !aclrtCreateStream(&stream) &&
                 make_zeros(&target) && make_zeros(&indices) && make_zeros(&source);
    for (enum operation operation = FILL; works && operation <= PUT; operation++) {
        double start = now();
        for (int i = 0; works && i < CALLS; i++)
            works = call(operation);
        printf("%g\n", (now() - start) / CALLS);
    }
    if (!works)
        fprintf(stderr, "%s\n", aclGetRecentErrMsg());
    return !works;
}
