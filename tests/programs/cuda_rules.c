/* Usage: cuda_rules RULE, on the simulated GPU with that rule. It leaves main with work queued. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_frac.h"

enum { BYTES = 256 };

static void *data, *pinned;
static aclrtStream stream;

static void expect(bool holds)
{
    if (!holds) {
        fprintf(stderr, "unexpected: %s\n", aclGetRecentErrMsg());
        _Exit(1);
    }
}

static void copy(void *status)
{
    *(int *)status = aclrtMemcpy(data, BYTES, pinned, BYTES, ACL_MEMCPY_HOST_TO_DEVICE);
}

static void *wait_without_a_context(void *unused)
{
    expect(aclrtSynchronizeStream(stream) == 0);
    return unused;
}

static void launch_kernel(void)
{
    int64_t count = BYTES / sizeof(float);
    uint64_t size;
    aclOpExecutor *executor;
    aclTensor *tensor =
        aclCreateTensor(&count, 1, ACL_FLOAT, NULL, 0, ACL_FORMAT_ND, &count, 1, data);
    expect(aclnnInplaceFracGetWorkspaceSize(tensor, &size, &executor) == 0);
    aclnnInplaceFrac(NULL, 0, executor, stream);
}

int main(int count, char **words)
{
    bool is_broken = strcmp(words[count - 1], "sticky") == 0;
    int copied = -1;
    pthread_t thread;
    /* Pinned memory belongs to the thread's device. */
    expect(aclInit(NULL) == 0 && aclrtSetDevice(1) == 0 && aclrtCreateStream(&stream) == 0);
    expect(aclrtMalloc(&data, BYTES, ACL_MEM_MALLOC_HUGE_FIRST) == 0 &&
           aclrtMallocHost(&pinned, BYTES) == 0);
    expect(aclrtMemset(data, BYTES, 0, BYTES) == 0 &&
           aclrtSubscribeReport(pthread_self(), stream) == 0);
    launch_kernel();
    /* The callback runs even after the context has failed, and may call CUDA. */
    expect(aclrtLaunchCallback(copy, &copied, ACL_CALLBACK_BLOCK, stream) == 0);
    expect(aclrtProcessReport(-1) == 0 && copied == (is_broken ? ACL_ERROR_RT_INTERNAL_ERROR : 0));
    if (is_broken)
        return 0;
    expect(pthread_create(&thread, NULL, wait_without_a_context, NULL) == 0 &&
           pthread_join(thread, NULL) == 0);
    expect(aclrtMemcpyAsync(data, BYTES, pinned, BYTES, ACL_MEMCPY_HOST_TO_DEVICE, stream) == 0);
    return 0;
}
