#include "base/pool.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/invariant.h"

static const uint64_t LIVE = FH_SLOT_LIVE, PUBLISHED = 1U << 26, CLAIMED = 1U << 25,
                      REFERENCES = (1U << 25) - 1;

enum { KIND_SHIFT = 56 };
static const uint64_t GENERATION = (UINT64_C(1) << KIND_SHIFT) - (1U << FH_GENERATION_SHIFT);

enum { MOST_SLOTS = (FH_FIRST_CHUNK_SLOTS << FH_POOL_CHUNKS) - FH_FIRST_CHUNK_SLOTS };

const struct fh_pool_observer *fh_pool_observer;

static struct fh_slot *slot_of(const void *object)
{
    return (struct fh_slot *)((const char *)object - offsetof(struct fh_slot, object));
}

static struct fh_slot *add_slot(struct fh_pool *pool)
{
    uint32_t index = atomic_load_explicit(&pool->slot_count, memory_order_relaxed);
    if (index == MOST_SLOTS)
        return NULL;
    int chunk = fh_chunk_of(index);
    FH_ASSERT(chunk < FH_POOL_CHUNKS);
    if (!pool->chunks[chunk])
        pool->chunks[chunk] = calloc((size_t)FH_FIRST_CHUNK_SLOTS << chunk, pool->slot_bytes);
    if (!pool->chunks[chunk])
        return NULL;
    struct fh_slot *slot = fh_slot_at(pool, index);
    slot->pool = pool;
    slot->index = index;
    atomic_store_explicit(&pool->slot_count, index + 1, memory_order_release);
    return slot;
}

/* Each thread keeps some free slots, and trades them with the pool a batch at a time. PyTorch
 * creates descriptors on one thread and destroys them on another, and both would wait for a lock
 * on every call. */
enum { BATCH_SLOTS = 32 };

static _Thread_local struct stash {
    bool is_watched;
    struct batches {
        struct fh_slot *partial, *full;
    } kinds[FH_KIND_END];
} stash;

static pthread_key_t stash_key;
static bool has_stash_key;

static FH_OFF_PATH void give_batch(struct fh_slot *batch)
{
    if (!batch)
        return;
    struct fh_pool *pool = batch->pool;
    pthread_mutex_lock(&pool->lock);
    batch->next_batch = pool->free_batches;
    pool->free_batches = batch;
    pthread_mutex_unlock(&pool->lock);
}

static void empty_stash(void *data)
{
    struct stash *own = data;
    for (int kind = 0; kind < FH_KIND_END; kind++) {
        give_batch(own->kinds[kind].partial);
        give_batch(own->kinds[kind].full);
    }
    *own = (struct stash){0};
}

static __attribute__((constructor)) void make_stash_key(void)
{
    has_stash_key = pthread_key_create(&stash_key, empty_stash) == 0;
}

static struct batches *batches_of(const struct fh_pool *pool)
{
    struct stash *own = fh_found_once(&stash);
    if (!own->is_watched)
        own->is_watched = has_stash_key && pthread_setspecific(stash_key, own) == 0;
    return &own->kinds[pool->kind];
}

static FH_OFF_PATH struct fh_slot *take_batch(struct fh_pool *pool, struct batches *own)
{
    struct fh_slot *batch = own->full;
    own->full = NULL;
    if (batch)
        return batch;
    pthread_mutex_lock(&pool->lock);
    batch = pool->free_batches;
    if (batch)
        pool->free_batches = batch->next_batch;
    else
        batch = add_slot(pool);
    pthread_mutex_unlock(&pool->lock);
    return batch;
}

static struct fh_slot *take_slot(struct fh_pool *pool)
{
    struct batches *own = batches_of(pool);
    struct fh_slot *slot = own->partial ? own->partial : take_batch(pool, own);
    if (slot) {
        own->partial = slot->next_free;
        if (own->partial)
            __builtin_prefetch(own->partial, 1);
    }
    return slot;
}

static void recycle(struct fh_slot *slot)
{
    struct fh_pool *pool = slot->pool;
    if (pool->finish)
        pool->finish(slot->object);
    struct batches *own = batches_of(pool);
    if (own->partial && own->partial->batch_size == BATCH_SLOTS) {
        give_batch(own->full);
        *own = (struct batches){NULL, own->partial};
    }
    slot->next_free = own->partial;
    slot->batch_size = own->partial ? own->partial->batch_size + 1 : 1;
    own->partial = slot;
}

void *fh_pool_create(struct fh_pool *pool)
{
    struct fh_slot *slot = take_slot(pool);
    if (!slot) {
        fh_report(
            ACL_ERROR_RT_MEMORY_ALLOCATION,
            "there is no room for another %s: %u exist, and memory or the limit of %d ran out",
            pool->noun, atomic_load(&pool->slot_count), MOST_SLOTS);
        return NULL;
    }
    uint64_t generation =
        atomic_load_explicit(&slot->state, memory_order_relaxed) + (1U << FH_GENERATION_SHIFT);
    atomic_store_explicit(&slot->state,
                          (uint64_t)pool->kind << KIND_SHIFT | (generation & GENERATION) | 1,
                          memory_order_relaxed);
    return slot->object;
}

void *fh_publish(void *object)
{
    struct fh_slot *slot = slot_of(object);
    void *handle = fh_handle_of(object);
    uint64_t state = atomic_load_explicit(&slot->state, memory_order_relaxed);
    atomic_store_explicit(&slot->state, state | LIVE | PUBLISHED, memory_order_release);
    if (fh_pool_observer)
        fh_pool_observer->began(slot->pool, handle);
    return handle;
}

void *fh_handle_of(const void *object)
{
    struct fh_slot *slot = slot_of(object);
    uint64_t state = atomic_load_explicit(&slot->state, memory_order_relaxed);
    return (void *)(state >> FH_GENERATION_SHIFT << FH_GENERATION_SHIFT | (uint64_t)slot->index
                                                                              << FH_SLOT_SHIFT);
}

void *fh_pool_acquire(struct fh_pool *pool, const void *handle)
{
    struct fh_slot *slot = fh_slot_named_by(pool, handle);
    if (!slot)
        return NULL;
    uint64_t state = atomic_load(&slot->state);
    while (fh_answers_to(state, handle))
        if (atomic_compare_exchange_weak(&slot->state, &state, state + 1))
            return slot->object;
    return NULL;
}

FH_OFF_PATH void fh_report_handle(const struct fh_pool *pool, const void *handle, const char *name,
                                  int code)
{
    if (!handle)
        fh_report(code, "%s is NULL, but it is required", name);
    else if ((uintptr_t)handle >> KIND_SHIFT == pool->kind)
        fh_report(code, "%s (%p) was destroyed; a live %s is required", name, handle, pool->noun);
    else
        fh_report(code, "%s (%p) is no %s that this library created", name, handle, pool->noun);
    if (handle && fh_pool_observer)
        fh_pool_observer->missed(handle);
}

void *fh_pool_next(struct fh_pool *pool, uint32_t *cursor)
{
    while (*cursor < atomic_load(&pool->slot_count)) {
        struct fh_slot *slot = fh_slot_at(pool, (*cursor)++);
        uint64_t state = atomic_load(&slot->state);
        while ((state & PUBLISHED) && (state & REFERENCES))
            if (atomic_compare_exchange_weak(&slot->state, &state, state + 1))
                return slot->object;
    }
    return NULL;
}

void fh_retain(void *object)
{
    uint64_t references = atomic_fetch_add(&slot_of(object)->state, 1) & REFERENCES;
    FH_ASSERT(references > 0 && references < REFERENCES);
}

void fh_release(void *object)
{
    struct fh_slot *slot = slot_of(object);
    uint64_t references = atomic_fetch_sub(&slot->state, 1) & REFERENCES;
    FH_ASSERT(references > 0);
    if (references == 1)
        recycle(slot);
}

void *fh_pool_claim(struct fh_pool *pool, const void *handle)
{
    struct fh_slot *slot = fh_slot_named_by(pool, handle);
    if (!slot)
        return NULL;
    for (uint64_t state; fh_answers_to(state = atomic_load(&slot->state), handle);)
        if (state & CLAIMED)
            usleep(1);
        else if (atomic_compare_exchange_weak(&slot->state, &state, state | CLAIMED))
            return slot->object;
    return NULL;
}

void fh_end_claim(void *object, bool retires)
{
    struct fh_slot *slot = slot_of(object);
    FH_ASSERT(slot->state & CLAIMED);
    if (retires && fh_pool_observer)
        fh_pool_observer->ended(slot->pool, fh_handle_of(object));
    uint64_t state = atomic_load_explicit(&slot->state, memory_order_relaxed) & ~CLAIMED;
    atomic_store_explicit(&slot->state, retires ? state & ~(LIVE | REFERENCES) : state,
                          memory_order_release);
    if (retires)
        recycle(slot);
}

bool fh_retire(void *object)
{
    if (!(atomic_fetch_and(&slot_of(object)->state, ~LIVE) & LIVE))
        return false;
    if (fh_pool_observer)
        fh_pool_observer->ended(slot_of(object)->pool, fh_handle_of(object));
    fh_release(object);
    return true;
}

bool fh_is_retired(const void *object)
{
    return !(atomic_load(&slot_of(object)->state) & LIVE);
}
