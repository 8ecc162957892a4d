/* The settings in force, read from the environment. A config never changes and is never freed. */
#pragma once

#include "backend/backend.h"
#include "base/chip.h"

struct fh_config {
    const struct fh_backend *backend;
    const struct fh_chip *chip;
    bool launches_block;
    bool keeps_going;   /* computes what the chip would refuse */
    bool decomposes;    /* every coarse step, even one that the back end has a kernel for */
    int64_t memory_cap; /* for each device, in bytes */
    int device_count;
    int ordinals[FH_MAX_DEVICES]; /* the back end's number for each visible device */
};

/* Reads the settings if nothing has yet, so that queries work before aclInit. */
FH_SHARED int fh_get_config(const struct fh_config **config);

/* Makes the next fh_get_config read the settings again. */
void fh_forget_config(void);

/* The runtime is started with this config, or with NULL stopped. */
void fh_set_started(const struct fh_config *config);
bool fh_is_started(void);

/* fh_enter, for a call that needs the runtime started. */
int fh_enter_started(const char *call, const struct fh_config **config);

FH_SHARED int fh_check_device(const struct fh_config *config, int32_t device, const char *name);
