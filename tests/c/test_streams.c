#include <unistd.h>

#include "support.h"

static void work_runs_in_order(void **state)
{
    float *a = new_floats(LARGE, 0);
    float *b = new_floats(LARGE, 0);
    for (int i = 1; i <= 20; i++) {
        OK(launch_fill(a, LARGE, (float)i + 1.0F / (float)(1 << i % 8), NULL));
        OK(launch_frac(a, b, LARGE, NULL));
        OK(launch_fill(b, 1, (float)i, NULL));
    }
    OK(aclrtSynchronizeStream(NULL));
    assert_true(read_float(b) == 20 && read_float(b + LARGE - 1) == 0.0625F);
    OK(aclrtFree(a) || aclrtFree(b));
}

static void work_goes_on_with_nobody_waiting(void **state)
{
    aclrtStream stream = new_stream();
    float *data = new_floats(LARGE, 0);
    /* The pauses catch the stream's thread watching, asleep and ended. */
    const int pauses[] = {0, 20000, 150000, 0};
    for (int i = 0; i < 4; i++) {
        usleep(pauses[i]);
        OK(launch_fill(data, LARGE, (float)i, stream));
        hold(stream);
        let_go(stream);
        assert_true(read_float(data + LARGE - 1) == (float)i);
        OK(aclrtSynchronizeStream(stream));
    }
    OK(aclrtFree(data));
}

/* As a model does. The pauses let the stream's thread take over, so that a wait joins it. */
static void a_host_launches_ahead_and_waits_now_and_then(void **state)
{
    SKIP_UNLESS(is_on_cpu());
    aclrtStream streams[] = {new_stream(), new_stream()};
    float *a = new_floats(2 * (int64_t)LARGE, 0), *b = new_floats(2 * (int64_t)LARGE, 0);
    for (int i = 0; i < 150 * stress_rounds(); i++) {
        int64_t side = random_below(8) == 0, first = side * LARGE;
        float fraction = (float)(i % 128) / 128;
        OK(launch_fill(a + first, LARGE, 3 + fraction, streams[side]));
        OK(launch_frac(a + first, b + first, LARGE, streams[side]));
        usleep((useconds_t)random_below(400));
        OK(launch_frac(b + first, a + first, LARGE, streams[side]));
        if (random_below(3) > 0)
            continue;
        OK(aclrtSynchronizeStream(streams[side]));
        assert_true(read_float(a + first) == fraction &&
                    read_float(a + first + LARGE - 1) == fraction);
    }
    OK(aclrtFree(a) || aclrtFree(b));
}

static void a_held_stream_delays_no_other(void **state)
{
    aclrtStream held = new_stream();
    float *a = new_floats(LARGE, 0);
    float *b = new_floats(LARGE, 0);
    hold(held);
    OK(launch_fill(a, LARGE, 1, held));
    OK(launch_fill(b, LARGE, 2, NULL));
    OK(aclrtSynchronizeStream(NULL));
    assert_true(read_float(a) == 0 && read_float(b) == 2);
    assert_false(is_complete(held));
    REFUSED(aclrtSynchronizeStreamWithTimeout(held, 5), 507046, "timeout");
    REFUSED(aclrtSynchronizeDeviceWithTimeout(0), 507046, "timeout");
    REFUSED(aclrtSynchronizeStreamWithTimeout(held, -2), 100000, "timeout is -2");
    let_go(held);
    OK(aclrtSynchronizeDeviceWithTimeout(100000));
    assert_true(read_float(a) == 1 && is_complete(held));
    OK(aclrtFree(a) || aclrtFree(b));
}

enum { QUEUE_STEPS = 1024 };

/* The thread that could release the stream is the one that fills it, directly or through an event.
 */
static void a_full_stream_behind_a_callback_does_not_deadlock(void **state)
{
    aclrtStream held = new_stream(), waiting = new_stream();
    aclrtEvent event = new_event();
    float *data = new_floats(2, 0);
    hold(held);
    OK(aclrtRecordEvent(event, held) || aclrtStreamWaitEvent(waiting, event));
    for (int i = 1; i <= 3 * QUEUE_STEPS; i++)
        OK(launch_fill(data, 1, (float)i, held) || launch_fill(data + 1, 1, (float)-i, waiting));
    assert_true(read_float(data) == 0 && read_float(data + 1) == 0);
    let_go(held);
    OK(aclrtSynchronizeDevice());
    assert_true(read_float(data) == 3 * QUEUE_STEPS && read_float(data + 1) == -3 * QUEUE_STEPS);
    OK(aclrtFree(data) || aclrtDestroyEvent(event));
}

static void destroying_waits_unless_forced(void **state)
{
    aclrtStream stream;
    float *data = new_floats(LARGE, 0);
    OK(aclrtCreateStreamWithConfig(&stream, 99, 0xffff));
    OK(launch_fill(data, LARGE, 1, stream));
    OK(aclrtDestroyStream(stream));
    assert_true(read_float(data + LARGE - 1) == 1);
    REFUSED(aclrtDestroyStream(stream), 107017, "was destroyed");
    REFUSED(launch_fill(data, 1, 1, stream), 361001, "was destroyed");
    REFUSED(aclrtSynchronizeStream(&stream), 107017, "is no stream");
    REFUSED(aclrtSynchronizeStream(new_event()), 107017, "is no stream");
    REFUSED(aclrtDestroyStream(NULL), 100000, "default stream");

    aclrtStream gate = new_stream();
    aclrtEvent opened = new_event();
    stream = new_stream();
    hold(gate);
    OK(aclrtRecordEvent(opened, gate) || aclrtStreamWaitEvent(stream, opened));
    OK(launch_fill(data, LARGE, 2, stream));
    OK(aclrtDestroyStreamForce(stream));
    OK(aclrtFree(data));
    let_go(gate);
    OK(aclrtSynchronizeDevice());
}

static void a_stream_is_destroyed_in_its_own_context(void **state)
{
    SKIP_UNLESS(device_count() > 1);
    aclrtStream stream = new_stream();
    OK(aclrtSetDevice(1));
    REFUSED(aclrtDestroyStream(stream), 107003, "device 0");
    OK(aclrtSetDevice(0));
    OK(aclrtDestroyStream(stream));
}

static void a_fault_is_reported_once(void **state)
{
    float *data = new_floats(1, 0);
    hold(NULL);
    OK(launch_bad_put(4, NULL));
    OK(launch_bad_put(5, NULL));
    OK(launch_fill(data, 1, 7, NULL));
    let_go(NULL);
    REFUSED(aclrtSynchronizeDevice(), 507035, "index[0] is 4, outside [-4, 4)");
    assert_int_equal(aclrtGetLastError(ACL_RT_THREAD_LEVEL), 507035);
    OK(aclrtSynchronizeStream(NULL));
    assert_true(read_float(data) == 7);
    OK(aclrtFree(data));

    aclrtStream stream = new_stream();
    OK(launch_bad_put(6, stream));
    OK(aclrtSynchronizeStream(NULL));
    REFUSED(aclrtDestroyStream(stream), 507035, "is 6");
}

static void stop_on_failure_halts_the_context(void **state)
{
    aclrtStream stream = new_stream();
    float *data = new_floats(1, 0);
    REFUSED(aclrtSetStreamFailureMode(stream, 2), 100000, "mode is 2");
    OK(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE));
    REFUSED(aclrtSetStreamFailureMode(stream, ACL_STOP_ON_FAILURE), 100000, "once");
    hold(stream);
    OK(launch_bad_put(4, stream));
    OK(launch_fill(data, 1, 7, stream));
    let_go(stream);
    while (!is_complete(stream))
        ;
    OK(launch_fill(data, 1, 6, stream));
    REFUSED(aclrtSynchronizeStream(stream), 507035, "is 4");
    REFUSED(launch_fill(data, 1, 8, NULL), 507035, "ACL_STOP_ON_FAILURE");
    float seen = 5;
    assert_int_equal(aclrtSynchronizeStream(stream), 507035);
    assert_int_equal(aclrtMemcpy(&seen, 4, data, 4, ACL_MEMCPY_DEVICE_TO_HOST), 507035);
    assert_true(message_has("index[0] is 4") && seen == 5);
    assert_true(read_float(data) == 0);

    OK(aclrtResetDevice(0));
    OK(launch_fill(data, 1, 9, stream) || aclrtSynchronizeStream(stream));
    assert_true(read_float(data) == 9);
    OK(aclrtFree(data));
}

static void blocking_launches_finish_and_report(void **state)
{
    setenv("ASCEND_LAUNCH_BLOCKING", "1", 1);
    OK(start_runtime(NULL));
    unsetenv("ASCEND_LAUNCH_BLOCKING");
    float *data = new_floats(LARGE, 0);
    OK(launch_fill(data, LARGE, 1, NULL));
    assert_true(is_complete(NULL) && read_float(data + LARGE - 1) == 1);
    REFUSED(launch_bad_put(-5, NULL), 507035, "is -5");
    OK(aclrtSynchronizeStream(NULL) || aclrtFree(data) || aclFinalize());
}

struct observation {
    const float *data;
    float seen;
    pthread_t thread;
    int wait_status;
};

static void observe(void *data)
{
    struct observation *observation = data;
    observation->seen = read_float(observation->data);
    observation->thread = pthread_self();
    observation->wait_status = aclrtSynchronizeStream(NULL);
}

static void callbacks_run_on_the_subscriber_in_order(void **state)
{
    uint64_t self = (uint64_t)pthread_self();
    float *data = new_floats(LARGE, 0);
    struct observation observation = {.data = data};
    REFUSED(aclrtLaunchCallback(observe, NULL, ACL_CALLBACK_BLOCK, NULL), 107015,
            "aclrtSubscribeReport");
    REFUSED(aclrtProcessReport(-1), 107012, "subscribed to no stream");
    OK(aclrtSubscribeReport(self, NULL));
    REFUSED(aclrtSubscribeReport(self + 1, NULL), 107012, "already");
    REFUSED(aclrtUnSubscribeReport(self + 1, NULL), 107012, "not subscribed");
    REFUSED(aclrtProcessReport(1), 507012, "timeout");
    REFUSED(aclrtLaunchCallback(NULL, NULL, ACL_CALLBACK_BLOCK, NULL), 100000, "fn");
    REFUSED(aclrtLaunchCallback(observe, NULL, 2, NULL), 100000, "blockType is 2");

    OK(launch_fill(data, LARGE, 1, NULL));
    OK(aclrtLaunchCallback(observe, &observation, ACL_CALLBACK_BLOCK, NULL));
    OK(launch_fill(data, LARGE, 2, NULL));
    OK(aclrtProcessReport(-1));
    assert_true(observation.seen == 1 && pthread_equal(observation.thread, pthread_self()));
    assert_int_equal(observation.wait_status, 100000);

    OK(aclrtLaunchCallback(observe, &observation, ACL_CALLBACK_NO_BLOCK, NULL));
    OK(launch_fill(data, LARGE, 3, NULL));
    OK(aclrtSynchronizeStream(NULL));
    OK(aclrtUnSubscribeReport(self, NULL));
    OK(aclrtProcessReport(-1));
    assert_true(observation.seen == 3);
    OK(aclrtFree(data));
}

static void finalising_does_not_wait_for_a_callback(void **state)
{
    OK(start_runtime(NULL));
    hold(new_stream());
    OK(aclFinalize());
    assert_int_equal(aclrtProcessReport(-1), 107012);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(work_runs_in_order),
        DEVICE_TEST(work_goes_on_with_nobody_waiting),
        DEVICE_TEST(a_host_launches_ahead_and_waits_now_and_then),
        DEVICE_TEST(a_held_stream_delays_no_other),
        DEVICE_TEST(a_full_stream_behind_a_callback_does_not_deadlock),
        DEVICE_TEST(destroying_waits_unless_forced),
        DEVICE_TEST(a_stream_is_destroyed_in_its_own_context),
        DEVICE_TEST(a_fault_is_reported_once),
        DEVICE_TEST(stop_on_failure_halts_the_context),
        cmocka_unit_test(blocking_launches_finish_and_report),
        DEVICE_TEST(callbacks_run_on_the_subscriber_in_order),
        cmocka_unit_test(finalising_does_not_wait_for_a_callback),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
