/* The objects behind public handles.
 *
 * A handle is not an address: it holds a kind, a slot and the slot's generation. So a destroyed
 * or made-up handle is always recognised, without a lock and without touching freed memory.
 * Objects are reference counted, and the handle owns one reference. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

enum fh_kind {
    FH_KIND_CONTEXT = 1,
    FH_KIND_STREAM,
    FH_KIND_EVENT,
    FH_KIND_TENSOR,
    FH_KIND_SCALAR,
    FH_KIND_INT_ARRAY,
    FH_KIND_FLOAT_ARRAY,
    FH_KIND_BOOL_ARRAY,
    FH_KIND_TENSOR_LIST,
    FH_KIND_SCALAR_LIST,
    FH_KIND_EXECUTOR,
};

enum { FH_POOL_CHUNKS = 20 };

struct fh_pool {
    enum fh_kind kind;
    const char *noun; /* for messages */
    size_t object_bytes;
    void (*finish)(void *object); /* optional: runs when the last reference goes */

    _Atomic(struct fh_slot *) spare; /* the slot freed last, which needs no lock */
    pthread_mutex_t lock;
    struct fh_slot *free_slots;
    _Atomic uint32_t slot_count;
    char *chunks[FH_POOL_CHUNKS];
};

#define FH_POOL(pool_kind, pool_noun, type, finish_function)                                       \
    {                                                                                              \
        .kind = (pool_kind), .noun = (pool_noun), .object_bytes = sizeof(type),                    \
        .finish = (finish_function), .lock = PTHREAD_MUTEX_INITIALIZER,                            \
    }

/* An uninitialised object with one reference, or NULL with a message. */
FH_SHARED void *fh_pool_create(struct fh_pool *pool);

/* Makes a new object visible and returns its handle, which takes over the reference. */
FH_SHARED void *fh_publish(void *object);

FH_SHARED void *fh_handle_of(const void *object);

/* The object of a live handle, or NULL. Only `acquire` takes a reference. */
FH_SHARED void *fh_pool_find(struct fh_pool *pool, const void *handle);
FH_SHARED void *fh_pool_acquire(struct fh_pool *pool, const void *handle);

/* For a pool whose objects are never acquired: gives one to this thread alone, or NULL. */
FH_SHARED void *fh_pool_claim(struct fh_pool *pool, const void *handle);
FH_SHARED void fh_end_claim(void *object, bool retires);

/* Leaves the message for a handle that was not found. */
FH_SHARED void fh_report_handle(const struct fh_pool *pool, const void *handle, const char *name,
                                int code);

/* Acquires the next published object, retired ones included. Start with *cursor at 0. */
FH_SHARED void *fh_pool_next(struct fh_pool *pool, uint32_t *cursor);

FH_SHARED void fh_retain(void *object);
FH_SHARED void fh_release(void *object);

/* Ends the handle and drops its reference. False if it had ended already. */
FH_SHARED bool fh_retire(void *object);
FH_SHARED bool fh_is_retired(const void *object);
