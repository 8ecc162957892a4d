#include "aclnnop/aclnn_index_fill_tensor.h"
#include "aclnnop/aclnn_masked_select.h"
#include "support.h"

static aclrtStream captured_stream(aclmdlRICaptureMode mode)
{
    aclrtStream stream = new_stream();
    OK(aclmdlRICaptureBegin(stream, mode));
    return stream;
}

static aclmdlRI end_capture(aclrtStream stream)
{
    aclmdlRI graph;
    OK(aclmdlRICaptureEnd(stream, &graph));
    return graph;
}

static aclmdlRI graph_of(aclrtStream stream)
{
    aclmdlRI graph;
    aclmdlRICaptureStatus status;
    OK(aclmdlRICaptureGetInfo(stream, &status, &graph));
    assert_int_equal(status, graph != NULL);
    return graph;
}

static void replay(aclmdlRI graph, aclrtStream stream)
{
    OK(aclmdlRIExecuteAsync(graph, stream) || aclrtSynchronizeStream(stream));
}

static void follow(aclrtStream waiter, aclrtStream earlier)
{
    aclrtEvent event = new_event();
    OK(aclrtRecordEvent(event, earlier) || aclrtStreamWaitEvent(waiter, event));
    OK(aclrtDestroyEvent(event));
}

static void a_replay_reads_what_memory_then_holds(void **state)
{
    float *x = new_floats(LARGE, 1.5F), *y = new_floats(LARGE, 9), *host;
    OK(aclrtMallocHost((void **)&host, sizeof *host));
    aclrtStream stream = captured_stream(ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
    OK(launch_frac(x, y, LARGE, stream) || aclrtMemsetAsync(x, 4, 0, 4, stream));
    OK(aclrtMemcpyAsync(host, 4, y + LARGE - 1, 4, ACL_MEMCPY_DEVICE_TO_HOST, stream));
    aclmdlRI graph = graph_of(stream);
    assert_true(graph && end_capture(stream) == graph && !graph_of(stream));
    OK(aclrtSynchronizeStream(stream));
    assert_true(read_float(x) == 1.5F && read_float(y) == 9);

    replay(graph, stream);
    assert_true(read_float(x) == 0 && *host == 0.5F);
    aclrtStream held = new_stream();
    hold(held);
    OK(launch_fill(x, LARGE, 3.25F, held) || aclmdlRIExecuteAsync(graph, held));
    OK(aclmdlRIDestroy(graph) || aclrtFree(x) || aclrtFree(y));
    let_go(held);
    OK(aclrtSynchronizeStream(held));
    assert_true(*host == 0.25F);
    REFUSED(aclmdlRIExecuteAsync(graph, stream), 107017, "was destroyed");
    OK(aclrtFreeHost(host));
}

static void a_graph_keeps_the_host_data_of_its_launches(void **state)
{
    float *x = new_floats(4, 0), value = 5;
    uint64_t bytes;
    aclOpExecutor *executor;
    aclTensor *tensor = new_vector(x, ACL_FLOAT, 4);
    aclIntArray *index = aclCreateIntArray((int64_t[]){2}, 1);
    aclScalar *scalar = aclCreateScalar(&value, ACL_FLOAT);
    aclrtStream stream = captured_stream(ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
    OK(aclnnInplaceIndexFillTensorGetWorkspaceSize(tensor, 0, index, scalar, &bytes, &executor));
    void *workspace = new_memory(bytes + 1);
    OK(aclnnInplaceIndexFillTensor(workspace, bytes, executor, stream));
    OK(aclrtMemcpyAsync(x, 4, &value, 4, ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE, stream));
    OK(aclDestroyTensor(tensor) || aclDestroyIntArray(index) || aclDestroyScalar(scalar));
    aclmdlRI graph = end_capture(stream);
    value = 6;
    for (int time = 0; time < 2; time++) {
        OK(launch_fill(x, 4, 0, NULL));
        replay(graph, NULL);
        assert_true(read_float(x) == 5 && read_float(x + 1) == 0 && read_float(x + 2) == 5);
    }
    OK(aclrtFree(x));
    REFUSED(aclmdlRIExecuteAsync(graph, NULL), 107000,
            "selfRef of the captured aclnnInplaceIndexFillTensor");
    OK(aclmdlRIDestroy(graph) || aclrtFree(workspace));
}

static void each_replay_reports_its_own_fault(void **state)
{
    float *x = new_floats(4, 0), *source = new_floats(1, 8);
    int64_t *index = new_memory(8);
    aclrtStream stream = captured_stream(ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
    OK(launch_put(x, 4, index, source, 1, stream));
    aclmdlRI graph = end_capture(stream);
    OK(aclrtMemset(index, 8, 1, 8) || aclmdlRIExecuteAsync(graph, stream));
    REFUSED(aclrtSynchronizeStream(stream), 507035, "aclnnInplacePut");
    OK(aclrtMemset(index, 8, 0, 8));
    replay(graph, stream);
    assert_true(read_float(x) == 8);
    OK(aclrtFree(x) || aclrtFree(source) || aclrtFree(index));
}

static void streams_join_a_capture_by_its_events(void **state)
{
    float *x = new_floats(LARGE, 0), *y = new_floats(LARGE, 0);
    aclmdlRI graph;
    aclrtStream first = captured_stream(ACL_MODEL_RI_CAPTURE_MODE_GLOBAL), second = new_stream(),
                third = new_stream();
    OK(launch_fill(x, LARGE, 1.75F, first));
    follow(second, first);
    follow(third, second);
    assert_true(graph_of(third) == graph_of(first));
    OK(launch_frac(x, y, LARGE, third));
    follow(second, third);
    follow(first, second);
    REFUSED(aclmdlRICaptureEnd(second, &graph), 107000, "only joined");
    replay(end_capture(first), third);
    assert_true(read_float(y + LARGE - 1) == 0.75F);

    OK(aclmdlRICaptureBegin(first, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    follow(second, first);
    follow(first, second);
    OK(launch_fill(x, 1, 0, second));
    REFUSED(aclmdlRICaptureEnd(first, &graph), 107000, "has not waited for its last launch");
    assert_false(graph_of(first) || graph_of(second));
    OK(aclrtFree(x) || aclrtFree(y));
}

static void do_nothing(void *data)
{
}

static int launch_masked_select(float *data, aclrtStream stream)
{
    uint64_t bytes;
    aclOpExecutor *executor;
    aclTensor *self = new_vector(data, ACL_FLOAT, 1), *mask = new_vector(data + 1, ACL_BOOL, 1),
              *out = new_vector(data + 2, ACL_FLOAT, 1);
    OK(aclnnMaskedSelectGetWorkspaceSize(self, mask, out, &bytes, &executor));
    int status = aclnnMaskedSelect(data + 16, bytes, executor, stream);
    OK(aclDestroyAclOpExecutor(executor));
    OK(aclDestroyTensor(self) || aclDestroyTensor(mask) || aclDestroyTensor(out));
    return status;
}

static void a_capture_refuses_what_it_cannot_record(void **state)
{
    float *x = new_floats(LARGE, 0), host = 0;
    aclmdlRI graph;
    aclrtStreamStatus progress;
    aclrtEvent before = new_event(), within = new_event();
    OK(aclrtRecordEvent(before, NULL));
    REFUSED(aclmdlRICaptureBegin(NULL, 0), 107000, "default stream");
    REFUSED(aclmdlRICaptureEnd(NULL, &graph), 107000, "not being captured");
    aclmdlRI empty = end_capture(captured_stream(ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    aclrtStream stream = captured_stream(ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
    OK(aclrtRecordEvent(within, stream) || aclrtSubscribeReport(pthread_self(), stream));

    REFUSED(aclmdlRICaptureBegin(stream, 0), 107000, "a second capture");
    REFUSED(aclrtSynchronizeStream(stream), 107000, "waiting for it");
    REFUSED(aclrtSynchronizeDevice(), 107000, "waiting for it");
    REFUSED(aclrtStreamQuery(stream, &progress), 107000, "querying it");
    REFUSED(aclrtDestroyStreamForce(stream), 107000, "destroying it");
    REFUSED(aclrtSynchronizeEvent(within), 107000, "recorded in a capture");
    REFUSED(aclrtStreamWaitEvent(stream, before), 107000, "outside that capture");
    REFUSED(aclrtLaunchCallback(do_nothing, NULL, ACL_CALLBACK_BLOCK, stream), 107000,
            "a callback");
    REFUSED(aclrtMemcpyAsync(x, 4, &host, 4, ACL_MEMCPY_HOST_TO_DEVICE, stream), 107000,
            "aclrtMallocHost");
    REFUSED(launch_masked_select(x, stream), 361001, "shape the data decides");
    REFUSED(aclmdlRIExecuteAsync(empty, stream), 107000, "a replay");
    REFUSED(aclmdlRIExecuteAsync(graph_of(stream), NULL), 107000, "still being captured");
    REFUSED(aclmdlRIDestroy(graph_of(stream)), 107000, "still being captured");

    OK(launch_fill(x, 1, 4, stream));
    graph = end_capture(stream);
    replay(graph, stream);
    assert_true(read_float(x) == 4);
    REFUSED(aclrtStreamWaitEvent(stream, within), 107000, "a capture that has ended");
    if (device_count() > 1) {
        OK(aclrtSetDevice(1));
        REFUSED(aclmdlRIExecuteAsync(graph, NULL), 107003, "stream is on device 1");
    }
    OK(aclrtFree(x));
}

static int status_of_thread;

static void *set_one_byte(void *memory)
{
    status_of_thread = aclrtMemset(memory, 1, 0, 1);
    return NULL;
}

static void the_mode_says_who_may_act_at_once(void **state)
{
    void *memory = new_memory(1);
    for (int mode = 0; mode <= ACL_MODEL_RI_CAPTURE_MODE_RELAXED; mode++) {
        aclmdlRICaptureMode own = ACL_MODEL_RI_CAPTURE_MODE_RELAXED;
        aclrtStream stream = captured_stream((aclmdlRICaptureMode)mode);
        assert_int_equal(aclrtMemset(memory, 1, 0, 1), mode == (int)own ? 0 : 107000);
        run_on_threads(1, set_one_byte, memory);
        assert_int_equal(status_of_thread, mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL ? 107000 : 0);
        OK(aclmdlRICaptureThreadExchangeMode(&own) || aclrtMemset(memory, 1, 0, 1));
        OK(aclmdlRICaptureThreadExchangeMode(&own) || aclrtResetDeviceForce(0) ||
           aclrtSetDevice(0));
        assert_false(graph_of(stream));
    }
    captured_stream(ACL_MODEL_RI_CAPTURE_MODE_GLOBAL); /* for aclFinalize to drop */
    OK(aclrtFree(memory));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(the_mode_says_who_may_act_at_once),
        DEVICE_TEST(a_replay_reads_what_memory_then_holds),
        DEVICE_TEST(a_graph_keeps_the_host_data_of_its_launches),
        DEVICE_TEST(each_replay_reports_its_own_fault),
        DEVICE_TEST(streams_join_a_capture_by_its_events),
        DEVICE_TEST(a_capture_refuses_what_it_cannot_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
