/* Usage: mistakes SCENARIO. Those whose names start with "fine" must give no finding. A comment
 * with a scenario's name marks the line that its finding must point at. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_fill_scalar.h"
#include "aclnnop/aclnn_frac.h"
#include "aclnnop/aclnn_linalg_cholesky.h"
#include "aclnnop/aclnn_put.h"

enum { COUNT = 64, BYTES = COUNT * sizeof(float), FAILED = 3 };

static aclrtStream a, b;
static aclrtEvent event;
static float *x, *y, *pinned, host[COUNT];
static uint64_t size;
static aclOpExecutor *executor;

static void expect(bool holds)
{
    if (!holds)
        exit(FAILED);
}

static void *allocate(size_t bytes)
{
    void *memory = NULL;
    aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    return memory;
}

static aclTensor *view(void *data, aclDataType dtype, int64_t count, int64_t stride)
{
    return aclCreateTensor(&count, 1, dtype, &stride, 0, ACL_FORMAT_ND, &count, 1, data);
}

static void fill_as(aclDataType dtype, void *data, int64_t count, int64_t stride, double value,
                    aclrtStream stream)
{
    aclTensor *tensor = view(data, dtype, count, stride);
    aclScalar *scalar = aclCreateScalar(&value, ACL_DOUBLE);
    aclnnInplaceFillScalarGetWorkspaceSize(tensor, scalar, &size, &executor);
    if (aclnnInplaceFillScalar(NULL, 0, executor, stream) != 0)
        aclDestroyAclOpExecutor(executor);
    aclDestroyTensor(tensor);
    aclDestroyScalar(scalar);
}

static void fill(float *data, int64_t count, int64_t stride, aclrtStream stream)
{
    fill_as(ACL_FLOAT, data, count, stride, 1.5, stream);
}

static void plan_frac(float *input, float *out, int64_t count)
{
    aclTensor *from = view(input, ACL_FLOAT, count, 1), *to = view(out, ACL_FLOAT, count, 1);
    aclnnFracGetWorkspaceSize(from, to, &size, &executor);
    aclDestroyTensor(from);
    aclDestroyTensor(to);
}

static void frac(float *input, float *out, int64_t count, void *workspace, aclrtStream stream)
{
    plan_frac(input, out, count);
    if (aclnnFrac(workspace, size, executor, stream) != 0)
        aclDestroyAclOpExecutor(executor);
}

/* Into x. The index lies in y, at a place of its own for each stream. */
static void put(int32_t position, bool accumulate, aclrtStream stream)
{
    float *place = y + (stream == a ? 0 : 1);
    aclrtMemcpy(place, sizeof position, &position, sizeof position, ACL_MEMCPY_HOST_TO_DEVICE);
    aclTensor *self = view(x, ACL_FLOAT, COUNT, 1), *index = view(place, ACL_INT32, 1, 1),
              *source = view(place, ACL_FLOAT, 1, 1);
    aclnnInplacePutGetWorkspaceSize(self, index, source, accumulate, &size, &executor);
    aclnnInplacePut(NULL, 0, executor, stream);
    aclDestroyTensorList(aclCreateTensorList((const aclTensor *[]){self, index, source}, 3));
}

static void upload(aclrtStream stream)
{
    aclrtMemcpyAsync(x, BYTES, pinned, BYTES, ACL_MEMCPY_HOST_TO_DEVICE, stream);
}

static void download(aclrtStream stream)
{
    aclrtMemcpyAsync(pinned, BYTES, x, BYTES, ACL_MEMCPY_DEVICE_TO_HOST, stream);
}

static void read_back(const float *data, int64_t count)
{
    aclrtMemcpy(host, BYTES, data, count * sizeof(float), ACL_MEMCPY_DEVICE_TO_HOST);
}

static void follow(aclrtStream waiter, aclrtStream earlier)
{
    aclrtRecordEvent(event, earlier);
    aclrtStreamWaitEvent(waiter, event);
}

static void *fill_on_thread(void *stream)
{
    fill(x, COUNT, 1, stream); // thread thread-default-stream
    return NULL;
}

static void on_thread(aclrtStream stream)
{
    pthread_t thread;
    pthread_create(&thread, NULL, fill_on_thread, stream);
    pthread_join(thread, NULL);
}

static void expect_download(void *data)
{
    (void)data;
    expect(pinned[COUNT - 1] == 1.5F);
}

static const char *scenario;

static bool is(const char *name)
{
    return strcmp(scenario, name) == 0;
}

static void races(void)
{
    if (is("write-read") || is("event-too-early") || is("late-race")) {
        aclrtRecordEvent(event, a);
        fill(x, COUNT, 1, a);
        if (is("event-too-early"))
            aclrtStreamWaitEvent(b, event);
        if (is("late-race"))
            usleep(50000);
        frac(x, y, COUNT, NULL, b); // write-read event-too-early late-race
    } else if (is("read-write")) {
        aclrtMemset(x, BYTES, 0, BYTES);
        frac(x, y, COUNT, NULL, a);
        aclrtMemsetAsync(x + COUNT - 1, 4, 0, 4, NULL); // read-write
    } else if (is("strided-race")) {
        fill(x, 8, 3, a);
        fill(x + 1, 8, 5, b); // strided-race
    } else if (is("indexed-race")) {
        put(-1, false, a);
        put(COUNT - 1, false, b); // indexed-race
    } else if (is("shared-workspace") || is("freed-workspace")) {
        aclrtMemset(x, BYTES, 0, BYTES);
        void *workspace = allocate(4096);
        frac(x, x + 1, 8, workspace, a);
        if (is("shared-workspace")) {
            frac(x + 32, x + 33, 8, workspace, b); // shared-workspace
            aclrtSynchronizeDevice();
        }
        aclrtFree(workspace); // freed-workspace
    } else if (is("freed-empty-workspace")) {
        fill(x, COUNT, 1, a);
        plan_frac(x, y, COUNT);
        void *workspace = size > 0 ? allocate(size) : NULL;
        aclnnFrac(workspace, size, executor, a);
        aclrtFree(workspace); // freed-empty-workspace
    } else if (is("blocking-copy")) {
        fill(x, COUNT, 1, NULL);
        read_back(x, COUNT); // blocking-copy
    } else if (is("repeats")) {
        for (volatile int i = 0; i < 1000; i++)
            fill(x, COUNT, 1, i % 2 ? a : b); // repeats
    }
}

static void memory(void)
{
    float *own = allocate(BYTES);
    if (is("free-in-use"))
        fill(own, COUNT, 1, a);
    if (is("interior-free"))
        aclrtFree(own + 1); // interior-free
    aclrtFree(own);         // free-in-use
    float *next = allocate(BYTES);
    if (is("launch-after-free"))
        fill(own, COUNT, 1, a); // launch-after-free
    if (is("copy-after-free"))
        read_back(own, 1); // copy-after-free
    if (is("free-twice"))
        aclrtFree(own); // free-twice
    aclrtFree(next);

    if (is("changed-source") || is("refilled-source")) {
        upload(a); // changed-source refilled-source
        pinned[5] = 9;
        if (is("refilled-source"))
            upload(a);
    } else if (is("relayed-source")) {
        fill(x, COUNT, 1, a);
        download(a);
        aclrtRecordEvent(event, a);
        upload(a); // relayed-source
        aclrtSynchronizeEvent(event);
        pinned[5] = 9;
    } else if (is("half-replaced-source")) {
        upload(a); // half-replaced-source
        aclrtMemcpyAsync(pinned + COUNT / 2, BYTES / 2, x, BYTES / 2, ACL_MEMCPY_DEVICE_TO_HOST, a);
        pinned[5] = 9;
    } else if (is("unwritten-input")) {
        fill(x, COUNT - 1, 1, a);
        frac(x, y, COUNT, NULL, a); // unwritten-input
    } else if (is("unwritten-gap")) {
        fill(x, COUNT / 2, 2, a);
        aclrtSynchronizeStream(a);
        read_back(x, 3); // unwritten-gap
    } else if (is("unwritten-sum")) {
        put(3, true, a); // unwritten-sum
    } else if (is("long-view")) {
        fill(x, COUNT, 2, a); // long-view
    } else if (is("long-copy")) {
        read_back(x + 1, COUNT); // long-copy
    } else if (is("pageable-tensor") || is("pinned-tensor")) {
        fill(is("pinned-tensor") ? pinned : host, COUNT, 1, a); // pageable-tensor pinned-tensor
    } else if (is("other-device")) {
        aclrtSetDevice(1);
        own = allocate(BYTES);
        aclrtSetDevice(0);
        fill(own, COUNT, 1, a); // other-device
        aclrtSynchronizeStream(a);
        aclrtFree(own);
    }
}

static void mappings(void)
{
    enum { PAGE = 2 << 20 };
    aclrtPhysicalMemProp properties = {.location.type = ACL_MEM_LOCATION_TYPE_DEVICE};
    aclrtDrvMemHandle first, second;
    float *start;
    aclrtReserveMemAddress((void **)&start, (size_t)3 * PAGE, 0, NULL, 1);
    aclrtMallocPhysical(&first, PAGE, &properties, 0);
    aclrtMallocPhysical(&second, PAGE, &properties, 0);
    float *middle = start + PAGE / sizeof(float);
    aclrtMapMem(middle, PAGE, 0, first, 0);
    fill(middle, COUNT, 1, a);
    if (!is("mapping-in-use"))
        aclrtSynchronizeStream(a);
    aclrtUnmapMem(middle); // mapping-in-use
    if (is("mapping-gone"))
        fill(middle, COUNT, 1, a); // mapping-gone
    aclrtMapMem(middle, PAGE, 0, second, 0);
    if (is("mapping-unwritten"))
        read_back(middle, 1); // mapping-unwritten
    aclrtMapMem(start, PAGE, 0, first, 0);
    read_back(start, COUNT);
    fill(middle - 1, 2, 1, a);
    if (is("mapping-race"))
        fill(middle, 1, 1, b); // mapping-race
    aclrtSynchronizeDevice();
    aclrtUnmapMem(start);
    aclrtUnmapMem(middle);
    aclrtFreePhysical(first);
    aclrtFreePhysical(second);
    aclrtReleaseMemAddress(start);
}

static void graphs(void)
{
    aclmdlRI graph;
    float *own = allocate(BYTES);
    aclmdlRICaptureBegin(a, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
    frac(x, own, COUNT, NULL, a);
    aclmdlRICaptureEnd(a, &graph);
    if (!is("graph-unwritten"))
        fill(x, COUNT, 1, is("graph-race") ? a : b);
    if (is("graph-after-free"))
        aclrtFree(own);
    aclmdlRIExecuteAsync(graph, b); // graph-race graph-unwritten graph-after-free
    aclmdlRIDestroy(graph);
    if (!is("graph-after-free"))
        aclrtFreeWithDevSync(own);
}

/* As vLLM does it: the replay is queued first, and waits for its update. */
static void updated_graph(void)
{
    aclmdlRI graph;
    aclrtTaskGrp group;
    uint64_t *flag = allocate(sizeof *flag);
    aclrtMemset(flag, sizeof *flag, 0, sizeof *flag);
    aclmdlRICaptureBegin(a, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
    aclrtValueWait(flag, 1, ACL_STREAM_WAIT_VALUE_EQ, a);
    aclmdlRICaptureTaskGrpBegin(a);
    fill(x, 1, 1, a);
    aclmdlRICaptureTaskGrpEnd(a, &group);
    frac(x, y, COUNT, NULL, a);
    aclmdlRICaptureEnd(a, &graph);
    fill(x, COUNT, 1, a);
    aclmdlRIExecuteAsync(graph, a); // no-update
    if (is("fine-update")) {
        aclmdlRICaptureTaskUpdateBegin(b, group);
        fill(x, COUNT, 1, b);
        aclmdlRICaptureTaskUpdateEnd(b);
        aclrtValueWrite(flag, 1, 0, b);
    }
    expect((aclrtSynchronizeStream(a) == 0) == is("fine-update"));
    aclmdlRIDestroy(graph);
    aclrtFreeWithDevSync(flag);
}

static void calls(void)
{
    if (is("small-workspace")) {
        frac(x, x + 1, 32, y + 60, a); // small-workspace
    } else if (is("tensor-as-workspace")) {
        fill(x, COUNT, 1, a);
        frac(x + 16, x + 17, 8, x, a); // tensor-as-workspace
    } else if (is("small-size")) {
        plan_frac(x, x + 1, 8);
        aclnnFrac(y, size - 1, executor, a); // small-size
        aclDestroyAclOpExecutor(executor);
    } else if (is("launch-twice")) {
        fill(x, COUNT, 1, a);
        aclnnInplaceFillScalar(NULL, 0, executor, a); // launch-twice
    } else if (is("other-operator")) {
        plan_frac(x, y, 8);
        aclnnInplaceFrac(NULL, 0, executor, a); // other-operator
        aclDestroyAclOpExecutor(executor);
    } else if (is("after-list") || is("before-list")) {
        const aclTensor *tensor = view(x, ACL_FLOAT, COUNT, 1);
        aclTensorList *list = aclCreateTensorList(&tensor, 1);
        if (is("before-list"))
            aclDestroyTensor(tensor);
        aclDestroyTensorList(list); // before-list
        if (is("after-list"))
            aclDestroyTensor(tensor); // after-list
    } else if (is("dead-rebinding")) {
        aclTensor *tensor = view(x, ACL_FLOAT, COUNT, 1);
        aclnnInplaceFracGetWorkspaceSize(tensor, &size, &executor);
        aclDestroyTensor(tensor);
        aclSetTensorAddr(executor, 0, tensor, y); // dead-rebinding
        aclDestroyAclOpExecutor(executor);
    } else if (is("dead-stream")) {
        aclrtStream stream;
        aclrtCreateStream(&stream);
        aclrtDestroyStream(stream);
        aclrtSynchronizeStream(stream); // dead-stream
    } else if (is("thread") || is("thread-default-stream")) {
        on_thread(is("thread") ? a : NULL);
    } else if (is("bad-index") || is("crash")) {
        put(COUNT, false, a); // bad-index crash
        if (is("crash"))
            abort();
    } else if (is("indefinite-matrix")) {
        const int64_t ones[] = {1, 1};
        aclTensor *matrix = aclCreateTensor(ones, 2, ACL_FLOAT, ones, 0, ACL_FORMAT_ND, ones, 1, x);
        fill_as(ACL_FLOAT, x, 1, 1, -1, a);
        aclnnLinalgCholeskyGetWorkspaceSize(matrix, false, matrix, &size, &executor);
        void *workspace = allocate(size);
        aclnnLinalgCholesky(workspace, size, executor, a); // indefinite-matrix
        aclrtFreeWithDevSync(workspace);
        aclDestroyTensor(matrix);
    } else if (is("lost-memory")) {
        for (volatile int i = 0; i < 3; i++)
            allocate(100); // lost-memory
    } else if (is("lost-tensor")) {
        view(x, ACL_FLOAT, 1, 1); // lost-tensor
    } else if (is("wrong-kind")) {
        aclrtMemcpy(x, BYTES, host, BYTES, ACL_MEMCPY_DEVICE_TO_HOST); // wrong-kind
    } else if (is("large-value") || is("infinite-value")) {
        fill_as(is("large-value") ? ACL_UINT8 : ACL_FLOAT16, x, COUNT, 1, 70000,
                a); // large-value infinite-value
    } else if (is("refusal")) {
        aclTensor *tensor = view(x, ACL_DOUBLE, 4, 1);
        aclnnInplaceFracGetWorkspaceSize(tensor, &size, &executor); // refusal
        aclDestroyTensor(tensor);
    }
}

static void fine_order(void)
{
    if (is("fine-carved")) {
        fill(x, COUNT / 2, 2, a);
        fill(x + 1, COUNT / 2, 2, b);
        follow(a, b);
        follow(b, a);
        frac(x, y, COUNT / 2, NULL, a);
        frac(x, y + COUNT / 2, COUNT / 2, NULL, b);
    } else if (is("fine-indices")) {
        put(3, false, a);
        put(4, false, b);
        fill(x, 3, 1, NULL);
        aclrtSynchronizeStream(a);
        read_back(x + 3, 1);
    } else if (is("fine-chain")) {
        fill(x, COUNT, 1, a);
        follow(b, a);
        follow(NULL, b);
        aclrtRecordEvent(event, NULL);
        for (aclrtEventRecordedStatus status = 0; status != ACL_EVENT_RECORDED_STATUS_COMPLETE;)
            aclrtQueryEventStatus(event, &status);
        read_back(x, COUNT);
    } else if (is("fine-workspace")) {
        void *workspace = allocate(4096);
        fill(x, COUNT, 1, a);
        frac(x, x + 1, 8, workspace, a);
        frac(x + 32, x + 33, 8, workspace, a);
        aclrtFreeWithDevSync(workspace);
    } else if (is("fine-forced")) {
        aclrtStream stream;
        aclrtCreateStream(&stream);
        fill(x, COUNT, 1, stream);
        aclrtDestroyStreamForce(stream);
    } else if (is("fine-values")) {
        fill_as(ACL_FLOAT16, x, COUNT, 1, 0.1, a);
        fill_as(ACL_UINT8, x, COUNT, 1, 255, a);
    }
}

static void pinned_memory(void)
{
    if (strncmp(scenario, "early-", strlen("early-")) == 0) {
        fill(x, COUNT, 1, a);
        download(a); // early-read early-write early-system-call early-with-handler
        usleep(20000);
        aclrtSynchronizeStream(b);
        if (is("early-with-handler"))
            signal(SIGSEGV, _exit);
        volatile uint32_t *bits = (uint32_t *)pinned + 7;
        int ends[2];
        if (is("early-system-call"))
            expect(pipe(ends) == 0 && write(ends[1], pinned, BYTES) == BYTES);
        else
            expect((is("early-write") ? *bits = 0x7ffa7ffa : *bits) == 0x7ffa7ffa);
        if (is("early-at-exit"))
            exit(0);
        aclrtSynchronizeStream(a);
        expect_download(NULL);
    } else if (is("fine-signals-and-forks")) {
        fill(x, COUNT, 1, a);
        download(a);
        expect(signal(SIGSEGV, SIG_DFL) == SIG_DFL);
        aclrtSynchronizeStream(a);
        if (fork() == 0)
            _exit((int)(pinned[COUNT - 1] = 0));
        wait(NULL);
        expect_download(NULL);
    } else if (is("fine-beside-target")) {
        fill(x, COUNT, 1, a);
        aclrtMemcpyAsync(pinned, 8, x, 8, ACL_MEMCPY_DEVICE_TO_HOST, a);
        pinned[2] = 1;
    } else if (is("fault-after-guard")) {
        fill(x, COUNT, 1, a);
        download(a);
        *(volatile char *)"read-only" = 0;
    } else if (is("fine-round-trip")) {
        upload(a);
        fill(x, COUNT, 1, a);
        download(a);
        download(a);
        aclrtMemsetAsync(x, BYTES, 0, BYTES, a);
        upload(a);
        aclrtMemcpyAsync(host, BYTES, x, BYTES, ACL_MEMCPY_DEVICE_TO_HOST, a);
        expect(host[9] == 1.5F);
        expect_download(NULL);
        pinned[0] = 2;
    } else if (is("fine-callback")) {
        aclrtSubscribeReport(pthread_self(), a);
        fill(x, COUNT, 1, a);
        download(a);
        aclrtLaunchCallback(expect_download, NULL, ACL_CALLBACK_BLOCK, a);
        put(0, false, a);
        download(a);
        aclrtProcessReport(-1);
        aclrtSynchronizeStream(a);
        expect(pinned[0] == 0 && pinned[1] == 1.5F);
    }
}

static void copy_both_ways(void *data)
{
    aclrtMemcpy(host, BYTES, x, BYTES, ACL_MEMCPY_DEVICE_TO_HOST); // race-in-callback
    aclrtMemcpy(data, BYTES, host, BYTES, ACL_MEMCPY_HOST_TO_DEVICE);
}

/* The later work is queued before the callback runs, or after. */
static void copy_in_callback(void)
{
    float *spare = allocate(BYTES);
    aclrtSubscribeReport(pthread_self(), a);
    fill(x, COUNT, 1, a);
    follow(NULL, a);
    aclrtLaunchCallback(copy_both_ways,
                        is("unwritten-in-callback") || is("race-in-callback") ? spare : y,
                        ACL_CALLBACK_BLOCK, a);
    if (is("fine-early-in-callback"))
        aclrtProcessReport(-1);
    follow(b, a);
    if (is("race-in-callback"))
        fill(x, COUNT, 1, NULL);
    else
        frac(y, x, COUNT, NULL, is("fine-crossing-in-callback") ? b : a); // unwritten-in-callback
    if (!is("fine-early-in-callback"))
        aclrtProcessReport(-1);
    aclrtFreeWithDevSync(spare);
}

static void *copy_on_thread(void *unused)
{
    aclrtMemcpy(x, BYTES, host, BYTES, ACL_MEMCPY_HOST_TO_DEVICE); // thread-copy
    return unused;
}

static void contexts(void)
{
    aclrtContext first, second;
    if (is("thread-copy")) {
        pthread_t thread;
        pthread_create(&thread, NULL, copy_on_thread, NULL);
        pthread_join(thread, NULL);
    } else if (is("launch-elsewhere") || is("destroy-elsewhere")) {
        aclrtGetCurrentContext(&first);
        aclrtCreateContext(&second, 0);
        if (is("launch-elsewhere"))
            fill(x, COUNT, 1, a); // launch-elsewhere
        else
            aclrtDestroyStream(a); // destroy-elsewhere
        aclrtDestroyContext(second);
        aclrtSetCurrentContext(first);
    }
}

int main(int count, char **words)
{
    int32_t device;
    scenario = words[count - 1];
    setenv("FOOTHILL_CPU_DEVICES", "2", 1);
    aclInit(NULL);
    if (is("tolerated")) {
        aclInit(NULL);
        aclrtGetDevice(&device);
        aclrtGetDevice(&device);
    }
    aclrtSetDevice(0);
    aclrtCreateStream(&a);
    aclrtCreateStream(&b);
    aclrtCreateEvent(&event);
    x = allocate(BYTES);
    y = allocate(BYTES);
    aclrtMallocHost((void **)&pinned, BYTES);
    memset(pinned, 0, BYTES);

    races();
    memory();
    if (strstr(scenario, "mapping-") || is("fine-mappings"))
        mappings();
    if (strstr(scenario, "graph-") || is("fine-graph"))
        graphs();
    if (is("no-update") || is("fine-update"))
        updated_graph();
    calls();
    fine_order();
    pinned_memory();
    if (strstr(scenario, "-in-callback"))
        copy_in_callback();
    contexts();

    aclrtSynchronizeDevice();
    aclrtDestroyStream(a);
    aclrtDestroyStream(b);
    aclrtDestroyEvent(event);
    aclrtFree(x);
    aclrtFree(y);
    aclrtFreeHost(pinned);
    aclrtResetDeviceForce(0);
    aclFinalize();
    return is("fine-status") ? 42 : 0;
}
