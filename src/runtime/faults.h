/* Failures of queued work, kept until a synchronise reports them. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "plan/step.h"

/*
 * A synchronise reports the first fault among the launches that it waits for, and drops the rest of
 * those. The last fault is kept too, so that a wait for an earlier event does not lose it.
 */
struct fh_faults {
    pthread_mutex_t lock;
    atomic_bool any;
    struct fh_fault first, last;
};

void fh_add_fault(struct fh_faults *faults, const struct fh_fault *fault);

/* Fails, once, if a launch up to `launch` had a fault. */
int fh_report_faults(struct fh_faults *faults, uint64_t launch);

/* The first fault, of which there must be one. */
struct fh_fault fh_first_fault(struct fh_faults *faults);

void fh_drop_faults(struct fh_faults *faults);
