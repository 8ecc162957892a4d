/* The objects behind public handles.
 *
 * A handle is not an address: it holds a kind, a slot and the slot's generation. So a destroyed
 * or made-up handle is always recognised, without a lock and without touching freed memory.
 * Objects are reference counted, and the handle owns one reference. */
#pragma once

#include <pthread.h>
#include <stdalign.h>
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
    FH_KIND_PHYSICAL,
    FH_KIND_GRAPH,
    FH_KIND_COMMUNICATOR,
    FH_KIND_TENSOR_DESC,
    FH_KIND_DATA_BUFFER,
    FH_KIND_ATTRIBUTES,
    FH_KIND_PROFILER_CONFIG,
    FH_KIND_TASK_GROUP,
    FH_KIND_END,
};

/* Handle bits, from the top: kind, generation, slot, and four zeros as in an aligned pointer.
 * A slot's state starts with the same kind and generation, then has flags and the references. */
enum { FH_SLOT_SHIFT = 4, FH_GENERATION_SHIFT = 28, FH_SLOT_LIVE = 1 << 27 };

enum { FH_POOL_CHUNKS = 20, FH_FIRST_CHUNK_SLOTS = 16 };

struct fh_slot {
    _Atomic uint64_t state;
    struct fh_pool *pool;
    struct fh_slot *next_free, *next_batch;
    uint32_t index;
    uint32_t batch_size; /* the length of the free list that starts here */
    alignas(max_align_t) char object[];
};

struct fh_pool {
    enum fh_kind kind;
    const char *noun; /* for messages */
    size_t slot_bytes;
    void (*finish)(void *object); /* optional: runs when the last reference goes */

    _Atomic uint32_t slot_count;
    char *chunks[FH_POOL_CHUNKS];

    pthread_mutex_t lock;
    struct fh_slot *free_batches;
};

#define FH_POOL(pool_kind, pool_noun, type, finish_function)                                       \
    {                                                                                              \
        .kind = (pool_kind), .noun = (pool_noun),                                                  \
        .slot_bytes = (2 + (sizeof(type) - 1) / sizeof(struct fh_slot)) * sizeof(struct fh_slot),  \
        .finish = (finish_function), .lock = PTHREAD_MUTEX_INITIALIZER,                            \
    }

/* Each chunk is twice the one before, so slots never move. */
static inline int fh_chunk_of(uint32_t index)
{
    return 31 - __builtin_clz(index / FH_FIRST_CHUNK_SLOTS + 1);
}

static inline struct fh_slot *fh_slot_at(const struct fh_pool *pool, uint32_t index)
{
    if (index < FH_FIRST_CHUNK_SLOTS)
        return (struct fh_slot *)(pool->chunks[0] + index * pool->slot_bytes);
    int chunk = fh_chunk_of(index);
    size_t within = index + FH_FIRST_CHUNK_SLOTS - ((size_t)FH_FIRST_CHUNK_SLOTS << chunk);
    return (struct fh_slot *)(pool->chunks[chunk] + within * pool->slot_bytes);
}

static inline struct fh_slot *fh_slot_named_by(struct fh_pool *pool, const void *handle)
{
    uint32_t low = (uintptr_t)handle % (1U << FH_GENERATION_SHIFT);
    uint32_t index = low >> FH_SLOT_SHIFT;
    bool exists = index << FH_SLOT_SHIFT == low &&
                  index < atomic_load_explicit(&pool->slot_count, memory_order_acquire);
    return exists ? fh_slot_at(pool, index) : NULL;
}

static inline bool fh_answers_to(uint64_t state, const void *handle)
{
    return (state & FH_SLOT_LIVE) && (state ^ (uintptr_t)handle) >> FH_GENERATION_SHIFT == 0;
}

/* Told of every handle as it begins and ends, and of each that a program uses though it is dead. */
struct fh_pool_observer {
    void (*began)(const struct fh_pool *pool, const void *handle);
    void (*ended)(const struct fh_pool *pool, const void *handle);
    void (*missed)(const void *handle);
};
extern const struct fh_pool_observer *fh_pool_observer;

/* An uninitialised object with one reference, or NULL with a message. */
FH_SHARED void *fh_pool_create(struct fh_pool *pool);

/* Makes a new object visible and returns its handle, which takes over the reference. */
FH_SHARED void *fh_publish(void *object);

FH_SHARED void *fh_handle_of(const void *object);

/* The object of a live handle, or NULL. Only `acquire` takes a reference. */
static inline void *fh_pool_find(struct fh_pool *pool, const void *handle)
{
    struct fh_slot *slot = fh_slot_named_by(pool, handle);
    return slot && fh_answers_to(atomic_load(&slot->state), handle) ? slot->object : NULL;
}
FH_SHARED void *fh_pool_acquire(struct fh_pool *pool, const void *handle);

/* Takes an object for this thread alone, or gives NULL. For pools that never use `acquire`. */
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
