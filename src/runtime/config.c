#include "runtime/config.h"

#include <ctype.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/integers.h"
#include "base/settings.h"
#include "check/check.h"
#include "runtime/backends.h"
#include "runtime/trace.h"

/* Another thread may still be reading an old config, so all are kept. */
struct kept_config {
    struct fh_config config;
    struct kept_config *earlier;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct kept_config *newest;
static _Atomic(const struct fh_config *) current, started_config;

/* The vendor's rule: the list ends, without an error, at the first entry that is not valid. */
static void choose_visible_devices(struct fh_config *config, int present)
{
    struct fh_setting list = fh_setting_text("ASCEND_RT_VISIBLE_DEVICES");
    if (list.length == 0) {
        for (; config->device_count < present; config->device_count++)
            config->ordinals[config->device_count] = config->device_count;
        return;
    }
    long previous = -1;
    for (const char *next = list.chars; isdigit((unsigned char)*next);) {
        char *end;
        long ordinal = strtol(next, &end, 10);
        if (ordinal <= previous || ordinal >= present)
            return;
        config->ordinals[config->device_count++] = (int)ordinal;
        previous = ordinal;
        next = *end == ',' ? end + 1 : "";
    }
}

static FH_OFF_PATH int read_config(void)
{
    struct fh_config config = {.memory_cap = INT64_MAX};
    int present;
    FH_TRY(fh_choose_chip(&config.chip));
    FH_TRY(fh_setting_bytes("FOOTHILL_MEMORY", "chip", config.chip->memory_gib * FH_KIB * FH_MIB,
                            &config.memory_cap));
    FH_TRY(fh_setting_flag("ASCEND_LAUNCH_BLOCKING", &config.launches_block));
    FH_TRY(fh_setting_flag("FOOTHILL_DECOMPOSE", &config.decomposes));
    FH_TRY(fh_setting_flag("FOOTHILL_KEEP_GOING", &config.keeps_going));
    FH_TRY(fh_start_checker(config.chip));
    FH_TRY(fh_start_trace());
    FH_TRY(fh_choose_backend(&config.backend));
    FH_TRY(config.backend->open(&present));
    FH_ASSERT(present <= FH_MAX_DEVICES);
    choose_visible_devices(&config, present);

    struct kept_config *kept = malloc(sizeof *kept);
    if (!kept)
        return fh_out_of_memory("the settings");
    *kept = (struct kept_config){config, newest};
    newest = kept;
    current = &kept->config;
    return 0;
}

int fh_get_config(const struct fh_config **config)
{
    *config = current;
    if (*config)
        return 0;
    pthread_mutex_lock(&lock);
    int status = current ? 0 : read_config();
    *config = current;
    pthread_mutex_unlock(&lock);
    return status;
}

void fh_forget_config(void)
{
    pthread_mutex_lock(&lock);
    current = NULL;
    pthread_mutex_unlock(&lock);
}

void fh_set_started(const struct fh_config *config)
{
    started_config = config;
}

bool fh_is_started(void)
{
    return started_config != NULL;
}

int fh_enter_started(const char *call, const struct fh_config **config)
{
    FH_TRY(fh_enter(call));
    *config = started_config;
    if (!*config)
        return FH_FAIL(ACL_ERROR_UNINITIALIZE,
                       "the runtime is not initialised; call aclInit first");
    return 0;
}

int fh_check_device(const struct fh_config *config, int32_t device, const char *name)
{
    if (config->device_count == 0)
        return FH_FAIL(ACL_ERROR_RT_INVALID_DEVICEID,
                       "%s is %d, but ASCEND_RT_VISIBLE_DEVICES leaves no device visible", name,
                       device);
    if (device < 0 || device >= config->device_count)
        return FH_FAIL(ACL_ERROR_RT_INVALID_DEVICEID, "%s is %d; the devices are 0 to %d", name,
                       device, config->device_count - 1);
    return 0;
}
