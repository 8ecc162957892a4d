/* Waits for a value, and the updates of a graph that vLLM makes with them. */
#include "support.h"

enum { EQUAL = ACL_STREAM_WAIT_VALUE_EQ, LAYERS = 6 };

static uint64_t *new_flags(size_t count)
{
    uint64_t *flags = new_memory(count * sizeof *flags);
    OK(aclrtMemset(flags, count * sizeof *flags, 0, count * sizeof *flags));
    return flags;
}

static void a_wait_may_come_before_its_write(void **state)
{
    uint64_t *flag = new_flags(1);
    float *x = new_floats(4, 0), *y = new_floats(4, 9);
    aclrtStream waiter = new_stream(), writer = new_stream();
    OK(aclrtValueWait(flag, 7, EQUAL, waiter) || launch_frac(x, y, 4, waiter));
    OK(aclrtValueWrite(flag, 8, 0, writer) || aclrtSynchronizeStream(writer));
    assert_int_equal(aclrtSynchronizeStreamWithTimeout(waiter, 20), 507046);
    OK(launch_fill(x, 4, 1.25F, writer) || aclrtValueWrite(flag, 7, 0, writer));
    OK(aclrtSynchronizeStream(waiter) || aclrtSynchronizeStream(writer));
    assert_true(read_float(y) == 0.25F);

    OK(aclrtValueWait(flag, 0, EQUAL, waiter) || aclrtMemsetAsync(flag, 8, 0, 8, writer));
    OK(aclrtSynchronizeStream(waiter) || aclrtSynchronizeStream(writer));
    OK(aclrtFree(flag) || aclrtFree(x) || aclrtFree(y));
}

static void a_value_is_aligned_device_memory(void **state)
{
    uint64_t *flags = new_flags(2), on_host = 0;
    REFUSED(aclrtValueWrite(NULL, 1, 0, NULL), 100000, "devAddr");
    REFUSED(aclrtValueWrite(&on_host, 1, 0, NULL), 100000, "devAddr");
    REFUSED(aclrtValueWait((char *)flags + 4, 1, EQUAL, NULL), 100000, "a multiple of 8");
    REFUSED(aclrtValueWrite(flags, 1, 1, NULL), 100000, "flag is 1");
    REFUSED(aclrtValueWait(flags, 1, 2, NULL), 207000, "flag is 2");
    OK(aclrtFree(flags));
}

struct model {
    aclmdlRI graph;
    aclrtTaskGrp groups[LAYERS];
    uint64_t *flags;
    float *filled, *results;
    int64_t size;
};

/* Every layer fills one buffer, and then reads it. So a wrong order shows. */
static struct model capture_model(int64_t size)
{
    struct model own = {
        .flags = new_flags(LAYERS), new_floats(size, 0), new_floats(LAYERS, 9), size};
    aclrtStream stream = new_stream();
    OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL));
    for (int i = 0; i < LAYERS; i++) {
        OK(aclrtValueWait(own.flags + i, 1, EQUAL, stream));
        OK(aclrtValueWrite(own.flags + i, 0, 0, stream) || aclmdlRICaptureTaskGrpBegin(stream));
        OK(launch_fill(own.filled, size, 0.5F, stream));
        OK(aclmdlRICaptureTaskGrpEnd(stream, &own.groups[i]));
        OK(launch_frac(own.filled + size - 1, own.results + i, 1, stream));
    }
    OK(aclmdlRICaptureEnd(stream, &own.graph));
    return own;
}

static void free_model(const struct model *own)
{
    OK(aclmdlRIDestroy(own->graph) || aclrtFree(own->flags));
    OK(aclrtFree(own->filled) || aclrtFree(own->results));
}

static void update(const struct model *own, int layer, float value, aclrtStream stream)
{
    OK(aclmdlRICaptureTaskUpdateBegin(stream, own->groups[layer]));
    OK(launch_fill(own->filled, own->size, value, stream));
    OK(aclmdlRICaptureTaskUpdateEnd(stream));
}

static void an_update_lasts_and_does_not_run(void **state)
{
    struct model own = capture_model(4);
    aclrtStream stream = new_stream();
    update(&own, 2, 0.75F, stream);
    OK(aclrtSynchronizeStream(stream));
    assert_true(read_float(own.filled) == 0);
    for (int time = 0; time < 2; time++) {
        for (int i = 0; i < LAYERS; i++)
            OK(aclrtValueWrite(own.flags + i, 1, 0, stream));
        OK(launch_fill(own.results, LAYERS, 9, stream));
        OK(aclmdlRIExecuteAsync(own.graph, stream) || aclrtSynchronizeStream(stream));
        assert_true(read_float(own.results + 1) == 0.5F && read_float(own.results + 2) == 0.75F);
    }
    free_model(&own);
    REFUSED(aclmdlRICaptureTaskUpdateBegin(stream, own.groups[0]), 107017, "was destroyed");
}

static void *serve(void *unused)
{
    OK(aclrtSetDevice(0));
    aclrtStream replays = new_stream(), updates = new_stream();
    struct model own = capture_model(random_below(2) ? 4 : LARGE / 8);
    for (int step = 0; step < 60 * stress_rounds(); step++) {
        float values[LAYERS], results[LAYERS];
        int early = random_below(2) ? 0 : (int)random_below(LAYERS);
        for (int i = 0; i < LAYERS; i++) {
            if (i == early)
                OK(aclmdlRIExecuteAsync(own.graph, replays));
            update(&own, i, values[i] = (float)random_below(1024) / 1024, updates);
            OK(aclrtValueWrite(own.flags + i, 1, 0, updates));
        }
        OK(aclrtMemcpyAsync(results, sizeof results, own.results, sizeof results,
                            ACL_MEMCPY_DEVICE_TO_HOST, replays));
        OK(aclrtSynchronizeStream(replays));
        for (int i = 0; i < LAYERS; i++)
            assert_true(results[i] == values[i]);
    }
    OK(aclrtSynchronizeStream(updates));
    free_model(&own);
    return unused;
}

static void replays_wait_for_their_updates(void **state)
{
    run_on_threads(4, serve, NULL);
}

/* More launches than a queue holds follow the wait, and the caller must still come back. */
static void a_long_replay_does_not_hold_its_caller(void **state)
{
    uint64_t *flag = new_flags(1);
    float *x = new_floats(1, 0);
    aclrtStream stream = new_stream(), writer = new_stream();
    aclmdlRI graph;
    OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    OK(aclrtValueWait(flag, 1, EQUAL, stream));
    for (int i = 1; i <= 20000; i++)
        OK(launch_fill(x, 1, (float)i, stream));
    OK(aclmdlRICaptureEnd(stream, &graph) || aclmdlRIExecuteAsync(graph, stream));
    assert_false(is_complete(stream));
    OK(aclrtValueWrite(flag, 1, 0, writer) || aclrtSynchronizeDevice());
    assert_true(read_float(x) == 20000);
    OK(aclmdlRIDestroy(graph) || aclrtFree(flag) || aclrtFree(x));
}

static void a_group_is_made_in_order(void **state)
{
    aclrtStream stream = new_stream();
    aclrtTaskGrp group;
    aclmdlRI graph;
    REFUSED(aclmdlRICaptureTaskGrpBegin(stream), 107000, "not being captured");
    REFUSED(aclmdlRICaptureTaskUpdateEnd(stream), 107000, "aclmdlRICaptureTaskUpdateBegin");
    OK(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    REFUSED(aclmdlRICaptureTaskGrpEnd(stream, &group), 107000, "no open task group");
    OK(aclmdlRICaptureTaskGrpBegin(stream));
    REFUSED(aclmdlRICaptureTaskGrpBegin(stream), 107000, "a task group is open");
    REFUSED(aclmdlRICaptureEnd(stream, &graph), 107000, "a task group is open");
    REFUSED(aclrtRecordEvent(new_event(), stream), 107000, "only operators, copies and memsets");
    OK(aclmdlRICaptureTaskGrpEnd(stream, &group) || aclmdlRICaptureEnd(stream, &graph));
    OK(aclmdlRICaptureTaskUpdateBegin(stream, group) || aclmdlRIDestroy(graph));
    OK(aclmdlRICaptureTaskUpdateEnd(stream) || aclrtSynchronizeStream(stream));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_wait_may_come_before_its_write),
        DEVICE_TEST(a_value_is_aligned_device_memory),
        DEVICE_TEST(an_update_lasts_and_does_not_run),
        DEVICE_TEST(replays_wait_for_their_updates),
        DEVICE_TEST(a_long_replay_does_not_hold_its_caller),
        DEVICE_TEST(a_group_is_made_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
