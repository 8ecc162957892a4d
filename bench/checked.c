/* What bench/checker.py runs with the checker off and on. Prints a name and a figure on each line.
 */
#include <sys/resource.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_frac.h"
#include "base/deadline.h"

static void require(int status)
{
    if (status == 0)
        return;
    fprintf(stderr, "%s\n", aclGetRecentErrMsg());
    exit(EXIT_FAILURE);
}

static void launch(float *memory, int64_t offset, int64_t count, int64_t stride)
{
    uint64_t size;
    aclOpExecutor *executor;
    aclTensor *tensor =
        aclCreateTensor(&count, 1, ACL_FLOAT, &stride, offset, ACL_FORMAT_ND, NULL, 0, memory);
    require(aclnnInplaceFracGetWorkspaceSize(tensor, &size, &executor));
    require(aclnnInplaceFrac(NULL, 0, executor, NULL));
    require(aclDestroyTensor(tensor));
}

static void time_calls(const char *name, float *memory, int64_t count, int64_t stride, int calls)
{
    int64_t start = fh_now();
    for (int i = 0; i < calls; i++) {
        launch(memory, 0, count, stride);
        require(aclrtSynchronizeStream(NULL));
    }
    printf("%s %g\n", name, (double)(fh_now() - start) / FH_SECOND / calls);
}

static double peak_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss * 1024;
}

/* Cycles through more allocations than a thread caches, so that each call has to search. */
static void time_among(const char *name, int allocations)
{
    enum { USED = 64, CALLS = 20000 };
    float **all = calloc((size_t)allocations, sizeof *all);
    require(!all);
    for (int i = 0; i < allocations; i++)
        require(aclrtMalloc((void **)&all[i], 16, ACL_MEM_MALLOC_HUGE_FIRST) ||
                aclrtMemset(all[i], 16, 0, 16));
    int64_t start = fh_now();
    for (int i = 0; i < CALLS; i++) {
        launch(all[i % USED * (allocations / USED)], 0, 4, 1);
        require(aclrtSynchronizeStream(NULL));
    }
    printf("%s %g\n", name, (double)(fh_now() - start) / FH_SECOND / CALLS);
    for (int i = 0; i < allocations; i++)
        require(aclrtFree(all[i]));
    free(all);
}

int main(int count, char **words)
{
    enum { ELEMENTS = 1 << 22, LAUNCHES = 1000000 };
    float *memory;
    size_t bytes = ELEMENTS * sizeof *memory;
    require(aclInit(NULL) || aclrtSetDevice(0));
    /* Part of the allocation stays unwritten, which keeps the checker off its fast path. */
    require(aclrtMalloc((void **)&memory, 2 * bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    require(aclrtMemset(memory, bytes, 0, bytes));
    if (strcmp(words[count - 1], "memory") == 0) {
        for (int i = 1; i <= LAUNCHES; i++) {
            launch(memory, 4 * (int64_t)(i - 1), 3, 1);
            if (i == LAUNCHES / 10 || i == LAUNCHES)
                printf("%s %g\n", i == LAUNCHES ? "late" : "early", peak_bytes());
        }
    } else {
        time_calls("small", memory, 4, 1, 20000);
        time_among("few", 100);
        time_among("many", 100000);
        time_calls("large", memory, ELEMENTS, 1, 200);
        time_calls("stepped", memory, ELEMENTS / 2, 2, 100);
    }
    require(aclrtFreeWithDevSync(memory) || aclFinalize());
    return 0;
}
