/* Several threads at once. ThreadSanitizer is the other half of these tests. */
#include <stdatomic.h>

#include "support.h"

enum { THREADS = 4, ROUNDS = 40 };

static void *use_everything(void *unused)
{
    static atomic_int next_id;
    int id = next_id++;
    OK(aclrtSetDevice(id % device_count()));
    for (int round = 0; round < ROUNDS; round++) {
        int64_t count = round % 4 == 0 ? LARGE : 100;
        aclrtStream first = new_stream(), second = new_stream();
        aclrtEvent event = new_event();
        float *a = new_memory(count * sizeof(float)), *b = new_memory(count * sizeof(float));
        OK(launch_fill(a, count, (float)round + (float)(id % 8) / 8, first));
        OK(aclrtRecordEvent(event, first) || aclrtStreamWaitEvent(second, event));
        OK(launch_frac(a, b, count, second));
        OK(aclrtFree(a) || aclrtDestroyEvent(event) || aclrtDestroyStreamForce(first));
        OK(round % 2 ? aclrtSynchronizeDevice()
                     : aclrtSynchronizeStreamWithTimeout(second, 500000));
        assert_true(read_float(b + count - 1) == (float)(id % 8) / 8);
        OK(aclrtFree(b) || aclrtDestroyStream(second));
    }
    OK(aclrtResetDevice(id % device_count()));
    return unused;
}

static void threads_with_their_own_streams(void **state)
{
    run_on_threads(THREADS, use_everything, NULL);
}

struct shared {
    aclrtEvent event;
    float *total, *ones;
    int64_t *zeros;
    aclOpExecutor *executor;
    atomic_int launches;
};

static void *add_on_the_default_stream(void *data)
{
    struct shared *shared = data;
    OK(aclrtSetDevice(0));
    for (int round = 0; round < ROUNDS; round++) {
        OK(launch_put(shared->total, 1, shared->zeros, shared->ones, round % 2 ? 20000 : 1, NULL));
        OK(aclrtRecordEvent(shared->event, NULL));
        if (round % 3 == 0)
            OK(aclrtSynchronizeEvent(shared->event));
    }
    return NULL;
}

static void threads_that_share_a_stream_and_an_event(void **state)
{
    struct shared shared = {.event = new_event(),
                            .total = new_floats(1, 0),
                            .ones = new_floats(20000, 1),
                            .zeros = (int64_t *)new_floats(40000, 0)};
    run_on_threads(THREADS, add_on_the_default_stream, &shared);
    OK(aclrtSynchronizeStream(NULL));
    assert_true(read_float(shared.total) == 20001.0F * THREADS * ROUNDS / 2);
}

static void *race_to_launch(void *data)
{
    struct shared *shared = data;
    OK(aclrtSetDevice(0));
    shared->launches += aclnnInplaceFrac(NULL, 0, shared->executor, NULL) == 0;
    return NULL;
}

static void one_of_several_threads_launches_an_executor(void **state)
{
    aclTensor *tensor = new_vector(new_floats(4, 0), ACL_FLOAT, 4);
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t size;
        struct shared shared = {0};
        OK(aclnnInplaceFracGetWorkspaceSize(tensor, &size, &shared.executor));
        run_on_threads(THREADS, race_to_launch, &shared);
        assert_int_equal(shared.launches, 1);
    }
}

static void *take_and_drop_a_reference(void *unused)
{
    for (int round = 0; round < ROUNDS; round++) {
        int status = aclInit(NULL);
        assert_true(status == 0 || status == 100002);
        OK(aclrtSetDevice(0) || aclrtDestroyStream(new_stream()) || aclFinalizeReference(NULL));
    }
    return unused;
}

static void threads_that_initialise_and_finalise(void **state)
{
    run_on_threads(THREADS, take_and_drop_a_reference, NULL);
    assert_int_equal(aclFinalize(), 100037);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(threads_with_their_own_streams),
        DEVICE_TEST(threads_that_share_a_stream_and_an_event),
        DEVICE_TEST(one_of_several_threads_launches_an_executor),
        cmocka_unit_test(threads_that_initialise_and_finalise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
