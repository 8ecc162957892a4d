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
    struct fh_faults halting; /* the first of these faults is the cause */
};

static inline int fh_ordinal_of(const struct fh_context *context)
{
    return context->config->ordinals[context->device];
}

/* Unpublished and with no default stream yet, or NULL with a message. */
struct fh_context *fh_new_context(const struct fh_config *config, int device, bool is_default);

/* The caller releases the context. The first gives NULL and no message for a dead handle. */
struct fh_context *fh_find_context(aclrtContext handle);
int fh_acquire_context(aclrtContext handle, struct fh_context **context);
int fh_acquire_current_context(struct fh_context **context);

/* A thread that has no context of its own takes the fallback. */
void fh_set_current_context(aclrtContext handle);
void fh_set_fallback_context(aclrtContext handle);
aclrtContext fh_current_context(void);

/*
 * The second is for a program that asks whether it has a device, so the checker ignores a failure.
 */
FH_SHARED int fh_current_device(int *device);
int fh_ask_for_device(int *device);

/* The thread's current device, or else 0. */
int fh_likely_device(void);

/* Fails, with the cause, if the context has halted. */
int fh_check_running(struct fh_context *context);

/* The same for this thread's context, while the thread has messages that it has not read. */
int fh_check_failure_was_seen(void);

/*
 * Tells the checker that a card would need this context to be current here, or any context for
 * NULL. Foothill itself does not.
 */
void fh_expect_context(const struct fh_context *context);

/* Fails if the thread has a current context, and it is not this one. */
int fh_check_is_current(const struct fh_context *context);

void fh_retire_contexts(void);
