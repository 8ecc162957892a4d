#include "base/pool.h"

#include <stdalign.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"

/* Handle bits, from the top: kind, generation, slot, and four zeros as in an aligned pointer. */
enum {
    SLOT_SHIFT = 4,
    SLOT_BITS = 24,
    GENERATION_SHIFT = 28,
    GENERATION_BITS = 28,
    KIND_SHIFT = 56
};

/* State bits: the generation in the upper half, three flags, then the references. */
static const uint64_t LIVE = 1U << 31, PUBLISHED = 1U << 30, CLAIMED = 1U << 29,
                      REFERENCES = (1U << 29) - 1;

enum {
    FIRST_CHUNK_SLOTS = 16,
    MOST_SLOTS = (FIRST_CHUNK_SLOTS << FH_POOL_CHUNKS) - FIRST_CHUNK_SLOTS
};

struct fh_slot {
    _Atomic uint64_t state;
    struct fh_pool *pool;
    struct fh_slot *next_free;
    uint32_t index;
    alignas(max_align_t) char object[];
};

static struct fh_slot *slot_of(const void *object)
{
    return (struct fh_slot *)((const char *)object - offsetof(struct fh_slot, object));
}

static size_t slot_bytes(const struct fh_pool *pool)
{
    size_t alignment = alignof(struct fh_slot);
    return sizeof(struct fh_slot) + (pool->object_bytes + alignment - 1) / alignment * alignment;
}

/* Each chunk is twice the one before, so slots never move. */
static int chunk_of(uint32_t index)
{
    return 31 - __builtin_clz(index / FIRST_CHUNK_SLOTS + 1);
}

static struct fh_slot *slot_at(const struct fh_pool *pool, uint32_t index)
{
    int chunk = chunk_of(index);
    size_t within = index + FIRST_CHUNK_SLOTS - ((size_t)FIRST_CHUNK_SLOTS << chunk);
    return (struct fh_slot *)(pool->chunks[chunk] + within * slot_bytes(pool));
}

static uintptr_t handle_bits(const struct fh_slot *slot, uint64_t state)
{
    uint64_t generation = (state >> 32) & ((1U << GENERATION_BITS) - 1);
    return (uint64_t)slot->pool->kind << KIND_SHIFT | generation << GENERATION_SHIFT |
           (uint64_t)slot->index << SLOT_SHIFT;
}

static struct fh_slot *add_slot(struct fh_pool *pool)
{
    uint32_t index = atomic_load_explicit(&pool->slot_count, memory_order_relaxed);
    if (index == MOST_SLOTS)
        return NULL;
    int chunk = chunk_of(index);
    if (!pool->chunks[chunk])
        pool->chunks[chunk] = calloc((size_t)FIRST_CHUNK_SLOTS << chunk, slot_bytes(pool));
    if (!pool->chunks[chunk])
        return NULL;
    struct fh_slot *slot = slot_at(pool, index);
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
    uint64_t generation = (atomic_load_explicit(&slot->state, memory_order_relaxed) >> 32) + 1;
    atomic_store_explicit(&slot->state, generation << 32 | 1, memory_order_relaxed);
    return slot->object;
}

void *fh_publish(void *object)
{
    struct fh_slot *slot = slot_of(object);
    void *handle = fh_handle_of(object);
    uint64_t state = atomic_load_explicit(&slot->state, memory_order_relaxed);
    atomic_store_explicit(&slot->state, state | LIVE | PUBLISHED, memory_order_release);
    return handle;
}

void *fh_handle_of(const void *object)
{
    struct fh_slot *slot = slot_of(object);
    return (void *)handle_bits(slot, atomic_load_explicit(&slot->state, memory_order_relaxed));
}

static struct fh_slot *slot_named_by(struct fh_pool *pool, const void *handle)
{
    uint32_t index = ((uintptr_t)handle >> SLOT_SHIFT) & ((1U << SLOT_BITS) - 1);
    bool exists = index < atomic_load_explicit(&pool->slot_count, memory_order_acquire);
    return exists ? slot_at(pool, index) : NULL;
}

static bool answers_to(const struct fh_slot *slot, uint64_t state, const void *handle)
{
    return (state & LIVE) && handle_bits(slot, state) == (uintptr_t)handle;
}

void *fh_pool_find(struct fh_pool *pool, const void *handle)
{
    struct fh_slot *slot = slot_named_by(pool, handle);
    return slot && answers_to(slot, atomic_load(&slot->state), handle) ? slot->object : NULL;
}

void *fh_pool_acquire(struct fh_pool *pool, const void *handle)
{
    struct fh_slot *slot = slot_named_by(pool, handle);
    if (!slot)
        return NULL;
    uint64_t state = atomic_load(&slot->state);
    while (answers_to(slot, state, handle))
        if (atomic_compare_exchange_weak(&slot->state, &state, state + 1))
            return slot->object;
    return NULL;
}

void fh_report_handle(const struct fh_pool *pool, const void *handle, const char *name, int code)
{
    if (!handle)
        fh_report(code, "%s is NULL, but it is required", name);
    else if ((uintptr_t)handle >> KIND_SHIFT == pool->kind)
        fh_report(code, "%s (%p) was destroyed; a live %s is required", name, handle, pool->noun);
    else
        fh_report(code, "%s (%p) is no %s that this library created", name, handle, pool->noun);
}

void *fh_pool_next(struct fh_pool *pool, uint32_t *cursor)
{
    while (*cursor < atomic_load(&pool->slot_count)) {
        struct fh_slot *slot = slot_at(pool, (*cursor)++);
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
    struct fh_slot *slot = slot_named_by(pool, handle);
    if (!slot)
        return NULL;
    for (uint64_t state; answers_to(slot, state = atomic_load(&slot->state), handle);)
        if (state & CLAIMED)
            usleep(1);
        else if (atomic_compare_exchange_weak(&slot->state, &state, state | CLAIMED))
            return slot->object;
    return NULL;
}

void fh_end_claim(void *object, bool retires)
{
    struct fh_slot *slot = slot_of(object);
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
    fh_release(object);
    return true;
}

bool fh_is_retired(const void *object)
{
    return !(atomic_load(&slot_of(object)->state) & LIVE);
}
