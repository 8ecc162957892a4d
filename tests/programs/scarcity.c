/* Usage: scarcity allocations|memory|threads. Runs one job while something is scarce. A call may
 * fail with a message, and must then succeed when it is repeated. */
#define _GNU_SOURCE 1 // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_cat.h"
#include "aclnnop/aclnn_cumsum.h"
#include "aclnnop/aclnn_masked_select.h"
#include "aclnnop/aclnn_matmul.h"
#include "hccl/hccl.h"

enum { SIDE = 512, BYTES = SIDE * SIDE * sizeof(float), MEMBERS = 8, NOTHING_FAILED = 7 };

/* glibc's own, behind the names that this program takes over. */
// NOLINTBEGIN(bugprone-reserved-identifier)
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t),
    *__libc_memalign(size_t, size_t);
void __libc_free(void *);
// NOLINTEND(bugprone-reserved-identifier)

static atomic_long until_failure = -1, live;
static atomic_int threads_left = 1000;
static void *openmp;

/* OpenMP ends the process for want of memory, so the library makes sure of that beforehand. */
static bool must_fail(const void *caller)
{
    Dl_info place;
    if (until_failure <= 0 || !dladdr(caller, &place) || place.dli_fbase == openmp ||
        strstr(place.dli_fname, "/ld-"))
        return false;
    errno = ENOMEM;
    return --until_failure == 0;
}

static void *counted(void *memory)
{
    live += memory != NULL;
    return memory;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved
void *malloc(size_t bytes)
{
    return must_fail(__builtin_return_address(0)) ? NULL : counted(__libc_malloc(bytes));
}

void *calloc(size_t count, size_t bytes)
{
    return must_fail(__builtin_return_address(0)) ? NULL : counted(__libc_calloc(count, bytes));
}

void *realloc(void *old, size_t bytes)
{
    if (must_fail(__builtin_return_address(0)))
        return NULL;
    return old ? __libc_realloc(old, bytes) : counted(__libc_malloc(bytes));
}

void *aligned_alloc(size_t alignment, size_t bytes)
{
    return must_fail(__builtin_return_address(0)) ? NULL
                                                  : counted(__libc_memalign(alignment, bytes));
}

int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    *memory =
        must_fail(__builtin_return_address(0)) ? NULL : counted(__libc_memalign(alignment, bytes));
    return *memory ? 0 : ENOMEM;
}

void free(void *memory)
{
    live -= memory != NULL;
    __libc_free(memory);
}

struct start {
    void *(*body)(void *), *data;
};

static void *run_counted(void *given)
{
    struct start start = *(struct start *)given;
    __libc_free(given);
    void *result = start.body(start.data);
    threads_left++;
    return result;
}

/* A limit on threads does not bind root, so this stands for one. */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                   void *data)
{
    int (*create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
    *(void **)&create = dlsym(RTLD_NEXT, "pthread_create");
    struct start *start = threads_left-- > 0 ? __libc_malloc(sizeof *start) : NULL;
    if (start)
        *start = (struct start){body, data};
    int error = start ? create(thread, attributes, run_counted, start) : EAGAIN;
    threads_left += error != 0;
    return error;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static void expect(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "unexpected: %s: %s\n", what, aclGetRecentErrMsg());
        _exit(1);
    }
}

#define DO(failure) expect(!(failure) || (aclGetRecentErrMsg() && !(failure)), #failure)

static aclrtStream stream, other;
static aclrtEvent event;
static char *x, *y, *workspace, *pinned;

static aclTensor *matrix(void *data, aclDataType dtype, int64_t rows, int64_t columns)
{
    aclTensor *tensor;
    int64_t dims[] = {rows, columns};
    DO(!(tensor = aclCreateTensor(dims, 1 + (columns > 0), dtype, NULL, 0, ACL_FORMAT_ND, dims,
                                  1 + (columns > 0), data)));
    return tensor;
}

static void operators(void)
{
    uint64_t size;
    aclOpExecutor *executor;
    aclTensorList *list;
    aclmdlRI graph;
    const aclTensor *members[MEMBERS];
    aclTensor *a = matrix(x, ACL_FLOAT, SIDE, SIDE), *b = matrix(y, ACL_FLOAT, SIDE, SIDE),
              *mask = matrix(x, ACL_BOOL, SIDE, SIDE),
              *chosen = matrix(y, ACL_FLOAT, (int64_t)SIDE * SIDE, 0);
    for (int i = 0; i < MEMBERS; i++)
        members[i] = matrix(y, ACL_FLOAT, SIDE / MEMBERS, SIDE);
    DO(!(list = aclCreateTensorList(members, MEMBERS)));
    DO(aclnnMaskedSelectGetWorkspaceSize(a, mask, chosen, &size, &executor));
    DO(aclnnMaskedSelect(workspace, size, executor, stream));
    DO(aclnnMatmulGetWorkspaceSize(a, a, b, 0, &size, &executor));
    DO(aclnnMatmul(workspace, size, executor, stream));
    DO(aclnnCatGetWorkspaceSize(list, 0, a, &size, &executor));
    DO(aclnnCat(workspace, size, executor, stream));
    DO(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_RELAXED));
    DO(aclnnCumsumGetWorkspaceSize(a, 1, ACL_FLOAT, b, &size, &executor));
    DO(aclnnCumsum(workspace, size, executor, stream));
    DO(aclmdlRICaptureEnd(stream, &graph));
    DO(aclmdlRIExecuteAsync(graph, stream));
    DO(aclmdlRIDestroy(graph) || aclDestroyTensorList(list) || aclDestroyTensor(a) ||
       aclDestroyTensor(b) || aclDestroyTensor(mask) || aclDestroyTensor(chosen));
}

static void begin(void)
{
    DO(aclInit(NULL));
    DO(aclrtSetDevice(0));
    DO(aclrtCreateStream(&stream));
    DO(aclrtCreateStream(&other));
    DO(aclrtCreateEvent(&event));
    DO(aclrtMalloc((void **)&x, BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
    DO(aclrtMalloc((void **)&y, BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
    DO(aclrtMalloc((void **)&workspace, (size_t)4 * BYTES, ACL_MEM_MALLOC_HUGE_FIRST));
    DO(aclrtMallocHost((void **)&pinned, BYTES));
    for (int i = 0; i < SIDE * SIDE; i++)
        ((float *)pinned)[i] = 1;
}

static void compute(void)
{
    DO(aclrtMemcpyAsync(x, BYTES, pinned, BYTES, ACL_MEMCPY_HOST_TO_DEVICE, stream));
    operators();
    DO(aclrtRecordEvent(event, stream));
    DO(aclrtStreamWaitEvent(other, event));
    DO(aclrtMemcpyAsync(pinned, BYTES, y, BYTES, ACL_MEMCPY_DEVICE_TO_HOST, other));
    DO(aclrtSynchronizeStream(other));
    for (int i = 0; i < SIDE * SIDE; i++)
        expect(((float *)pinned)[i] == (float)(SIDE * (i % SIDE + 1)), "a wrong result");
}

static void do_nothing(void *data)
{
    (void)data;
}

static void end(void)
{
    HcclComm comm;
    DO(aclrtSubscribeReport(pthread_self(), stream));
    DO(aclrtLaunchCallback(do_nothing, NULL, ACL_CALLBACK_BLOCK, stream));
    DO(aclrtProcessReport(-1));
    DO(HcclCommInitAll(1, &(int32_t){0}, &comm));
    /* A collective that cannot run ends its communicator, since the other ranks have gone on. */
    expect(HcclBarrier(comm, stream) == 0 || aclGetRecentErrMsg(), "a collective");
    expect(aclrtSynchronizeStream(stream) == 0 || strstr(aclGetRecentErrMsg(), "rank 0"),
           "its wait");
    DO(HcclCommDestroy(comm) || aclrtDestroyStream(stream) || aclrtDestroyStream(other) ||
       aclrtDestroyEvent(event) || aclrtFree(x) || aclrtFree(y) || aclrtFree(workspace) ||
       aclrtFreeHost(pinned) || aclFinalize());
}

static long pages_of_data(void)
{
    long pages[6] = {0};
    char line[128] = "", *next = line;
    FILE *file = fopen("/proc/self/statm", "re");
    expect(file && fgets(line, sizeof line, file) && fclose(file) == 0, "statm");
    for (int i = 0; i < 6; i++)
        pages[i] = strtol(next, &next, 10);
    return pages[5];
}

static int run_short_of(const char *what, long amount, long *leftovers)
{
    alarm(60);
    long before = live;
    until_failure = strcmp(what, "allocations") == 0 ? amount : -1;
    begin();
    if (strcmp(what, "threads") == 0)
        threads_left = (int)amount;
    if (strcmp(what, "memory") == 0) {
        /* From too little for a thread's stack to enough for several. */
        rlim_t limit =
            (rlim_t)(pages_of_data() * sysconf(_SC_PAGESIZE) + (2 * amount + 1) * (1 << 20));
        setrlimit(RLIMIT_DATA, &(struct rlimit){limit, limit});
    }
    compute();
    if (until_failure < 0)
        return amount == (*what == 'm' ? 24 : 6) ? NOTHING_FAILED : 0;
    end();
    while (threads_left < 1000 && getenv("COUNTS_LEAKS"))
        usleep(1000);
    *leftovers = live - before;
    return until_failure > 0 ? NOTHING_FAILED : 0;
}

int main(int count, char **words)
{
    Dl_info place;
    expect(dladdr(dlsym(RTLD_DEFAULT, "GOMP_parallel"), &place), "OpenMP");
    openmp = place.dli_fbase;
    long *leftovers = mmap(NULL, sizeof *leftovers, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS, -1, 0),
         most = 0;
    int status = 0;
    for (long amount = *words[count - 1] == 'a'; status == 0; amount++) {
        most = *leftovers > most ? *leftovers : most;
        if (fork() == 0)
            _exit(run_short_of(words[count - 1], amount, leftovers));
        wait(&status);
        if (status != 0)
            printf("%ld runs, status %d, %ld more blocks kept\n", amount,
                   WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), most - *leftovers);
    }
    return !WIFEXITED(status) || WEXITSTATUS(status) != NOTHING_FAILED;
}
