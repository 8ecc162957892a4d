/* A program may end while its work is still running. The sanitizers' builds have LLVM's OpenMP,
 * which is the one that minds. */
#include <sys/wait.h>
#include <unistd.h>

#include "support.h"

static void leave_work_running(useconds_t pause)
{
    setenv("FOOTHILL_THREADS", "2", 1);
    OK(aclInit(NULL) || aclrtSetDevice(0));
    float *data = new_floats(LARGE, 0);
    for (int i = 0; i < 20; i++) {
        OK(launch_fill(data, LARGE, 1.5F, NULL));
        OK(launch_frac(data, data, LARGE, NULL));
        usleep(pause);
    }
}

static void a_program_ends_with_work_running(void **state)
{
    enum { CHILDREN = 4 };
    fflush(NULL);
    for (int i = 0; i < CHILDREN; i++)
        if (fork() == 0) {
            leave_work_running(100 * (useconds_t)i);
            exit(0);
        }
    for (int i = 0; i < CHILDREN; i++) {
        int status = -1;
        assert_true(wait(&status) > 0);
        assert_int_equal(status, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_program_ends_with_work_running)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
