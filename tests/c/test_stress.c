/* Many threads on shared streams and events, while some of those come and go. */
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "support.h"

enum { THREADS = 32, SHARED = 4, TURNS = 40 };

static _Atomic(aclrtStream) streams[SHARED];
static _Atomic(aclrtEvent) events[SHARED];
static atomic_int threads_begun, wrong_results;

static void make_shared(void)
{
    for (int i = 0; i < SHARED; i++) {
        streams[i] = new_stream();
        events[i] = new_event();
    }
}

static int disturb(aclrtStream stream)
{
    aclrtEvent event = events[random_below(SHARED)];
    switch (random_below(5)) {
    case 0:
        return aclrtRecordEvent(event, stream);
    case 1:
        return aclrtStreamWaitEvent(stream, event);
    case 2:
        return aclrtSynchronizeEvent(event);
    case 3:
        return aclrtStreamQuery(stream, &(aclrtStreamStatus){0});
    default:
        return aclrtSynchronizeDevice();
    }
}

/* Gives the first failure. Whatever happens, a result that is reported as made is right. */
static int take_a_turn(void)
{
    aclrtStream stream = streams[random_below(SHARED)];
    int64_t count = random_below(8) == 0 ? LARGE / 4 : 1 + (int64_t)random_below(99);
    float value = (float)random_below(1000) + 0.25F, *data, last = 0;
    int status =
        aclrtMalloc((void **)&data, (size_t)count * sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST);
    if (status != 0)
        return status;
    bool looks = random_below(4) > 0;
    status = launch_fill(data, count, value, stream) || disturb(stream) ||
             launch_frac(data, data, count, stream) ||
             (looks && aclrtMemcpyAsync(&last, sizeof last, data + count - 1, sizeof last,
                                        ACL_MEMCPY_DEVICE_TO_HOST, stream));
    wrong_results += status == 0 && looks && last != 0.25F;
    return aclrtFree(data) || status;
}

static void *work(void *failures)
{
    OK(aclrtSetDevice(0));
    for (int turn = 0; turn < TURNS * stress_rounds(); turn++)
        *(atomic_int *)failures += take_a_turn() != 0;
    return NULL;
}

static void shared_streams_and_events(void **state)
{
    atomic_int failures = 0;
    make_shared();
    for (int i = 0; i < SHARED; i++)
        OK(aclrtRecordEvent(events[i], streams[i]));
    run_on_threads(THREADS, work, &failures);
    assert_int_equal(failures + wrong_results, 0);
}

static void replace_one(void)
{
    aclrtStream stream;
    aclrtEvent event;
    uint64_t which = random_below(SHARED);
    if (random_below(8) == 0)
        aclrtResetDeviceForce(0);
    if (aclrtSetDevice(0) == 0 && aclrtCreateStream(&stream) == 0)
        (random_below(2) ? aclrtDestroyStream
                         : aclrtDestroyStreamForce)(atomic_exchange(&streams[which], stream));
    if (aclrtCreateEvent(&event) == 0)
        aclrtDestroyEvent(atomic_exchange(&events[which], event));
}

static void *work_or_destroy(void *successes)
{
    bool destroys = threads_begun++ % 8 == 0;
    for (int turn = 0; turn < TURNS * stress_rounds(); turn++)
        if (destroys) {
            replace_one();
            usleep(200);
        } else {
            *(atomic_int *)successes += aclrtSetDevice(0) == 0 && take_a_turn() == 0;
        }
    return NULL;
}

static void resets_and_destruction_with_work_in_flight(void **state)
{
    atomic_int successes = 0;
    make_shared();
    run_on_threads(THREADS, work_or_destroy, &successes);
    assert_true(successes > 0 && wrong_results == 0);
}

#ifndef FH_SANITIZED /* which keeps what is freed */
static long resident_pages(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    OK(!file || !fgets(line, sizeof line, file) || fclose(file));
    return strtol(strchr(line, ' '), NULL, 10);
}

static void memory_stays_flat(void **state)
{
    SKIP_UNLESS(is_on_cpu());
    float *data = new_floats(64, 0);
    long before = 0;
    for (long i = 0; i < 500000L * stress_rounds(); i++) {
        OK(launch_fill(data + i % 32, 1 + i % 31, 1, NULL));
        before = i == 50000 ? resident_pages() : before;
    }
    assert_true(resident_pages() - before < 64);
    OK(aclrtFree(data));
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {DEVICE_TEST(shared_streams_and_events),
                                       DEVICE_TEST(resets_and_destruction_with_work_in_flight),
#ifndef FH_SANITIZED
                                       DEVICE_TEST(memory_stays_flat)
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
