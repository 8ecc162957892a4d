#include "hccl/settings.h"

#include "base/error.h"
#include "base/settings.h"

int fh_read_hccl_settings(struct fh_hccl_settings *settings)
{
    static const char *const determinism[] = {"false", "true", "strict"};
    int connect_seconds = 120, unused;
    int64_t own_time = -1;
    *settings = (struct fh_hccl_settings){.run_time = 1836 * FH_SECOND, .base_port = 60000};
    FH_TRY(fh_setting_integer("HCCL_CONNECT_TIMEOUT", 120, 7200, &connect_seconds));
    FH_TRY(fh_setting_seconds("HCCL_EXEC_TIMEOUT", &settings->run_time));
    FH_TRY(fh_setting_seconds("FOOTHILL_HCCL_TIMEOUT", &own_time));
    FH_TRY(fh_setting_integer("HCCL_IF_BASE_PORT", 1024, 65520, &settings->base_port));
    /* These change nothing here, but a card would refuse a bad one. */
    FH_TRY(fh_setting_choice("HCCL_DETERMINISTIC", determinism, FH_COUNT_OF(determinism), &unused));
    FH_TRY(fh_setting_integer("HCCL_BUFFSIZE", 1, INT32_MAX, &unused));

    settings->connect_time = connect_seconds * FH_SECOND;
    settings->has_own_timeout = own_time > 0;
    if (settings->has_own_timeout)
        settings->connect_time = settings->run_time = own_time;
    if (settings->run_time == 0)
        settings->run_time = FH_ENDLESS;
    return 0;
}
