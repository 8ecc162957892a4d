/* Makes the calls that its arguments name, for the verdict of `foothill check`. */
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_expm1.h"
#include "aclnnop/aclnn_frac.h"
#include "aclnnop/aclnn_mm.h"
#include "aclnnop/aclnn_softplus_backward.h"

static void *memory[3];
static uint64_t bytes;
static aclOpExecutor *executor;

static aclTensor *matrix(aclDataType dtype, int slot)
{
    int64_t dims[] = {2, 2}, strides[] = {2, 1};
    return aclCreateTensor(dims, 2, dtype, strides, 0, ACL_FORMAT_ND, dims, 2, memory[slot]);
}

static void fill(float value)
{
    float values[8] = {value, value, value, value};
    aclrtMemcpy(memory[0], sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE);
}

static int frac(void)
{
    aclTensor *x = matrix(ACL_FLOAT, 0), *y = matrix(ACL_FLOAT, 1);
    int status = aclnnFracGetWorkspaceSize(x, y, &bytes, &executor); // frac
    return status ? status : aclnnFrac(memory[2], bytes, executor, NULL);
}

static int expm1_of_double(void)
{
    aclTensor *x = matrix(ACL_DOUBLE, 0), *y = matrix(ACL_DOUBLE, 1);
    int status = aclnnExpm1GetWorkspaceSize(x, y, &bytes, &executor); // double
    return status ? status : aclnnExpm1(memory[2], bytes, executor, NULL);
}

static int square(float value, int8_t math_type)
{
    aclTensor *x = matrix(ACL_FLOAT, 0), *y = matrix(ACL_FLOAT, 1);
    fill(value);
    int status = aclnnMmGetWorkspaceSize(x, x, y, math_type, &bytes, &executor); // square
    return status ? status : aclnnMm(memory[2], bytes, executor, NULL);
}

static int gap(void)
{
    aclTensor *x = matrix(ACL_FLOAT, 0), *whole = matrix(ACL_INT32, 0);
    aclScalar *one = aclCreateScalar(&(float){1}, ACL_FLOAT);
    return aclnnSoftplusBackwardGetWorkspaceSize(x, whole, one, one, x, &bytes, &executor);
}

static int run(const char *word)
{
    void *more;
    aclrtSynchronizeDevice();
    if (strcmp(word, "frac") == 0)
        return frac();
    if (strcmp(word, "double") == 0)
        return expm1_of_double();
    if (strcmp(word, "gap") == 0)
        return gap() == 0;
    if (strcmp(word, "memory") == 0)
        return aclrtMalloc(&more, 1 << 20, ACL_MEM_MALLOC_HUGE_FIRST) || aclrtFree(more);
    if (strcmp(word, "crash") == 0)
        abort();
    char *end;
    float value = strtof(word, &end);
    return square(value, (int8_t)(*end ? end[1] - '0' : 0)); /* such as 300:2 */
}

int main(int count, char **words)
{
    int status = aclInit(NULL) || aclrtSetDevice(0);
    for (int i = 0; i < 3 && status == 0; i++)
        status = aclrtMalloc(&memory[i], 4096, ACL_MEM_MALLOC_HUGE_FIRST);
    if (status == 0)
        fill(1);
    for (int i = 1; i < count && status == 0; i++)
        status = run(words[i]);
    aclrtSynchronizeDevice();
    return status ? 3 : 0;
}
