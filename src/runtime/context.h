/* Contexts: each belongs to a device and owns streams. A thread has one that is current. */
#pragma once

#include <stdatomic.h>

#include "runtime/config.h"
#include "runtime/faults.h"

struct fh_context {
    const struct fh_config *config;
    int device;
    bool is_default;
    aclrtStream default_stream;
    /* Set by a failure on a stream in the mode ACL_STOP_ON_FAILURE. */
    atomic_bool is_halted;
    /* Set once a wait has told the program. Until then new work is dropped and not refused, so
     * that which call fails does not depend on timing. */
    atomic_bool is_refusing;
    struct fh_faults halting; /* its first is the cause */
};

static inline int fh_ordinal_of(const struct fh_context *context)
{
    return context->config->ordinals[context->device];
}

enum { FH_NO_DEFAULT_DEVICE = -1 };

/* Until fh_close_contexts, a thread that has no context takes this device's. */
int fh_set_default_device(const struct fh_config *config, int device);

/* The caller releases the context. */
int fh_acquire_current_context(struct fh_context **context);

int fh_current_device(int *device);

/* Fails, with the cause, if the context has halted. */
int fh_check_running(struct fh_context *context);

/* The same for this thread's context, while the thread has messages that it has not read. */
int fh_check_failure_was_seen(void);

/* For the checker, where a card needs a device and Foothill does not. */
void fh_expect_device(void);

/* Fails if the thread has a current context, and it is not this one. */
int fh_check_is_current(const struct fh_context *context);

/* Destroys every context and stream, after waiting for their work. */
void fh_close_contexts(void);
