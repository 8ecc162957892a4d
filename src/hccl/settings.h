/* The environment variables of the collectives. They are read for each new communicator. */
#pragma once

#include "base/deadline.h"

struct fh_hccl_settings {
    int64_t connect_time, run_time; /* in nanoseconds */
    bool has_own_timeout;           /* which outranks a config's */
    int base_port;
};

int fh_read_hccl_settings(struct fh_hccl_settings *settings);

/* Long enough to mean no limit, and short enough to add to the time. */
#define FH_ENDLESS (INT32_MAX * FH_SECOND)

static inline double fh_seconds(int64_t time)
{
    return (double)time / FH_SECOND;
}
