#include <unistd.h>

#include "support.h"

static size_t free_bytes(void)
{
    size_t available, total;
    OK(aclrtGetMemInfo(ACL_HBM_MEM, &available, &total));
    assert_in_range(available, 1, total);
    return available;
}

/* A real GPU hands out memory in large blocks, and other processes share it. */
static bool counts_bytes_exactly(void)
{
    const char *libraries = getenv("LD_LIBRARY_PATH");
    return is_on_cpu() || (libraries && strstr(libraries, "simulated"));
}

static void allocations_are_aligned_and_freed_once(void **state)
{
    const size_t sizes[] = {1, 33, 4097, (2 << 20) - 16, 5 << 20};
    for (int i = 0; i < 5; i++) {
        char *device, *tight, *cached, *host;
        OK(aclrtMalloc((void **)&device, sizes[i], 12345));
        OK(aclrtMallocAlign32((void **)&tight, sizes[i], ACL_MEM_MALLOC_HUGE1G_ONLY));
        OK(aclrtMallocCached((void **)&cached, sizes[i], ACL_MEM_MALLOC_NORMAL_ONLY));
        OK(aclrtMallocHost((void **)&host, sizes[i]));
        OK(((uintptr_t)device | (uintptr_t)tight | (uintptr_t)cached | (uintptr_t)host) % 256);
        REFUSED(aclrtFree(device + 1), 107000, "1 bytes into");
        REFUSED(aclrtFree(host), 107000, "is from aclrtMallocHost");
        REFUSED(aclrtFreeHost(device), 107000, "is from aclrtMalloc;");
        OK(aclrtFree(device) || aclrtFreeWithDevSync(tight) || aclrtFree(cached) ||
           aclrtFreeHost(host));
        REFUSED(aclrtFree(device), 107000, "freed already");
    }
    REFUSED(aclrtFree(NULL), 100000, "NULL");
    REFUSED(aclrtFreeHost(NULL), 100000, "NULL");
}

static void lack_of_memory_is_an_error(void **state)
{
    void *memory = NULL;
    size_t before = free_bytes(), total;
    REFUSED(aclrtMalloc(&memory, 0, ACL_MEM_MALLOC_HUGE_FIRST), 100000, "size is 0");
    REFUSED(aclrtMalloc(&memory, SIZE_MAX, ACL_MEM_MALLOC_HUGE_FIRST), 207001, "not enough");
    REFUSED(aclrtMalloc(&memory, before + 1, ACL_MEM_MALLOC_HUGE_FIRST), 207001, "not enough");
    REFUSED(aclrtMallocHost(&memory, (size_t)1 << 46), 207001, "not enough");
    assert_null(memory);
    if (counts_bytes_exactly())
        assert_int_equal(free_bytes(), before);
    OK(aclrtGetMemInfo(ACL_DDR_MEM, &before, &total));
    assert_int_equal(before + total, 0);
    REFUSED(aclrtGetMemInfo(18, &before, &total), 100000, "attr is 18");
}

static void large_allocations_ask_for_huge_pages(void **state)
{
    char line[512];
    SKIP_UNLESS(is_on_cpu() && access("/sys/kernel/mm/transparent_hugepage/enabled", R_OK) == 0);
    void *memory = new_memory(8 << 20);
    OK((uintptr_t)memory % (2 << 20));
    FILE *maps = fopen("/proc/self/smaps", "r");
    uintptr_t start, end;
    while (fgets(line, sizeof line, maps))
        if (sscanf(line, "%lx-%lx", &start, &end) == 2 && start <= (uintptr_t)memory &&
            (uintptr_t)memory < end)
            break;
    while (fgets(line, sizeof line, maps) && !strstr(line, "VmFlags")) {
    }
    fclose(maps);
    assert_non_null(strstr(line, " hg"));
    OK(aclrtFree(memory));
}

static void freed_memory_lasts_until_its_work_ends(void **state)
{
    aclrtStream first = new_stream(), second = new_stream();
    aclrtEvent opened = new_event();
    size_t before = free_bytes();
    float *used = new_floats(2 * LARGE, 1.25F);
    float *unused = new_floats(2 * LARGE, 0);
    float *out = new_floats(2, 0);
    hold(first);
    OK(aclrtRecordEvent(opened, first) || aclrtStreamWaitEvent(second, opened));
    OK(launch_frac(used, out, 1, first) || launch_frac(used + LARGE, out + 1, 1, second));
    OK(aclrtFree(used) || aclrtFree(unused));
    if (counts_bytes_exactly())
        assert_in_range(before - free_bytes(), 8 * LARGE, 9 * LARGE);
    let_go(first);
    OK(aclrtSynchronizeDevice());
    assert_true(read_float(out) == 0.25F && read_float(out + 1) == 0.25F);
    OK(aclrtFree(out));
    if (counts_bytes_exactly())
        assert_int_equal(free_bytes(), before);
}

static void copies_check_their_sizes(void **state)
{
    char host[16] = "abcdefghijklmno", back[16] = "";
    char *device = new_memory(16);
    OK(aclrtMemcpy(device, 16, host, 16, ACL_MEMCPY_DEVICE_TO_HOST)); /* the kind is ignored */
    REFUSED(aclrtMemcpy(device, 4, back, 5, ACL_MEMCPY_HOST_TO_DEVICE), 100000, "destMax");
    REFUSED(aclrtMemcpy(device + 8, 16, back, 9, ACL_MEMCPY_HOST_TO_DEVICE), 100000, "allocation");
    REFUSED(aclrtMemcpy(back, 16, NULL, 1, ACL_MEMCPY_DEVICE_TO_HOST), 100000, "src");
    REFUSED(aclrtMemcpy(back, SIZE_MAX, host, SIZE_MAX, ACL_MEMCPY_HOST_TO_HOST), 100000,
            "63 bits");
    REFUSED(aclrtMemset(device, 4, 0, 5), 100000, "maxCount");
    REFUSED(aclrtMemsetAsync(device, 99, 0, 17, NULL), 100000, "allocation");
    REFUSED(aclrtMemcpyAsync(back, 16, host, 16, ACL_MEMCPY_HOST_TO_HOST, NULL), 207000,
            "HOST_TO_HOST");
    REFUSED(aclrtMemcpyAsync(back, 16, device, 16, 8, NULL), 100000, "kind is 8");
    OK(aclrtMemcpy(NULL, 0, NULL, 0, ACL_MEMCPY_DEFAULT) || aclrtMemset(NULL, 0, 0, 0));
    OK(aclrtMemset(device + 1, 15, 0x100 + '-', 2));
    OK(aclrtMemcpy(back, 16, device, 16, ACL_MEMCPY_DEVICE_TO_HOST));
    assert_string_equal(back, "a--defghijklmno");
    OK(aclrtFree(device));
}

static void an_overlapping_copy_reads_first(void **state)
{
    enum { COUNT = LARGE };
    int32_t *numbers = malloc(COUNT * sizeof *numbers);
    for (int i = 0; i < COUNT; i++)
        numbers[i] = i;
    size_t bytes = (COUNT - 3) * sizeof *numbers;
    OK(aclrtMemcpy(numbers + 3, bytes, numbers, bytes, ACL_MEMCPY_HOST_TO_HOST));
    for (int i = 3; i < COUNT; i++)
        assert_int_equal(numbers[i], i - 3);
    free(numbers);
}

static void an_overlapping_copy_on_a_device_reads_first(void **state)
{
    char text[] = "abcdefg";
    char *device = new_memory(8);
    OK(aclrtMemcpy(device, 8, text, 8, ACL_MEMCPY_HOST_TO_DEVICE));
    OK(aclrtMemcpyAsync(device + 2, 5, device, 5, ACL_MEMCPY_DEVICE_TO_DEVICE, NULL));
    OK(aclrtMemcpyAsync(text, 8, device, 8, ACL_MEMCPY_DEVICE_TO_HOST, NULL));
    OK(aclrtMemset(text, 8, '-', 1));
    assert_string_equal(text, "-babcde");
    OK(aclrtFree(device));
}

static void freeing_pinned_memory_waits_for_no_stream(void **state)
{
    float *pinned, *device = new_floats(1, 0);
    OK(aclrtMallocHost((void **)&pinned, sizeof *pinned));
    *pinned = 3;
    hold(NULL);
    OK(aclrtMemcpyAsync(device, 4, pinned, 4, ACL_MEMCPY_HOST_TO_DEVICE, NULL) ||
       aclrtFreeHost(pinned));
    OK(aclrtMallocHost((void **)&pinned, 1) || aclrtFreeHost(pinned));
    let_go(NULL);
    OK(aclrtSynchronizeStream(NULL));
    assert_true(read_float(device) == 3);
    OK(aclrtFree(device));
}

static void only_a_cpu_works_on_memory_that_is_not_its_own(void **state)
{
    float pageable = 0;
    if (is_on_cpu()) {
        OK(launch_fill(&pageable, 1, 2, NULL) || aclrtSynchronizeStream(NULL));
        assert_true(pageable == 2);
        return;
    }
    REFUSED(launch_fill(&pageable, 1, 2, NULL), 161002, "must be from aclrtMalloc");
    SKIP_UNLESS(device_count() > 1);
    float *first = new_floats(1, 0);
    OK(aclrtSetDevice(1));
    REFUSED(launch_fill(first, 1, 2, NULL), 161002, "selfRef is on device 0");
}

static void pitched_copies_leave_the_gaps(void **state)
{
    char back[13] = "";
    char *device = new_memory(12);
    OK(aclrtMemset(device, 12, '.', 12));
    OK(aclrtMemcpy2d(device, 4, "abXcdXef", 3, 2, 3, ACL_MEMCPY_HOST_TO_DEVICE));
    OK(aclrtMemcpy(back, 12, device, 12, ACL_MEMCPY_DEVICE_TO_HOST));
    assert_string_equal(back, "ab..cd..ef..");
    REFUSED(aclrtMemcpy2d(device, 1, back, 3, 2, 3, ACL_MEMCPY_HOST_TO_DEVICE), 100000, "dpitch");
    REFUSED(aclrtMemcpy2d(device, 4, back, 1, 1, 5242881, ACL_MEMCPY_HOST_TO_DEVICE), 100000,
            "height");
    REFUSED(aclrtMemcpy2d(device, 4, device, 4, 2, 3, ACL_MEMCPY_DEVICE_TO_DEVICE), 100000,
            "kind is 3");
    OK(aclrtFree(device));
}

static void only_pinned_copies_are_asynchronous(void **state)
{
    float *device = new_floats(LARGE, 0);
    float *pinned, pageable = 0;
    OK(aclrtMallocHost((void **)&pinned, 2 * sizeof *pinned));
    OK(launch_fill(device, LARGE, 5, NULL));
    OK(aclrtMemcpyAsync(&pageable, 4, device + LARGE - 1, 4, ACL_MEMCPY_DEVICE_TO_HOST, NULL));
    assert_true(pageable == 5);

    hold(NULL);
    pinned[0] = 1;
    pinned[1] = 2;
    OK(aclrtMemcpyAsync(pinned, 4, device, 4, ACL_MEMCPY_DEVICE_TO_HOST, NULL));
    OK(aclrtMemcpyAsync(device, 4, pinned + 1, 4, ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE, NULL));
    OK(aclrtMemsetAsync(device + 1, 4, 0, 4, NULL));
    pinned[1] = 3;
    assert_true(pinned[0] == 1 && read_float(device + 1) == 5);
    let_go(NULL);
    OK(aclrtSynchronizeStream(NULL));
    assert_true(pinned[0] == 5 && read_float(device) == 2 && read_float(device + 1) == 0);
    OK(aclrtFree(device) || aclrtFreeHost(pinned));
}

static void copies_between_devices_need_peer_access(void **state)
{
    SKIP_UNLESS(device_count() > 1);
    int32_t can;
    float *first = new_floats(1, 1);
    OK(aclrtSetDevice(1));
    float *second = new_floats(1, 2);
    OK(aclrtDeviceCanAccessPeer(&can, 1, 0));
    assert_int_equal(can, 1);
    REFUSED(aclrtMemcpy(first, 4, second, 4, ACL_MEMCPY_DEVICE_TO_DEVICE), 100000,
            "EnablePeerAccess");
    REFUSED(aclrtDeviceEnablePeerAccess(1, 0), 100000, "the current device");
    REFUSED(aclrtDeviceEnablePeerAccess(0, 1), 100000, "flags is 1");
    OK(aclrtDeviceEnablePeerAccess(0, 0));
    OK(aclrtDeviceEnablePeerAccess(0, 0));
    OK(aclrtMemcpy(first, 4, second, 4, ACL_MEMCPY_DEVICE_TO_DEVICE));
    assert_true(read_float(first) == 2);
    OK(aclrtDeviceDisablePeerAccess(0));
    assert_int_equal(aclrtMemcpy(first, 4, second, 4, ACL_MEMCPY_DEVICE_TO_DEVICE), 100000);
    OK(aclrtFree(first) || aclrtFree(second));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(allocations_are_aligned_and_freed_once),
        DEVICE_TEST(lack_of_memory_is_an_error),
        DEVICE_TEST(large_allocations_ask_for_huge_pages),
        DEVICE_TEST(freed_memory_lasts_until_its_work_ends),
        DEVICE_TEST(copies_check_their_sizes),
        DEVICE_TEST(an_overlapping_copy_reads_first),
        DEVICE_TEST(an_overlapping_copy_on_a_device_reads_first),
        DEVICE_TEST(freeing_pinned_memory_waits_for_no_stream),
        DEVICE_TEST(only_a_cpu_works_on_memory_that_is_not_its_own),
        DEVICE_TEST(pitched_copies_leave_the_gaps),
        DEVICE_TEST(only_pinned_copies_are_asynchronous),
        DEVICE_TEST(copies_between_devices_need_peer_access),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
