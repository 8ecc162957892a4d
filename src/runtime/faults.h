/* Failures of queued work, kept until a synchronise reports them. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "plan/step.h"

/* A synchronise reports the first fault that it covers, and drops the others that it covers.
 * The last is kept too, so that one after an event outlives a wait for that event. */
struct fh_faults {
    pthread_mutex_t lock;
    atomic_bool any;
    struct fh_fault first, last;
};

void fh_add_fault(struct fh_faults *faults, const struct fh_fault *fault);

/* Fails, once, if a launch up to `launch` had a fault. */
int fh_report_faults(struct fh_faults *faults, uint64_t launch);

/* For faults that have had one. */
struct fh_fault fh_first_fault(struct fh_faults *faults);

void fh_drop_faults(struct fh_faults *faults);
