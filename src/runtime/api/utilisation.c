#include <time.h>

#include "acl/acl_rt.h"
#include "base/error.h"
#include "base/pool.h"
#include "runtime/stream.h"

static bool is_busy(int device)
{
    bool found = false;
    struct fh_stream *stream;
    for (uint32_t cursor = 0; (stream = fh_next_stream(&cursor)); fh_release(stream))
        found |= stream->context->device == device &&
                 stream->backend->queue_wait(stream->queue, FH_AT_ONCE) == FH_NOT_READY;
    return found;
}

/* Sampling costs launches nothing, where a running total would read the clock in each. */
aclError aclrtGetDeviceUtilizationRate(int32_t deviceId, aclrtUtilizationInfo *utilizationInfo)
{
    enum { SAMPLES = 20 };
    const struct fh_config *config;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(utilizationInfo, "utilizationInfo"));
    FH_TRY(fh_get_config(&config));
    FH_TRY(fh_check_device(config, deviceId, "deviceId"));
    int32_t percent = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
        percent += is_busy(deviceId) ? 100 / SAMPLES : 0;
        nanosleep(&(struct timespec){.tv_nsec = FH_MILLISECOND}, NULL);
    }
    utilizationInfo->cubeUtilization = utilizationInfo->vectorUtilization = percent;
    utilizationInfo->aicpuUtilization = utilizationInfo->memoryUtilization = -1;
    return 0;
}
