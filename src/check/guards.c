/* A guarded page is shared memory that has been dropped from the page table. It keeps its contents,
 * and any access maps it again, which /proc/self/pagemap shows. Unlike mprotect, this needs no
 * signal handler and fails no system call, so the program behaves as it does without the checker.
 */
#include "check/guards.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "check/findings.h"
#include "check/sites.h"

/* Each guard splits a mapping, and a process may have only so many mappings. */
enum { MOST_GUARDS = 256 };

struct guard {
    struct fh_range pages;
    const struct fh_site *copied, *allocated;
    const char *name;
    int stream;
};

static struct guard guards[MOST_GUARDS];
static int guard_count;

/* Replaces the pages with MAP_SHARED or MAP_PRIVATE ones of the same contents. */
static bool remap(struct fh_range pages, int sharing)
{
    size_t bytes = (size_t)(pages.end - pages.begin);
    char *old = (char *)(uintptr_t)pages.begin;
    char *fresh = mmap(NULL, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    if (fresh == MAP_FAILED)
        return false;
    memcpy(fresh, old, bytes);
    if (mremap(fresh, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED, old) == old)
        return true;
    munmap(fresh, bytes);
    return false;
}

static bool was_touched(struct fh_range pages)
{
    const uint64_t is_present = UINT64_C(1) << 63;
    int64_t page = sysconf(_SC_PAGESIZE);
    uint64_t entries[512], seen = 0;
    int pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (pagemap < 0)
        return false;
    for (int64_t next = pages.begin / page; next < pages.end / page; next += FH_COUNT_OF(entries)) {
        size_t count = (size_t)fh_min(pages.end / page - next, FH_COUNT_OF(entries));
        ssize_t bytes =
            pread(pagemap, entries, count * sizeof *entries, next * (off_t)sizeof *entries);
        for (ssize_t i = 0; i < bytes / (ssize_t)sizeof *entries; i++)
            seen |= entries[i];
    }
    close(pagemap);
    return seen & is_present;
}

void fh_lift_guards(struct fh_range range, bool is_in_call)
{
    for (int i = guard_count - 1; i >= 0; i--) {
        struct guard guard = guards[i];
        if (guard.pages.end <= range.begin || range.end <= guard.pages.begin)
            continue;
        guards[i] = guards[--guard_count];
        if (was_touched(guard.pages))
            fh_find(FH_EARLY_HOST_ACCESS, NULL,
                    (struct fh_witness[]){{"In", guard.copied},
                                          {"Noticed in", is_in_call ? fh_this_site() : NULL},
                                          {"Allocated by", guard.allocated},
                                          {0}},
                    "%s: the host read or wrote %s before anything waited for the copy on stream "
                    "%d.",
                    fh_call_at(guard.copied), guard.name, guard.stream);
        remap(guard.pages, MAP_PRIVATE);
    }
}

void fh_guard_target(const struct fh_queued_access *access)
{
    struct fh_range span = access->region.span;
    int64_t page = sysconf(_SC_PAGESIZE);
    /* Pinned memory comes in whole pages, so nothing follows a block in its last. */
    bool ends_block = span.end == access->block->addresses.end;
    struct fh_range pages = {fh_round_up(span.begin, page),
                             ends_block ? fh_round_up(span.end, page) : span.end / page * page};
    if (!access->stream->backend->reaches_any_memory || pages.begin >= pages.end ||
        access->region.view.count != access->region.view.span_bytes)
        return;
    fh_lift_guards(pages, true);
    if (guard_count == MOST_GUARDS || !remap(pages, MAP_SHARED))
        return;
    if (madvise((void *)(uintptr_t)pages.begin, (size_t)(pages.end - pages.begin), MADV_DONTNEED))
        remap(pages, MAP_PRIVATE); /* as for memory that the program has locked */
    else
        guards[guard_count++] = (struct guard){pages, access->site, access->block->allocated,
                                               access->name, access->stream->number};
}
