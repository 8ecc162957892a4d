#include <unistd.h>

#include "support.h"

static bool has_happened(aclrtEvent event)
{
    aclrtEventRecordedStatus status;
    aclrtEventStatus old_status;
    OK(aclrtQueryEventStatus(event, &status) || aclrtQueryEvent(event, &old_status));
    assert_int_equal(old_status, !status);
    return status == 1;
}

static bool has_waiters(aclrtEvent event)
{
    aclrtEventWaitStatus status;
    OK(aclrtQueryEventWaitStatus(event, &status));
    return status == 1;
}

static void an_event_orders_streams(void **state)
{
    aclrtStream first = new_stream(), second = new_stream(), third = new_stream();
    aclrtEvent event = new_event();
    float *a = new_floats(LARGE, 0);
    float *b = new_floats(LARGE, 0);
    assert_true(has_happened(event));
    OK(aclrtStreamWaitEvent(second, event) || aclrtSynchronizeEvent(event));

    hold(first);
    OK(launch_fill(a, LARGE, 1.5F, first));
    OK(aclrtRecordEvent(event, first));
    assert_false(has_happened(event) || has_waiters(event));
    OK(aclrtStreamWaitEvent(second, event) || aclrtStreamWaitEvent(third, event));
    OK(launch_frac(a, b, LARGE, second));
    assert_true(has_waiters(event));
    assert_false(is_complete(second) || is_complete(third));
    let_go(first);
    OK(aclrtSynchronizeStream(second));
    assert_true(read_float(b + LARGE - 1) == 0.5F && has_happened(event) && !has_waiters(event));
    OK(aclrtFree(a) || aclrtFree(b));
}

static void a_wait_keeps_the_record_of_its_moment(void **state)
{
    aclrtStream held = new_stream(), waiter = new_stream();
    aclrtEvent event = new_event();
    hold(held);
    OK(aclrtRecordEvent(event, held) || aclrtStreamWaitEvent(waiter, event));
    OK(aclrtResetEvent(event, waiter));
    assert_true(has_happened(event));
    OK(aclrtRecordEvent(event, NULL) || aclrtSynchronizeEvent(event) || aclrtDestroyEvent(event));
    REFUSED(aclrtRecordEvent(event, NULL), 107017, "was destroyed");
    assert_int_equal(aclrtSynchronizeStreamWithTimeout(waiter, 5), 507046);
    let_go(held);
    OK(aclrtSynchronizeStream(waiter));
}

static void an_event_covers_only_earlier_work_and_faults(void **state)
{
    aclrtEvent before = new_event(), between = new_event();
    OK(aclrtRecordEvent(before, NULL));
    OK(launch_bad_put(8, NULL));
    OK(aclrtRecordEvent(between, NULL));
    OK(launch_bad_put(9, NULL));
    hold(NULL);
    OK(aclrtSynchronizeEvent(before));
    REFUSED(aclrtSynchronizeEvent(between), 507035, "is 8");
    OK(aclrtSynchronizeEvent(between));
    let_go(NULL);
    REFUSED(aclrtSynchronizeStream(NULL), 507035, "is 9");
}

static void elapsed_time_is_the_streams(void **state)
{
    float ms;
    aclrtEvent start = new_event(), end = new_event();
    REFUSED(aclrtEventElapsedTime(&ms, start, end), 107006, "startEvent has not been recorded");
    OK(aclrtRecordEvent(start, NULL) || aclrtSynchronizeEvent(start));
    hold(NULL);
    OK(aclrtRecordEvent(end, NULL));
    REFUSED(aclrtEventElapsedTime(&ms, start, end), 507006, "endEvent");
    usleep(20000);
    let_go(NULL);
    OK(aclrtSynchronizeEvent(end) || aclrtEventElapsedTime(&ms, start, end));
    assert_true(ms >= 20);
    REFUSED(aclrtEventElapsedTime(&ms, end, start), 107007, "before startEvent");
}

static void flags_limit_an_event(void **state)
{
    float ms;
    aclrtEvent timed, waited, ex, torch_default;
    OK(aclrtCreateEventWithFlag(&timed, ACL_EVENT_TIME_LINE));
    OK(aclrtCreateEventWithFlag(&waited, ACL_EVENT_SYNC));
    OK(aclrtCreateEventExWithFlag(&ex, ACL_EVENT_SYNC));
    OK(aclrtCreateEventWithFlag(&torch_default, 0xE));
    REFUSED(aclrtStreamWaitEvent(NULL, timed), 100000, "ACL_EVENT_SYNC");
    OK(aclrtStreamWaitEvent(NULL, torch_default) || aclrtStreamWaitEvent(NULL, ex));
    OK(aclrtRecordEvent(waited, NULL) || aclrtSynchronizeEvent(waited));
    REFUSED(aclrtEventElapsedTime(&ms, waited, waited), 107006, "ACL_EVENT_TIME_LINE");
    OK(aclrtResetEvent(waited, NULL));
    REFUSED(aclrtResetEvent(ex, NULL), 100000, "reset");
    REFUSED(aclrtResetEvent(timed, NULL), 100000, "reset");
}

static void contexts_cannot_wait_on_each_other(void **state)
{
    aclrtContext other;
    aclrtEvent event = new_event();
    OK(aclrtRecordEvent(event, NULL));
    OK(aclrtCreateContext(&other, 0));
    REFUSED(aclrtStreamWaitEvent(NULL, event), 107003, "context");
}

static void an_inference_chip_has_1023_events(void **state)
{
    aclrtEvent event = NULL;
    setenv("FOOTHILL_SOC", "Ascend310P3", 1);
    OK(start_runtime(NULL));
    unsetenv("FOOTHILL_SOC");
    for (int i = 0; i < 1023; i++)
        event = new_event();
    aclrtEvent extra;
    REFUSED(aclrtCreateEvent(&extra), 207007, "1023");
    OK(aclrtDestroyEvent(event) || aclrtCreateEvent(&extra) || aclFinalize());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(an_event_orders_streams),
        DEVICE_TEST(a_wait_keeps_the_record_of_its_moment),
        DEVICE_TEST(an_event_covers_only_earlier_work_and_faults),
        DEVICE_TEST(elapsed_time_is_the_streams),
        DEVICE_TEST(flags_limit_an_event),
        DEVICE_TEST(contexts_cannot_wait_on_each_other),
        cmocka_unit_test(an_inference_chip_has_1023_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
