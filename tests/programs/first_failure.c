/* Fills one float, and prints the message of the first call that fails. */
#include "acl/acl.h"
#include "aclnnop/aclnn_fill_scalar.h"

int main(void)
{
    void *data = NULL;
    float one = 1;
    uint64_t size;
    aclOpExecutor *executor;
    bool failed =
        aclInit(NULL) || aclrtSetDevice(0) || aclrtMalloc(&data, 4, ACL_MEM_MALLOC_HUGE_FIRST) ||
        aclnnInplaceFillScalarGetWorkspaceSize(
            aclCreateTensor(NULL, 0, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, NULL, 0, data),
            aclCreateScalar(&one, ACL_FLOAT), &size, &executor) ||
        aclnnInplaceFillScalar(NULL, size, executor, NULL) || aclrtSynchronizeStream(NULL);
    puts(failed ? aclGetRecentErrMsg() : "nothing failed");
    return 0;
}
