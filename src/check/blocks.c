#include "check/blocks.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "check/handles.h"
#include "check/python.h"

/* The quarantine of freed blocks stays within these limits, but always has the latest. */
static const int64_t MOST_FREED_BLOCKS = 4096, MOST_FREED_BYTES = 1024 * FH_MIB;

pthread_mutex_t fh_check_lock = PTHREAD_MUTEX_INITIALIZER;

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

bool fh_add_block(const struct fh_block *given)
{
    struct fh_block *block = malloc(sizeof *block);
    if (!block || !tsearch(memcpy(block, given, sizeof *block), &blocks, compare_blocks)) {
        free(block);
        return false;
    }
    block_count++;
    if (block->kind == FH_MEMORY_DEVICE)
        fh_begin_written(&block->written, block->addresses);
    return true;
}

void fh_remove_block(struct fh_block *block)
{
    tdelete(block, &blocks, compare_blocks);
    block_count--;
    fh_end_written(&block->written);
    free(block);
}

static void release_oldest(void)
{
    struct fh_block *block = STAILQ_FIRST(&freed);
    STAILQ_REMOVE_HEAD(&freed, link);
    freed_count--;
    freed_bytes -= size_of(block);
    block->release(block->held);
    fh_remove_block(block);
}

void fh_keep_freed(struct fh_block *block)
{
    FH_ASSERT(block->is_freed && block->release);
    fh_end_written(&block->written);
    STAILQ_INSERT_TAIL(&freed, block, link);
    freed_count++;
    freed_bytes += size_of(block);
    while (freed_count > (fh_is_under_pytorch ? 1 : MOST_FREED_BLOCKS) ||
           (freed_bytes > MOST_FREED_BYTES && freed_count > 1))
        release_oldest();
}

bool fh_release_freed(void)
{
    bool had_some = freed_count > 0;
    while (freed_count > 0)
        release_oldest();
    return had_some;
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
