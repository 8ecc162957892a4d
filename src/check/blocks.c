#include "check/blocks.h"

#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "check/accesses.h"
#include "check/handles.h"
#include "check/sites.h"

/* Freed blocks are kept up to these limits, and the latest whatever its size. */
static const int64_t MOST_FREED_BLOCKS = 4096, MOST_FREED_BYTES = 1024 * FH_MIB;

static void *blocks;
static size_t block_count;
static STAILQ_HEAD(, fh_block) freed = STAILQ_HEAD_INITIALIZER(freed);
static int64_t freed_count, freed_bytes;

static int64_t size_of(const struct fh_block *block)
{
    return block->addresses.end - block->addresses.begin;
}

static int compare_blocks(const void *left, const void *right)
{
    const struct fh_range *a = left, *b = right;
    return a->end <= b->begin ? -1 : a->begin >= b->end;
}

struct fh_block *fh_block_at(const void *address)
{
    int64_t number = (int64_t)((uintptr_t)address & (INT64_MAX >> 1));
    struct fh_block **found =
        tfind(&(struct fh_range){number, number + 1}, &blocks, compare_blocks);
    return found ? *found : NULL;
}

struct fh_text fh_part_text(const struct fh_block *block, struct fh_range addresses)
{
    struct fh_text text = {""};
    int64_t start = block->addresses.begin;
    fh_append(&text, "bytes %" PRId64 " to %" PRId64 " of %" PRId64 " at %p",
              addresses.begin - start, addresses.end - 1 - start, size_of(block),
              (void *)(uintptr_t)start);
    return text;
}

void fh_check_allocated(void *start, size_t bytes, enum fh_memory_kind kind, int device)
{
    struct fh_block *block = malloc(sizeof *block);
    if (!block)
        return;
    int64_t begin = (int64_t)(uintptr_t)start;
    *block = (struct fh_block){
        {begin, begin + (int64_t)bytes}, kind, device, .allocated = fh_this_site()};
    pthread_mutex_lock(&fh_check_lock);
    if (tsearch(block, &blocks, compare_blocks)) {
        block_count++;
        if (kind == FH_MEMORY_DEVICE)
            fh_begin_written(&block->written, block->addresses);
    } else {
        free(block);
    }
    pthread_mutex_unlock(&fh_check_lock);
}

static void release_oldest(void)
{
    struct fh_block *block = STAILQ_FIRST(&freed);
    STAILQ_REMOVE_HEAD(&freed, link);
    tdelete(block, &blocks, compare_blocks);
    block_count--;
    freed_count--;
    freed_bytes -= size_of(block);
    block->release(block->held);
    free(block);
}

/* Only the addresses are worth keeping. */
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
    const struct fh_site *site = fh_this_site();
    pthread_mutex_lock(&fh_check_lock);
    struct fh_block *block = fh_block_at(start);
    if (block) {
        block->is_freed = true;
        block->freed = site;
        block->release = release;
        block->held = held;
        if (!fh_end_accesses_to(block) && is_host_memory)
            drop_pages(block);
        fh_end_written(&block->written);
        STAILQ_INSERT_TAIL(&freed, block, link);
        freed_count++;
        freed_bytes += size_of(block);
    } else {
        release(held);
    }
    while (freed_count > MOST_FREED_BLOCKS || (freed_bytes > MOST_FREED_BYTES && freed_count > 1))
        release_oldest();
    pthread_mutex_unlock(&fh_check_lock);
}

bool fh_check_release_freed(void)
{
    pthread_mutex_lock(&fh_check_lock);
    bool had_some = freed_count > 0;
    while (freed_count > 0)
        release_oldest();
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

static void list_leak(const void *node, VISIT visit, void *data)
{
    const struct fh_block *block = *(struct fh_block *const *)node;
    struct fh_leak **next = data;
    if ((visit == postorder || visit == leaf) && !block->is_freed)
        *(*next)++ = (struct fh_leak){block->allocated, NULL, size_of(block)};
}

void fh_report_leaked_blocks(void)
{
    struct fh_leak *leaks = calloc(block_count + 1, sizeof *leaks), *end = leaks;
    if (!leaks)
        return;
    twalk_r(blocks, list_leak, &end);
    fh_report_leaks(leaks, (size_t)(end - leaks));
    free(leaks);
}
