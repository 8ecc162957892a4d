#include "check/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "check/accesses.h"
#include "check/check.h"
#include "check/python.h"
#include "check/sites.h"
#include "check/streams.h"

int fh_check_allocated(void *start, size_t bytes, enum fh_memory_kind kind, int device)
{
    int64_t begin = (int64_t)(uintptr_t)start;
    struct fh_block block = {
        {begin, begin + (int64_t)bytes}, kind, device, .allocated = fh_this_site_of_a_life()};
    pthread_mutex_lock(&fh_check_lock);
    bool is_known = fh_add_block(&block);
    pthread_mutex_unlock(&fh_check_lock);
    return is_known ? 0 : fh_out_of_memory("the checker's record of an allocation");
}

/* A block in the quarantine needs only its addresses, so its pages go back to the system. */
static void drop_pages(const struct fh_block *block)
{
    int64_t page = sysconf(_SC_PAGESIZE);
    int64_t begin = fh_round_up(block->addresses.begin, page),
            end = block->addresses.end / page * page;
    if (begin < end)
        madvise((void *)(uintptr_t)begin, (size_t)(end - begin), MADV_DONTNEED);
}

void fh_check_freed(void *start, bool is_host_memory, void (*release)(void *), void *held)
{
    const struct fh_site *site = fh_this_site_of_a_life();
    pthread_mutex_lock(&fh_check_lock);
    struct fh_block *block = fh_block_at(start);
    fh_drop_own_provisional_wait();
    if (block) {
        block->is_freed = true;
        block->freed = site;
        block->release = release;
        block->held = held;
        if (!fh_end_accesses_to(block) && is_host_memory && !fh_is_under_pytorch)
            drop_pages(block);
        fh_keep_freed(block);
    } else {
        release(held);
    }
    pthread_mutex_unlock(&fh_check_lock);
}

void fh_check_mapped(void *start, size_t bytes, int device, bool is_new)
{
    struct fh_view view = fh_view_of_bytes(start, (int64_t)bytes);
    struct fh_region region = fh_region_of(&view);
    pthread_mutex_lock(&fh_check_lock);
    struct fh_block *block = fh_block_at(start);
    if (block) {
        block->device = device;
        if (is_new)
            fh_forget_written(&block->written, region.span);
        else
            fh_mark_written(&block->written, &region);
    }
    pthread_mutex_unlock(&fh_check_lock);
}

void fh_check_unmapped(void *start, size_t bytes)
{
    int64_t begin = (int64_t)(uintptr_t)start;
    struct fh_block part = {{begin, begin + (int64_t)bytes}, .freed = fh_this_site()};
    pthread_mutex_lock(&fh_check_lock);
    const struct fh_block *block = fh_block_at(start);
    part.allocated = block ? block->allocated : NULL;
    fh_end_accesses_to(&part);
    pthread_mutex_unlock(&fh_check_lock);
}

void fh_check_released(void *reservation)
{
    pthread_mutex_lock(&fh_check_lock);
    struct fh_block *block = fh_block_at(reservation);
    if (block)
        fh_remove_block(block);
    pthread_mutex_unlock(&fh_check_lock);
}

bool fh_check_release_freed(void)
{
    pthread_mutex_lock(&fh_check_lock);
    bool had_some = fh_release_freed();
    pthread_mutex_unlock(&fh_check_lock);
    return had_some;
}

void fh_check_failed_free(const void *address)
{
    pthread_mutex_lock(&fh_check_lock);
    const struct fh_block *block = fh_block_at(address);
    bool is_freed = block && block->is_freed;
    pthread_mutex_unlock(&fh_check_lock);
    fh_check_refusal(is_freed ? FH_DOUBLE_FREE : FH_INVALID_FREE, address);
}

bool fh_check_is_on_device(const void *address)
{
    pthread_mutex_lock(&fh_check_lock);
    const struct fh_block *block = fh_block_at(address);
    bool is_on_device = block && block->kind == FH_MEMORY_DEVICE;
    pthread_mutex_unlock(&fh_check_lock);
    return is_on_device;
}

FH_OFF_PATH void fh_check_place(const char *name, const void *address, int device)
{
    pthread_mutex_lock(&fh_check_lock);
    const struct fh_block *block = fh_block_at(address);
    bool is_on_host = !block || block->kind == FH_MEMORY_PINNED;
    if (is_on_host || block->device != device || block->is_freed) {
        struct fh_witness witnesses[] = {{"In", fh_this_site()},
                                         {"Freed by", block ? block->freed : NULL},
                                         {"Allocated by", block ? block->allocated : NULL},
                                         {0}};
        if (block && block->is_freed)
            fh_find(FH_USE_AFTER_FREE, name, witnesses,
                    "%s: %s is at %p, in memory that was freed.", fh_current_call(), name, address);
        else if (is_on_host)
            fh_find(FH_HOST_POINTER, name, witnesses, "%s: %s is at %p, which is %s.",
                    fh_current_call(), name, address,
                    block ? "pinned host memory" : "in no allocation from aclrtMalloc");
        else
            fh_find(FH_DEVICE_MISMATCH, name, witnesses,
                    "%s: %s is on device %d, and the stream on device %d.", fh_current_call(), name,
                    block->device, device);
    }
    pthread_mutex_unlock(&fh_check_lock);
}
