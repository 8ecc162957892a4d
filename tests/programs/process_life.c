/* Leaves main with no clean-up, or forks. Prints "done" if all went as it should. */
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl/acl.h"

enum { BYTES = 64 << 20 };

static void expect(bool holds)
{
    if (!holds) {
        fprintf(stderr, "unexpected: %s\n", aclGetRecentErrMsg());
        _exit(1);
    }
}

static void start_work(int launches)
{
    void *data;
    expect(aclInit(NULL) == 0 && aclrtSetDevice(0) == 0);
    expect(aclrtMalloc(&data, BYTES, ACL_MEM_MALLOC_HUGE_FIRST) == 0);
    for (int i = 0; i < launches; i++)
        expect(aclrtMemsetAsync(data, BYTES, i, BYTES, NULL) == 0);
}

static void do_nothing(void *data)
{
    (void)data;
}

/* As a parent that has used PyTorch would. The runtime comes with Foothill's libraries. */
static void use_openmp(void)
{
    void (*parallel)(void (*)(void *), void *, unsigned, unsigned);
    *(void **)&parallel = dlsym(dlopen(NULL, RTLD_NOW), "GOMP_parallel");
    expect(parallel != NULL);
    parallel(do_nothing, NULL, 2, 0);
}

static void child_works(void)
{
    start_work(3);
    expect(aclrtSynchronizeStream(NULL) == 0 && aclFinalize() == 0);
}

static void child_is_refused(void)
{
    void *data;
    expect(aclrtSynchronizeStream(NULL) != 0);
    expect(strstr(aclGetRecentErrMsg(), "forked after aclInit") != NULL);
    expect(aclInit(NULL) != 0 && aclFinalize() != 0);
    expect(aclrtMalloc(&data, 8, ACL_MEM_MALLOC_HUGE_FIRST) != 0);
}

static void in_child(void (*body)(void))
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        body();
        exit(0);
    }
    expect(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv)
{
    expect(argc == 2);
    if (strcmp(argv[1], "fork-before") == 0) {
        use_openmp();
        in_child(child_works);
    } else if (strcmp(argv[1], "fork-after") == 0) {
        start_work(20);
        in_child(child_is_refused);
        expect(aclrtSynchronizeStream(NULL) == 0);
    } else if (strcmp(argv[1], "exit-held") == 0) {
        start_work(0);
        expect(aclrtSubscribeReport((uint64_t)pthread_self(), NULL) == 0);
        expect(aclrtLaunchCallback(do_nothing, NULL, ACL_CALLBACK_BLOCK, NULL) == 0);
        usleep(5000);
    } else {
        start_work(200);
        usleep(5000);
    }
    puts("done");
    return 0;
}
