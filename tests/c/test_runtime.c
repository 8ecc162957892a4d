#include <unistd.h>

#include "support.h"

static void initialisation_counts_references(void **state)
{
    uint64_t left;
    REFUSED(aclrtSetDevice(0), 100001, "call aclInit");
    REFUSED(aclFinalize(), 100037, "not initialised");
    OK(aclInit(NULL));
    REFUSED(aclInit(NULL), 100002, "already");
    OK(aclFinalizeReference(&left));
    assert_int_equal(left, 1);
    OK(aclrtSetDevice(0));
    aclrtStream stream = new_stream();
    void *memory = new_memory(8);
    OK(aclFinalizeReference(NULL));
    REFUSED(aclrtSynchronizeStream(stream), 107017, "destroyed");
    OK(aclrtFree(memory));

    OK(aclInit(""));
    assert_int_equal(aclInit(NULL), 100002);
    OK(aclFinalize());
    REFUSED(aclrtSetDevice(0), 100001, "call aclInit");
}

static void aclnn_init_starts_the_runtime_too(void **state)
{
    OK(aclnnInit(NULL));
    OK(aclrtSetDevice(0));
    OK(aclInit(NULL));
    OK(aclnnFinalize());
    OK(aclrtSynchronizeDevice());
    OK(aclFinalize());
    assert_int_equal(aclrtSynchronizeDevice(), 107002);
}

static int start_with_file(const char *text)
{
    char path[] = "/tmp/foothill-config-XXXXXX";
    int file = mkstemp(path);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    close(file);
    int status = aclInit(path);
    unlink(path);
    return status;
}

static int init_with_file(const char *text)
{
    int status = start_with_file(text);
    return status ? status : aclFinalize();
}

static void *use_the_default_device(void *unused)
{
    int32_t device = -1;
    OK(aclrtGetDevice(&device) || aclrtFree(new_memory(8)) || aclrtSynchronizeStream(NULL));
    assert_int_equal(device, 1);
    return NULL;
}

static void the_config_file_may_name_a_default_device(void **state)
{
    setenv("FOOTHILL_CPU_DEVICES", "2", 1);
    OK(start_with_file("{\"defaultDevice\": {\r\n\t\"default_device\" : \"1\"}}"));
    run_on_threads(2, use_the_default_device, NULL);
    OK(aclFinalize());
    REFUSED(init_with_file("{\"defaultDevice\":{\"default_device\":2}}"), 107001, "default_device");
    OK(aclInit(NULL));
    REFUSED(aclrtSynchronizeStream(NULL), 107002, "aclrtSetDevice");
    OK(aclFinalize());
}

static void options_ask_for_what_is_done_anyway(void **state)
{
    int64_t value;
    aclCANNPackageVersion version;
    OK(aclsysGetCANNVersion(ACL_PKG_NAME_DRIVER, &version));
    assert_string_equal(version.version, "9.1.0");
    assert_string_equal(version.minorVersion, "1");
    REFUSED(aclsysGetCANNVersion(8, &version), 100000, "name is 8");
    OK(aclrtSetSysParamOpt(ACL_OPT_DETERMINISTIC, 1));
    REFUSED(aclrtSetSysParamOpt(ACL_OPT_DETERMINISTIC, 4), 100000, "value is 4");
    OK(aclrtGetSysParamOpt(ACL_OPT_DETERMINISTIC, &value));
    assert_int_equal(value, 1);
    REFUSED(aclrtGetSysParamOpt(3, &value), 100000, "opt is 3");
    REFUSED(aclrtCtxSetSysParamOpt(ACL_OPT_ENABLE_DEBUG_KERNEL, 1), 207000, "foothill check");
    REFUSED(aclrtSetDeviceSatMode(ACL_RT_OVERFLOW_MODE_SATURATION), 207000, "infinity");
    REFUSED(aclrtSetStreamOverflowSwitch(NULL, 2), 100000, "flag is 2");
    REFUSED(aclGetDeviceCapability(64, ACL_DEVICE_INFO_L2_SIZE, &value), 107001, "deviceId");
    REFUSED(aclGetDeviceCapability(0, 3, &value), 100000, "deviceInfo is 3");
}

static void the_config_file_must_be_json(void **state)
{
    OK(init_with_file("{}"));
    OK(init_with_file("\xef\xbb\xbf {\"dump\": {}}\r\n"));
    OK(init_with_file(" \r\n"));
    OK(init_with_file("{\"note\": {\"default_device\": \"99\"}}"));
    REFUSED(init_with_file("dump=1"), 100006, "JSON");
    REFUSED(init_with_file("{\n\"dump\": {},}"), 100006, "at line 2");
    REFUSED(init_with_file("{\"dump\": {}"), 100006, "is not JSON");
    REFUSED(init_with_file("[{}]"), 100006, "a JSON object");
    REFUSED(init_with_file("{\"defaultDevice\": {\"default_device\": \"1x\"}}"), 100006, "number");
    REFUSED(init_with_file("{\"defaultDevice\": {\"default_device\": -1}}"), 100006, "number");
    REFUSED(init_with_file("{\"defaultDevice\": 0}"), 100006, "number");

    enum { LIMIT = 4 << 20 };
    static char text[LIMIT + 2];
    memcpy(memset(text, ' ', LIMIT + 1), (char[]){'{', '}'}, 2);
    REFUSED(init_with_file(text), 100003, "the limit is 4 MiB");
    OK(init_with_file((text[LIMIT] = '\0', text)));
    REFUSED(aclInit("/no/such/acl.json"), 100003, "/no/such/acl.json");
    REFUSED(aclInit("/"), 100003, "not a regular file");
}

static uint32_t devices_with(const char *visible)
{
    uint32_t count;
    setenv("FOOTHILL_CPU_DEVICES", "8", 1);
    setenv("ASCEND_RT_VISIBLE_DEVICES", visible, 1);
    OK(aclInit(NULL));
    unsetenv("ASCEND_RT_VISIBLE_DEVICES");
    OK(aclrtGetDeviceCount(&count));
    REFUSED(aclrtSetDevice((int32_t)count), 107001, count ? "the devices are 0 to" : "VISIBLE");
    if (count > 0)
        OK(aclrtSetDevice((int32_t)count - 1));
    OK(aclFinalize());
    return count;
}

static void visible_devices_stop_at_the_first_oddity(void **state)
{
    assert_int_equal(devices_with(""), 8);
    assert_int_equal(devices_with(" 0,2,7 "), 3);
    assert_int_equal(devices_with("1, 2,3"), 1);
    assert_int_equal(devices_with("1,3,8"), 2);
    assert_int_equal(devices_with("3,1"), 1);
    assert_int_equal(devices_with("2,2"), 1);
    assert_int_equal(devices_with("-1"), 0);
}

static void *expect_a_fresh_thread(void *context)
{
    int32_t device;
    void *memory;
    assert_null(aclGetRecentErrMsg());
    OK(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL));
    REFUSED(aclrtGetDevice(&device), 107002, "aclrtSetDevice");
    REFUSED(aclrtMalloc(&memory, 8, ACL_MEM_MALLOC_HUGE_FIRST), 107002, "no device");
    REFUSED(aclrtSynchronizeStream(NULL), 107002, "no device");
    OK(aclrtSetCurrentContext(context));
    OK(aclrtGetDevice(&device));
    assert_int_equal(device, 1);
    return NULL;
}

static void contexts_and_errors_are_per_thread(void **state)
{
    aclrtContext first, second, current;
    int32_t device;
    OK(aclrtGetCurrentContext(&first));
    OK(aclrtCreateContext(&second, 1));
    OK(aclrtGetCurrentContext(&current));
    assert_ptr_equal(current, second);
    OK(aclrtSetCurrentContext(first));
    assert_int_equal(aclrtSetDevice(-1), 107001);
    run_on_threads(1, expect_a_fresh_thread, second);
    assert_true(message_has("deviceId is -1"));
    OK(aclrtGetDevice(&device));
    assert_int_equal(device, 0);

    REFUSED(aclrtDestroyContext(first), 100000, "default context");
    OK(aclrtSetCurrentContext(second));
    OK(aclrtDestroyContext(second));
    REFUSED(aclrtGetDevice(&device), 107002, "was destroyed");
    REFUSED(aclrtSetCurrentContext(second), 107002, "destroyed");
    REFUSED(aclrtDestroyContext(NULL), 100000, "NULL");
}

static void handles_outlive_a_reset(void **state)
{
    aclrtStream stream = new_stream();
    aclrtEvent event = new_event();
    float *data = new_floats(LARGE, 0);
    OK(launch_fill(data, LARGE, 3, stream));
    OK(aclrtResetDevice(0));
    assert_true(read_float(data + LARGE - 1) == 3);
    OK(aclrtDestroyEvent(event));
    OK(aclrtDestroyStream(stream));
    OK(aclrtDestroyStream(new_stream()));
    OK(aclrtResetDevice(0));
    OK(aclrtFree(data));

    OK(aclrtSetDevice(0) || aclrtSetDevice(0));
    OK(aclrtResetDeviceForce(0));
    REFUSED(aclrtResetDeviceForce(0), 107002, "reset already");
}

static void messages_come_newest_first_and_clear(void **state)
{
    aclGetRecentErrMsg();
    aclrtSetDevice(7);
    aclrtFree(NULL);
    assert_string_equal(aclGetRecentErrMsg(),
                        "aclrtFree: devPtr is NULL, but it is required (error 100000)\n"
                        "aclrtSetDevice: deviceId is 7; the devices are 0 to 1 (error 107001)");
    assert_null(aclGetRecentErrMsg());
    assert_int_equal(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL), 100000);
    assert_int_equal(aclrtGetLastError(ACL_RT_THREAD_LEVEL), 100000);
    OK(aclrtGetLastError(ACL_RT_THREAD_LEVEL));

    for (int i = 2; i <= 1000; i++)
        aclrtSetDevice(i);
    const char *log = aclGetRecentErrMsg();
    assert_ptr_equal(strstr(log, "aclrtSetDevice: deviceId is 1000;"), log);
    assert_int_equal(log[strlen(log) - 1], ')');
}

static void null_results_are_refused(void **state)
{
    int32_t number;
    REFUSED(aclrtGetDevice(NULL), 100000, "deviceId");
    REFUSED(aclrtGetDeviceCount(NULL), 100000, "count");
    REFUSED(aclrtGetRunMode(NULL), 100000, "runMode");
    REFUSED(aclrtGetVersion(&number, &number, NULL), 100000, "patchVersion");
    REFUSED(aclrtCreateContext(NULL, 0), 100000, "context");
    REFUSED(aclrtGetCurrentContext(NULL), 100000, "context");
    REFUSED(aclrtCreateStream(NULL), 100000, "stream");
    REFUSED(aclrtStreamQuery(NULL, NULL), 100000, "status");
    REFUSED(aclrtCreateEvent(NULL), 100000, "event");
    REFUSED(aclrtQueryEventStatus(new_event(), NULL), 100000, "status");
    REFUSED(aclrtDeviceCanAccessPeer(NULL, 0, 1), 100000, "canAccessPeer");
    REFUSED(aclrtMalloc(NULL, 8, ACL_MEM_MALLOC_HUGE_FIRST), 100000, "devPtr");
}

static void queries_need_no_initialisation(void **state)
{
    aclrtRunMode mode;
    int32_t major, minor, patch;
    OK(aclrtGetRunMode(&mode));
    assert_int_equal(mode, 1);
    OK(aclrtGetVersion(&major, &minor, &patch));
    assert_true(major >= 1);
    assert_string_equal(aclrtGetSocName(), "Ascend910B3");
    assert_int_equal(aclDataTypeSize(ACL_COMPLEX128), 16);
    assert_int_equal(aclDataTypeSize(ACL_DT_UNDEFINED), 0);
}

static void float16_rounds_to_nearest_even(void **state)
{
    assert_true(aclFloat16ToFloat(0x3c00) == 1 && aclFloat16ToFloat(0xfbff) == -65504);
    assert_true(aclFloat16ToFloat(1) == 0x1p-24F);
    for (aclFloat16 half = 0; half < 0x7c00; half++) {
        float low = aclFloat16ToFloat(half);
        float middle = (low + (half == 0x7bff ? 65536 : aclFloat16ToFloat(half + 1))) / 2;
        assert_int_equal(aclFloatToFloat16(-low), half | 0x8000);
        assert_int_equal(aclFloatToFloat16(middle), half + (half & 1));
        assert_int_equal(aclFloatToFloat16(middle * (1 - 0x1p-23F)), half);
        assert_int_equal(aclFloatToFloat16(middle * (1 + 0x1p-23F)), half + 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(initialisation_counts_references),
        cmocka_unit_test(aclnn_init_starts_the_runtime_too),
        cmocka_unit_test(the_config_file_must_be_json),
        cmocka_unit_test(the_config_file_may_name_a_default_device),
        DEVICE_TEST(options_ask_for_what_is_done_anyway),
        cmocka_unit_test(visible_devices_stop_at_the_first_oddity),
        DEVICE_TEST(contexts_and_errors_are_per_thread),
        DEVICE_TEST(handles_outlive_a_reset),
        DEVICE_TEST(messages_come_newest_first_and_clear),
        DEVICE_TEST(null_results_are_refused),
        cmocka_unit_test(queries_need_no_initialisation),
        cmocka_unit_test(float16_rounds_to_nearest_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
