#include "support.h"

enum { PAGE = 2 << 20, FLOATS = PAGE / sizeof(float) };
static const size_t ONE = PAGE, TWO = 2 * ONE, THREE = 3 * ONE;

static aclrtPhysicalMemProp on_device(uint32_t id)
{
    return (aclrtPhysicalMemProp){.memAttr = ACL_HBM_MEM_HUGE,
                                  .location = {id, ACL_MEM_LOCATION_TYPE_DEVICE}};
}

static aclrtDrvMemHandle new_physical(size_t bytes)
{
    aclrtDrvMemHandle handle;
    aclrtPhysicalMemProp properties = on_device(0);
    OK(aclrtMallocPhysical(&handle, bytes, &properties, 0));
    return handle;
}

static char *reserve(size_t bytes)
{
    void *address;
    OK(aclrtReserveMemAddress(&address, bytes, 0, NULL, 1));
    return address;
}

/* The mapping keeps the memory. */
static void map_new(char *address, size_t bytes)
{
    aclrtDrvMemHandle handle = new_physical(bytes);
    OK(aclrtMapMem(address, bytes, 0, handle, 0) || aclrtFreePhysical(handle));
}

static size_t free_bytes(void)
{
    size_t left, total;
    OK(aclrtGetMemInfo(ACL_HBM_MEM, &left, &total));
    return left;
}

static void views_and_copies_span_mappings(void **state)
{
    size_t before = free_bytes();
    char *start = reserve((size_t)1 << 36);
    float *floats = (float *)start, pair[2];
    assert_true((uintptr_t)start % ONE == 0 && free_bytes() == before);
    map_new(start + TWO, ONE);
    map_new(start, TWO);
    assert_true(free_bytes() == before - THREE);

    OK(launch_fill(floats, 3 * (int64_t)FLOATS, 2.25F, NULL));
    OK(launch_frac(floats + FLOATS, floats + FLOATS, FLOATS + 1, NULL) || aclrtSynchronizeDevice());
    OK(aclrtMemcpy(pair, sizeof pair, start + TWO - 4, sizeof pair, ACL_MEMCPY_DEVICE_TO_HOST));
    assert_true(pair[0] == 0.25F && pair[1] == 0.25F);
    assert_true(read_float((float *)(start + TWO) + 1) == 2.25F);

    REFUSED(launch_fill(floats, 3 * (int64_t)FLOATS + 1, 0, NULL), 161002,
            "byte 6291456 is not mapped");
    OK(aclrtUnmapMem(start));
    REFUSED(aclrtMemset(start + TWO - 1, 2, 0, 2), 100000, "byte 4194303 is not mapped");
    REFUSED(aclrtMemset(start + TWO, SIZE_MAX / 4, 0, SIZE_MAX / 4), 100000, "which has");

    /* Only the view need be mapped, and not the address that it counts from. */
    int64_t count = 4;
    uint64_t bytes;
    aclOpExecutor *executor;
    aclTensor *view = aclCreateTensor(&count, 1, ACL_FLOAT, NULL, 2 * (int64_t)FLOATS,
                                      ACL_FORMAT_ND, &count, 1, start);
    OK(aclnnInplaceFracGetWorkspaceSize(view, &bytes, &executor) || aclDestroyTensor(view));
    OK(aclnnInplaceFrac(NULL, 0, executor, NULL) || aclrtSynchronizeDevice());
    assert_true(read_float((float *)(start + TWO) + 1) == 0.25F);
    OK(aclrtUnmapMem(start + TWO) || aclrtReleaseMemAddress(start));
    assert_true(free_bytes() == before);
}

static void physical_memory_keeps_its_contents(void **state)
{
    char *first = reserve(TWO), *second = reserve(1);
    aclrtDrvMemHandle handle = new_physical(ONE + 1);
    aclrtStream stream = new_stream();
    OK(aclrtMapMem(first, TWO, 0, handle, 0));
    for (int value = 1; value <= 20; value++)
        OK(launch_fill((float *)first, 2 * (int64_t)FLOATS, (float)value, stream));
    OK(aclrtUnmapMem(first)); /* waits for the fills */
    OK(aclrtMapMem(second, ONE, ONE, handle, 0));
    assert_true(read_float((float *)second + FLOATS - 1) == 20);

    OK(aclrtMapMem(first, TWO, 0, handle, 0) || aclrtFreePhysical(handle));
    OK(launch_fill((float *)second, 1, 7, stream) || aclrtSynchronizeStream(stream));
    assert_true(read_float((float *)first + FLOATS) == 7 && read_float((float *)first) == 20);
    OK(aclrtUnmapMem(first) || aclrtUnmapMem(second));
    OK(aclrtReleaseMemAddress(first) || aclrtReleaseMemAddress(second));
}

static void bad_requests_are_refused(void **state)
{
    void *address;
    size_t size;
    aclrtPhysicalMemProp good = on_device(0), absent = on_device(9), on_host = {0};
    OK(aclrtMemGetAllocationGranularity(&good, ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM, &size));
    assert_int_equal(size, PAGE);
    REFUSED(aclrtMemGetAllocationGranularity(NULL, 0, &size), 100000, "prop is NULL");
    REFUSED(aclrtMallocPhysical(&address, ONE, &absent, 0), 107001, "prop->location.id is 9");
    REFUSED(aclrtMallocPhysical(&address, ONE, &on_host, 0), 100000, "prop->location.type is 0");
    REFUSED(aclrtMallocPhysical(&address, 0, &good, 0), 100000, "size is 0");
    REFUSED(aclrtMallocPhysical(&address, ONE, &good, 1), 100000, "flags is 1");
    REFUSED(aclrtMallocPhysical(&address, SIZE_MAX, &good, 0), 207001, "not enough memory");
    REFUSED(aclrtMallocPhysical(&address, (size_t)1 << 46, &good, 0), 207001, "not enough memory");
    REFUSED(aclrtReserveMemAddress(&address, ONE, 3, NULL, 0), 100000, "alignment is 3");
    REFUSED(aclrtReserveMemAddress(&address, ONE, 0, &size, 0), 207000, "expectPtr");
    REFUSED(aclrtReserveMemAddress(&address, ONE, 0, NULL, 2), 100000, "flags is 2");
    OK(aclrtReserveMemAddress(&address, ONE, 1 << 30, NULL, 0));
    assert_true((uintptr_t)address % (1 << 30) == 0);
    OK(aclrtReleaseMemAddress(address));
}

static void misuses_are_refused(void **state)
{
    char *start = reserve(THREE), *plain = new_memory(64);
    aclrtDrvMemHandle handle = new_physical(TWO), other;
    aclrtPhysicalMemProp elsewhere = on_device(1);
    REFUSED(aclrtMapMem(plain, ONE, 0, handle, 0), 107000, "not from aclrtReserveMemAddress");
    REFUSED(aclrtMapMem(start + 4096, ONE, 0, handle, 0), 107008, "4096 bytes into");
    REFUSED(aclrtMapMem(start, 4096, 0, handle, 0), 100000, "size is 4096");
    REFUSED(aclrtMapMem(start, TWO, ONE, handle, 0), 107000, "handle has only");
    REFUSED(aclrtMapMem(start + TWO, TWO, 0, handle, 0), 107000, "the reservation has only");
    REFUSED(aclrtMapMem(start, ONE, 0, NULL, 0), 100000, "handle");
    OK(aclrtMapMem(start + ONE, TWO, 0, handle, 0));
    REFUSED(aclrtMapMem(start, TWO, 0, handle, 0), 107000, "mapped already");
    OK(aclrtMallocPhysical(&other, ONE, &elsewhere, 0));
    REFUSED(aclrtMapMem(start, ONE, 0, other, 0), 107000, "handle is on device 1");

    REFUSED(aclrtFree(start + ONE), 107000, "not from aclrtMalloc");
    REFUSED(aclrtUnmapMem(start), 107000, "is not mapped");
    REFUSED(aclrtUnmapMem(start + TWO), 107000, "into a mapping");
    REFUSED(aclrtReleaseMemAddress(start), 107000, "still has 1 mapping");
    OK(aclrtUnmapMem(start + ONE) || aclrtFreePhysical(handle) || aclrtFreePhysical(other));
    REFUSED(aclrtFreePhysical(handle), 107017, "was destroyed");
    REFUSED(aclrtReleaseMemAddress(start + ONE), 107000, "into a reservation");
    OK(aclrtReleaseMemAddress(start) || aclrtFree(plain));
    REFUSED(aclrtReleaseMemAddress(start), 107000, "released already");
}

static void a_setting_caps_each_device(void **state)
{
    size_t left, total;
    void *memory, *pinned;
    aclrtPhysicalMemProp properties = on_device(0);
    OK(aclFinalize() || setenv("FOOTHILL_MEMORY", " 0.25 GiB ", 1));
    OK(aclInit(NULL) || unsetenv("FOOTHILL_MEMORY") || aclrtSetDevice(0));
    OK(aclrtGetMemInfo(ACL_HBM_MEM, &left, &total));
    assert_true(total == 1 << 28 && left <= total);
    void *most = new_memory(left - ONE);
    REFUSED(aclrtMalloc(&memory, ONE, ACL_MEM_MALLOC_HUGE_FIRST), 207001, "FOOTHILL_MEMORY");
    REFUSED(aclrtMallocPhysical(&memory, ONE, &properties, 0), 207001, "FOOTHILL_MEMORY");
    if (is_on_cpu())
        OK(aclrtSetDevice(1) || aclrtFree(new_memory(TWO)) || aclrtSetDevice(0));
    OK(aclrtMallocHost(&pinned, TWO) || aclrtFreeHost(pinned) || aclrtFree(most));
    assert_true(free_bytes() == left);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(views_and_copies_span_mappings),
        DEVICE_TEST(physical_memory_keeps_its_contents),
        DEVICE_TEST(bad_requests_are_refused),
        DEVICE_TEST(misuses_are_refused),
        DEVICE_TEST(a_setting_caps_each_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
