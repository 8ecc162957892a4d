/* Random arguments, valid and not, for every public call. Each must return, a failure must leave a
 * message, and the sanitizers must see nothing. */
#include <math.h>

#include "acl/acl_op_compiler.h"
#include "acl/acl_prof.h"
#include "acl/foothill.h"
#include "every_operator.h"
#include "hccl/hccl.h"
#include "support.h"

#define PICK(type, ...)                                                                            \
    ((type[]){__VA_ARGS__})[random_below(sizeof((type[]){__VA_ARGS__}) / sizeof(type))]

enum { BYTES = 1 << 16, MOST_MADE = 256, TRIES = 12 };

/* Most arguments follow the theme, so that many calls get past their checks. */
static struct {
    aclDataType dtype;
    int64_t dims[4];
    int rank, oddity;
} theme;

static struct {
    void *device, *pinned, *made[MOST_MADE];
    int count;
    aclrtStream stream;
    aclrtEvent event;
    aclrtContext context;
    HcclComm comm;
} own;

static bool is_odd(void)
{
    return (int)random_below(100) < theme.oddity;
}

static void *kept(void *descriptor)
{
    if (own.count < MOST_MADE)
        own.made[own.count++] = descriptor;
    return descriptor;
}

static void *or_wrong(void *handle)
{
    return is_odd() && random_below(4) == 0 ? PICK(void *, NULL, own.event, own.stream, own.device,
                                                   (void *)((uintptr_t)handle + 16))
                                            : handle;
}

static int64_t any_integer(void)
{
    return is_odd() ? PICK(int64_t, -9, -1, 3, 9, 70, INT32_MAX, INT64_MAX, INT64_MIN)
                    : (int64_t)random_below(2);
}

static double any_real(void)
{
    return is_odd() ? PICK(double, -1, 0, 2, 1e30, INFINITY, NAN) : 0.5;
}

static bool any_bool(void)
{
    return random_below(2);
}

/* These may be the length of an array, which the library can only believe. */
static uint64_t any_uint64_t(void)
{
    return is_odd() ? random_below(70) : 1;
}

static uint32_t any_uint32_t(void)
{
    return (uint32_t)random_below(is_odd() ? 70 : 2);
}

static size_t any_size_t(void)
{
    return is_odd() ? PICK(size_t, 0, 1, BYTES + 1, SIZE_MAX / 2, SIZE_MAX) : 64;
}

static aclDataType any_aclDataType(void)
{
    return is_odd() ? PICK(aclDataType, ACL_INT64, ACL_INT64, ACL_BOOL, ACL_FLOAT, ACL_INT32,
                           (aclDataType)random_below(45))
                    : theme.dtype;
}

static void *any_void(void)
{
    return is_odd() ? PICK(void *, NULL, own.pinned, (char *)own.device + 8) : own.device;
}

static void *any_room(void)
{
    static max_align_t room[1024];
    return is_odd() ? NULL : memset(room, 0, sizeof room);
}

static char *any_char(void)
{
    static char text[256];
    snprintf(text, sizeof text, "%s",
             PICK(const char *, "BNSD", "BSH", "", "none", "ij,jk->ik", "...i->i", "%s%n"));
    return is_odd() && any_bool() ? NULL : text;
}

static aclTensor *new_tensor(void)
{
    int64_t dims[4], strides[4], count = 1, room = BYTES;
    int rank = is_odd() ? (int)random_below(5) : theme.rank;
    for (int axis = rank - 1; axis >= 0; count *= dims[axis--]) {
        dims[axis] = is_odd() ? (int64_t)random_below(4) : theme.dims[axis];
        strides[axis] = is_odd() ? PICK(int64_t, 0, 1, 7, count, count, -1, INT64_MAX) : count;
    }
    return aclCreateTensor(dims, (uint64_t)rank, any_aclDataType(), strides,
                           is_odd() ? any_integer() : 0, ACL_FORMAT_ND, &room, 1,
                           (char *)own.device + random_below(8) * BYTES / 8);
}

static aclTensor *any_aclTensor(void)
{
    return or_wrong(kept(new_tensor()));
}

static aclScalar *new_scalar(void)
{
    return any_bool() ? aclCreateScalar(&(int64_t){any_integer()}, ACL_INT64)
                      : aclCreateScalar(&(double){any_real()}, ACL_DOUBLE);
}

static aclScalar *any_aclScalar(void)
{
    return or_wrong(kept(new_scalar()));
}

static aclIntArray *any_aclIntArray(void)
{
    int64_t items[] = {any_integer(), any_integer(), any_integer(), any_integer()};
    return or_wrong(kept(aclCreateIntArray(any_bool() ? items : theme.dims,
                                           any_bool() ? (uint64_t)theme.rank : random_below(5))));
}

static aclFloatArray *any_aclFloatArray(void)
{
    return or_wrong(kept(
        aclCreateFloatArray((float[]){(float)any_real(), (float)any_real()}, random_below(3))));
}

static aclBoolArray *any_aclBoolArray(void)
{
    return or_wrong(
        kept(aclCreateBoolArray((bool[]){any_bool(), any_bool(), any_bool()}, is_odd() ? 2 : 3)));
}

static aclTensorList *any_aclTensorList(void)
{
    const aclTensor *members[] = {kept(new_tensor()), kept(new_tensor())};
    return or_wrong(kept(aclCreateTensorList(members, is_odd() ? random_below(2) : 2)));
}

static aclScalarList *any_aclScalarList(void)
{
    const aclScalar *members[] = {kept(new_scalar()), kept(new_scalar())};
    return or_wrong(kept(aclCreateScalarList(members, is_odd() ? random_below(2) : 2)));
}

static aclOpExecutor *any_aclOpExecutor(void)
{
    aclOpExecutor *executor = NULL;
    aclnnInplaceFracGetWorkspaceSize(any_aclTensor(), &(uint64_t){0}, &executor);
    return or_wrong(kept(executor));
}

static aclrtStream any_aclrtStream(void)
{
    return or_wrong(own.stream);
}

static aclrtEvent any_aclrtEvent(void)
{
    return or_wrong(own.event);
}

static aclrtContext any_aclrtContext(void)
{
    return or_wrong(own.context);
}

static HcclComm any_HcclComm(void)
{
    return or_wrong(own.comm);
}

static aclrtTaskGrp any_aclrtTaskGrp(void)
{
    return any_aclrtStream();
}

static aclmdlRI any_aclmdlRI(void)
{
    aclmdlRI graph = NULL;
    aclmdlRICaptureBegin(own.stream, ACL_MODEL_RI_CAPTURE_MODE_RELAXED);
    aclrtMemsetAsync(own.device, 8, 0, 8, own.stream);
    aclmdlRICaptureEnd(own.stream, &graph);
    return or_wrong(graph);
}

static void do_nothing(void *data)
{
}

static aclrtCallback any_aclrtCallback(void)
{
    return is_odd() ? NULL : do_nothing;
}

static HcclConfigValue any_HcclConfigValue(void)
{
    return (HcclConfigValue){(int32_t)any_integer()};
}

static void set_up(void)
{
    OK(start_runtime(NULL) || aclrtGetCurrentContext(&own.context) ||
       aclrtMallocHost(&own.pinned, BYTES));
    own.device = new_memory(BYTES);
    own.stream = new_stream();
    own.event = new_event();
    memset(own.pinned, 0, BYTES);
    OK(aclrtMemset(own.device, BYTES, 0, BYTES) || HcclCommInitAll(1, &(int32_t){0}, &own.comm));
}

/* The call may have ended any of them already. */
static void tear_down(void)
{
    while (HcclGroupEnd() == 0)
        continue;
    aclrtSynchronizeStream(own.stream);
    HcclCommDestroy(own.comm);
    aclrtFree(own.device);
    aclrtFreeHost(own.pinned);
    aclnnFinalize();
    aclFinalize();
}

static void next_theme(void)
{
    while (own.count > 0) {
        void *made = own.made[--own.count];
        (void)(aclDestroyTensor(made) && aclDestroyScalar(made) && aclDestroyIntArray(made) &&
               aclDestroyFloatArray(made) && aclDestroyBoolArray(made) &&
               aclDestroyTensorList(made) && aclDestroyScalarList(made) &&
               aclDestroyAclOpExecutor(made));
    }
    theme.dtype = PICK(aclDataType, ACL_FLOAT, ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_INT64,
                       ACL_INT8, ACL_BOOL, ACL_COMPLEX64);
    theme.rank = (int)random_below(5);
    theme.oddity = PICK(int, 0, 3, 10, 30);
    for (int axis = 0; axis < 4; axis++)
        theme.dims[axis] = PICK(int64_t, 1, 1, 1, 2, 2, 3, 0);
    aclGetRecentErrMsg();
}

static uint64_t workspace_bytes;
static aclOpExecutor *executor;
static int launches;

static void finish(const char *name, int status,
                   aclnnStatus (*launch)(void *, uint64_t, aclOpExecutor *, aclrtStream))
{
    void *workspace = NULL;
    if (status == 0 && workspace_bytes > 0 && workspace_bytes < 64 << 20)
        workspace = new_memory(workspace_bytes);
    if (status == 0)
        status = launch(workspace, workspace_bytes, kept(executor), own.stream);
    assert_true(status == 0 || message_has(name));
    launches += status == 0;
    aclrtSynchronizeStream(own.stream);
    if (workspace)
        OK(aclrtFree(workspace));
}

/* A valid wait for a value that nothing writes would rightly never end. */
static void write_and_wait(void *address, uint64_t value, uint32_t flag, aclrtStream stream)
{
    aclrtValueWrite(address, value, 0, stream);
    aclrtValueWait(address, value, flag, stream);
}

#define OPERATOR(name, ...)                                                                        \
    static void try_##name(void)                                                                   \
    {                                                                                              \
        finish(#name, name##GetWorkspaceSize(__VA_ARGS__, &workspace_bytes, &executor), name);     \
    }
#define aclrtValueWait(...) write_and_wait(__VA_ARGS__)
#define CALL(name, arguments)                                                                      \
    static void try_##name(void)                                                                   \
    {                                                                                              \
        name arguments;                                                                            \
    }
#include "every_call.h"
#undef OPERATOR
#undef CALL

static void operators(void **state)
{
#define OPERATOR(name, ...) try_##name,
#define CALL(name, arguments)
    static void (*const tries[])(void) = {
#include "every_call.h"
    };
#undef OPERATOR
#undef CALL
    const int count = sizeof tries / sizeof *tries, each = 4 * TRIES * stress_rounds();
    set_up();
    for (int i = 0; i < count * each; i++) {
        next_theme();
        if (i % each == 0)
            OK(aclrtMemset(own.device, BYTES, 0, BYTES));
        tries[i / each]();
    }
    tear_down();
    assert_true(count > 500 && launches > count * each / 10);
}

__attribute__((weak)) void __lsan_disable(void); // NOLINT(bugprone-reserved-identifier)

static void other_calls(void **state)
{
#define OPERATOR(name, ...)
#define CALL(name, arguments) try_##name,
    static void (*const tries[])(void) = {
#include "every_call.h"
    };
    /* Some give the caller memory to free, and it is not known here which. */
    if (__lsan_disable)
        __lsan_disable();
    const int count = sizeof tries / sizeof *tries, each = TRIES * stress_rounds();
    for (int i = 0; i < count * each; i++) {
        set_up();
        next_theme();
        tries[i / each]();
        tear_down();
    }
    assert_true(count > 100);
}

int main(void)
{
    setenv("HCCL_IF_IP", "127.0.0.1", 1);
    setenv("FOOTHILL_HCCL_TIMEOUT", "0.01", 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(operators), cmocka_unit_test(other_calls)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
