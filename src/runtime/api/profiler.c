/* The profiler's calls. They write a table that profiler/msprof.py turns into the usual reports. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "acl/acl_prof.h"
#include "base/error.h"
#include "base/pool.h"
#include "runtime/stream.h"
#include "runtime/trace.h"

struct config {
    uint64_t devices;
};

static struct fh_pool configs =
    FH_POOL(FH_KIND_PROFILER_CONFIG, "aclprofConfig", struct config, NULL);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *results;       /* the folder that aclprofInit named */
static const void *running; /* the configuration that was started */

static aclError refuse_order(const char *cause)
{
    return FH_FAIL(ACL_ERROR_PROF_NOT_RUN, "%s", cause);
}

aclError aclprofInit(const char *profilerResultPath, size_t length)
{
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(profilerResultPath, "profilerResultPath"));
    char *path = strndup(profilerResultPath, length), *whole = path ? realpath(path, NULL) : NULL;
    int status =
        whole && access(whole, W_OK) == 0
            ? 0
            : FH_FAIL(ACL_ERROR_INVALID_FILE, "the folder \"%.200s\" cannot be written: %s",
                      path ? path : "", strerror(errno));
    free(path);
    pthread_mutex_lock(&lock);
    if (status == 0 && results)
        status = FH_FAIL(ACL_ERROR_REPEAT_INITIALIZE, "the profiler has been initialised already");
    if (status == 0)
        results = whole;
    else
        free(whole);
    pthread_mutex_unlock(&lock);
    return status;
}

aclError aclprofFinalize(void)
{
    FH_TRY(fh_enter(__func__));
    pthread_mutex_lock(&lock);
    int status = running   ? FH_FAIL(ACL_ERROR_PROF_ALREADY_RUN, "aclprofStop must come first")
                 : results ? 0
                           : refuse_order("aclprofInit has not been called");
    if (status == 0) {
        free(results);
        results = NULL;
    }
    pthread_mutex_unlock(&lock);
    return status;
}

static int find_devices(const uint32_t *list, uint32_t count, uint64_t *devices)
{
    const struct fh_config *config;
    FH_TRY(fh_require(list, "deviceIdList"));
    FH_TRY(fh_get_config(&config));
    if (count < 1 || count > (uint32_t)config->device_count)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM, "deviceNums is %u; it must be 1 to %d", count,
                       config->device_count);
    for (uint32_t i = 0; i < count; i++) {
        FH_TRY(fh_check_device(config, (int32_t)list[i], "a device of deviceIdList"));
        *devices |= UINT64_C(1) << list[i];
    }
    return 0;
}

aclprofConfig *aclprofCreateConfig(uint32_t *deviceIdList, uint32_t deviceNums,
                                   aclprofAicoreMetrics aicoreMetrics,
                                   const aclprofAicoreEvents *aicoreEvents, uint64_t dataTypeConfig)
{
    (void)aicoreMetrics, (void)aicoreEvents, (void)dataTypeConfig;
    uint64_t devices = 0;
    if (fh_enter(__func__) != 0 || find_devices(deviceIdList, deviceNums, &devices) != 0)
        return NULL;
    struct config *config = fh_pool_create(&configs);
    if (!config)
        return NULL;
    config->devices = devices;
    return fh_publish(config);
}

static aclError enter(const char *call, const aclprofConfig *handle, struct config **config)
{
    FH_TRY(fh_enter(call));
    if ((*config = fh_pool_find(&configs, handle)))
        return 0;
    fh_report_handle(&configs, handle, "profilerConfig", ACL_ERROR_INVALID_PARAM);
    return ACL_ERROR_INVALID_PARAM;
}

aclError aclprofDestroyConfig(const aclprofConfig *profilerConfig)
{
    struct config *config;
    FH_TRY(enter(__func__, profilerConfig, &config));
    fh_retire(config);
    return 0;
}

aclError aclprofStart(const aclprofConfig *profilerConfig)
{
    struct config *config;
    FH_TRY(enter(__func__, profilerConfig, &config));
    pthread_mutex_lock(&lock);
    int status = results ? fh_start_activities() : refuse_order("aclprofInit has not been called");
    if (status == 0)
        running = profilerConfig;
    pthread_mutex_unlock(&lock);
    return status;
}

/* Makes a folder of the run, whose name is as clients expect, and opens a file in it. */
static FILE *open_in(const char *run, const char *folder, const char *name)
{
    char *path;
    if (asprintf(&path, "%s/%s%s/%s", results, run, folder, name) < 0)
        return NULL;
    char *slash = strrchr(path, '/');
    *slash = '\0';
    bool is_made = mkdir(path, 0750) == 0;
    *slash = '/';
    FILE *file = is_made ? fopen(path, "we") : NULL;
    free(path);
    return file;
}

static aclError close_written(FILE *file)
{
    if (!file || (ferror(file) | fclose(file)))
        return FH_FAIL(ACL_ERROR_WRITE_FILE, "the profile cannot be written in \"%.200s\": %s",
                       results, strerror(errno));
    return 0;
}

static aclError write_table(const char *run, const struct fh_activity *items, size_t count,
                            uint64_t devices)
{
    FILE *file = open_in(run, "", "activities.tsv");
    if (file)
        fputs("call\tdevice\tstream\tprocess\tthread\tqueued\tstart\tend\n", file);
    for (const struct fh_activity *each = items; file && each < items + count; each++)
        if (devices >> each->device & 1)
            fprintf(file, "%s\t%d\t%d\t%d\t%d\t%" PRId64 "\t%" PRId64 "\t%" PRId64 "\n", each->call,
                    each->device, each->stream, getpid(), each->thread, each->queued, each->start,
                    each->end);
    return close_written(file);
}

/* torch-npu times its own operators by the raw clock, and lines them up by this pair of readings.
 */
static aclError write_clocks(const char *run)
{
    struct timespec wall, raw;
    FILE *file = open_in(run, "/host", "start_info");
    clock_gettime(CLOCK_REALTIME, &wall);
    clock_gettime(CLOCK_MONOTONIC_RAW, &raw);
    int64_t microseconds = (wall.tv_sec * FH_SECOND + wall.tv_nsec) / FH_MICROSECOND;
    if (file)
        fprintf(file,
                "{\"collectionTimeBegin\": \"%" PRId64 "\", \"clockMonotonicRaw\": \"%" PRId64
                "\"}\n",
                microseconds, raw.tv_sec * FH_SECOND + raw.tv_nsec - wall.tv_nsec % FH_MICROSECOND);
    return close_written(file);
}

static aclError stop(const struct config *config)
{
    static int runs;
    size_t count;
    struct fh_text run = {""};
    fh_append(&run, "PROF_%06d_%lld_%d", ++runs, (long long)time(NULL), getpid());
    running = NULL;
    fh_flush_tracks();
    fh_stop_activities();
    struct fh_activity *items = fh_take_activities(&count);
    aclError status = write_table(run.chars, items, count, config->devices);
    free(items);
    return status != 0 ? status : write_clocks(run.chars);
}

aclError aclprofStop(const aclprofConfig *profilerConfig)
{
    struct config *config;
    FH_TRY(enter(__func__, profilerConfig, &config));
    pthread_mutex_lock(&lock);
    int status = running == profilerConfig ? stop(config)
                                           : refuse_order("profilerConfig has not been started");
    pthread_mutex_unlock(&lock);
    return status;
}
