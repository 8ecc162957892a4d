/* When is a web site busiest? A histogram of visits by hour of the day.
 *
 * Each visit is a time in days, so its fractional part is the time of day (frac). The counters
 * start at zero (fill), and each visit adds one to the counter of its hour (put). */
#include "acl/acl.h"
#include "aclnnop/aclnn_fill_scalar.h"
#include "aclnnop/aclnn_frac.h"
#include "aclnnop/aclnn_put.h"

enum { VISITS = 1000000, DAYS = 30, HOURS = 24, BAR_WIDTH = 50 };

static void check(int status)
{
    if (status != 0) {
        fprintf(stderr, "%s\n", aclGetRecentErrMsg());
        exit(1);
    }
}

struct array {
    void *data;
    size_t bytes;
    aclTensor *tensor;
};

static struct array device_array(int64_t count, aclDataType dtype)
{
    struct array array = {.bytes = count * aclDataTypeSize(dtype)};
    check(aclrtMalloc(&array.data, array.bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    array.tensor = aclCreateTensor(&count, 1, dtype, NULL, 0, ACL_FORMAT_ND, &count, 1, array.data);
    check(array.tensor == NULL);
    return array;
}

static void upload(struct array array, const void *host)
{
    check(aclrtMemcpy(array.data, array.bytes, host, array.bytes, ACL_MEMCPY_HOST_TO_DEVICE));
}

static void download(void *host, struct array array)
{
    check(aclrtMemcpy(host, array.bytes, array.data, array.bytes, ACL_MEMCPY_DEVICE_TO_HOST));
}

static void release(struct array array)
{
    check(aclDestroyTensor(array.tensor));
    check(aclrtFree(array.data));
}

/* The second phase of any operator: give it its workspace, launch it, and wait. */
static void run(aclnnStatus (*launch)(void *, uint64_t, aclOpExecutor *, aclrtStream),
                uint64_t workspace_size, aclOpExecutor *executor, aclrtStream stream)
{
    void *workspace = NULL;
    if (workspace_size > 0)
        check(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
    check(launch(workspace, workspace_size, executor, stream));
    check(aclrtSynchronizeStream(stream));
    if (workspace)
        check(aclrtFree(workspace));
}

static void fill(struct array array, int32_t value, aclrtStream stream)
{
    uint64_t size;
    aclOpExecutor *executor;
    aclScalar *scalar = aclCreateScalar(&value, ACL_INT32);
    check(aclnnInplaceFillScalarGetWorkspaceSize(array.tensor, scalar, &size, &executor));
    run(aclnnInplaceFillScalar, size, executor, stream);
    check(aclDestroyScalar(scalar));
}

static float uniform(void)
{
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (float)(state >> 8) / (1 << 24);
}

/* A made-up log, with a rush at lunch and a larger one in the evening. */
static float visit_time(void)
{
    float day = (float)(int)(uniform() * DAYS);
    float spread = uniform() + uniform() + uniform() - 1.5F;
    float kind = uniform();
    float hour = kind < 0.3F   ? 12.5F + 3 * spread
                 : kind < 0.8F ? 20.5F + 4 * spread
                               : 24 * uniform();
    return day + hour / HOURS;
}

static void draw(const int32_t *counts)
{
    int busiest = 0;
    for (int hour = 0; hour < HOURS; hour++)
        busiest = counts[hour] > counts[busiest] ? hour : busiest;
    for (int hour = 0; hour < HOURS; hour++) {
        printf("%02d:00 %7d ", hour, counts[hour]);
        for (int i = 0; i < counts[hour] * BAR_WIDTH / counts[busiest]; i++)
            putchar('#');
        putchar('\n');
    }
    printf("The busiest hour of %d visits starts at %02d:00.\n", VISITS, busiest);
}

int main(void)
{
    static float host_times[VISITS];
    static int32_t host_hours[VISITS];
    int32_t host_counts[HOURS];
    uint64_t size;
    aclOpExecutor *executor;
    aclrtStream stream;

    check(aclInit(NULL));
    check(aclrtSetDevice(0));
    check(aclrtCreateStream(&stream));
    struct array times = device_array(VISITS, ACL_FLOAT);
    struct array hours = device_array(VISITS, ACL_INT32);
    struct array ones = device_array(VISITS, ACL_INT32);
    struct array counts = device_array(HOURS, ACL_INT32);

    for (int i = 0; i < VISITS; i++)
        host_times[i] = visit_time();
    upload(times, host_times);
    check(aclnnInplaceFracGetWorkspaceSize(times.tensor, &size, &executor));
    run(aclnnInplaceFrac, size, executor, stream);
    download(host_times, times);

    for (int i = 0; i < VISITS; i++)
        host_hours[i] = (int32_t)((double)host_times[i] * HOURS);
    upload(hours, host_hours);
    fill(counts, 0, stream);
    fill(ones, 1, stream);
    check(aclnnInplacePutGetWorkspaceSize(counts.tensor, hours.tensor, ones.tensor, true, &size,
                                          &executor));
    run(aclnnInplacePut, size, executor, stream);
    download(host_counts, counts);
    draw(host_counts);

    release(times);
    release(hours);
    release(ones);
    release(counts);
    check(aclrtDestroyStream(stream));
    check(aclrtResetDevice(0));
    check(aclFinalize());
    return 0;
}
