#include "base/pool.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"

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

static struct fh_slot *take_slot(struct fh_pool *pool)
{
    struct fh_slot *slot = atomic_exchange(&pool->spare, NULL);
    if (slot)
        return slot;
    pthread_mutex_lock(&pool->lock);
    slot = pool->free_slots;
    if (slot)
        pool->free_slots = slot->next_free;
    else
        slot = add_slot(pool);
    pthread_mutex_unlock(&pool->lock);
    return slot;
}

static void recycle(struct fh_slot *slot)
{
    struct fh_pool *pool = slot->pool;
    if (pool->finish)
        pool->finish(slot->object);
    slot = atomic_exchange(&pool->spare, slot);
    if (!slot)
        return;
    pthread_mutex_lock(&pool->lock);
    slot->next_free = pool->free_slots;
    pool->free_slots = slot;
    pthread_mutex_unlock(&pool->lock);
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
        fh_pool_observer->missed(pool, handle);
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
    atomic_fetch_add(&slot_of(object)->state, 1);
}

void fh_release(void *object)
{
    struct fh_slot *slot = slot_of(object);
    if ((atomic_fetch_sub(&slot->state, 1) & REFERENCES) == 1)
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
