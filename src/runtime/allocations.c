#include "runtime/allocations.h"

#include <search.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/pool.h"
#include "check/remarks.h"
#include "runtime/budget.h"
#include "runtime/reservations.h"

/* Past any real memory, and small enough that sums of sizes cannot overflow. */
static const size_t MOST_BYTES = (size_t)1 << 48;

enum { RECENT_FINDS = 8 };

struct allocation {
    char *start;
    size_t reserved_bytes;
    size_t bytes;
    enum fh_memory_kind kind;
    int device;
    const struct fh_config *config;
    uint64_t users;    /* the user_bit of each stream that has used it */
    atomic_int owners; /* references: the program's, and one for each busy stream */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

/* Each thread caches its latest lookups. This count of frees invalidates the caches. */
static _Atomic uint64_t frees;
static _Thread_local struct recent_finds {
    uint64_t frees;
    unsigned count;
    struct known {
        const char *start;
        size_t bytes;
        uint64_t users;
        struct fh_place place;
    } known[RECENT_FINDS];
} recent;

/* Ranges that share a byte are equal, so that one byte finds its allocation. */
static int compare_ranges(const void *left, const void *right)
{
    const struct allocation *a = left;
    const struct allocation *b = right;
    if (a->start < b->start)
        return (uintptr_t)b->start - (uintptr_t)a->start < a->reserved_bytes ? 0 : -1;
    return (uintptr_t)a->start - (uintptr_t)b->start < b->reserved_bytes ? 0 : 1;
}

static struct allocation *find(const void *address)
{
    struct allocation key = {.start = (char *)address, .reserved_bytes = 1};
    struct allocation **node = tfind(&key, &tree, compare_ranges);
    return node ? *node : NULL;
}

static void drop_owner(void *data)
{
    struct allocation *allocation = data;
    if (atomic_fetch_sub(&allocation->owners, 1) > 1)
        return;
    const struct fh_config *config = allocation->config;
    config->backend->release(config->ordinals[allocation->device], allocation->kind,
                             allocation->reserved_bytes, allocation->start);
    if (allocation->kind == FH_MEMORY_DEVICE)
        fh_refund_device(config, allocation->device, allocation->reserved_bytes);
    free(allocation);
}

static int obtain(const struct fh_config *config, int device, enum fh_memory_kind kind,
                  size_t bytes, void **start)
{
    if (kind == FH_MEMORY_DEVICE)
        FH_TRY(fh_charge_device(config, device, bytes));
    int status = config->backend->allocate(config->ordinals[device], kind, bytes, start);
    if (status != 0 && kind == FH_MEMORY_DEVICE)
        fh_refund_device(config, device, bytes);
    return status;
}

int fh_allocate(const struct fh_config *config, int device, enum fh_memory_kind kind, size_t bytes,
                size_t padding, void **address)
{
    if (bytes > MOST_BYTES)
        return FH_FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION, "there is not enough memory for %zu bytes",
                       bytes);
    struct allocation *allocation = malloc(sizeof *allocation);
    if (!allocation)
        return fh_out_of_memory("an allocation's record");
    void *start;
    int status = obtain(config, device, kind, bytes + padding, &start);
    if (status != 0) {
        free(allocation);
        return status;
    }
    *allocation =
        (struct allocation){start, bytes + padding, bytes, kind, device, config, .owners = 1};

    pthread_mutex_lock(&lock);
    bool is_listed = tsearch(allocation, &tree, compare_ranges);
    pthread_mutex_unlock(&lock);
    if (!is_listed) {
        drop_owner(allocation);
        return fh_out_of_memory("an allocation's record");
    }
    if (fh_takes_remarks && kind == FH_MEMORY_DEVICE)
        fh_count_device_bytes(device, (int64_t)bytes);
    *address = start;
    return 0;
}

static int check_freeable(const struct allocation *allocation, const char *address,
                          enum fh_memory_kind kind, const char *name)
{
    static const char *const allocators[] = {
        [FH_MEMORY_DEVICE] = "aclrtMalloc", [FH_MEMORY_PINNED] = "aclrtMallocHost"};
    if (!allocation)
        return FH_FAIL(ACL_ERROR_RT_PARAM_INVALID, "%s (%p) is not from %s, or was freed already",
                       name, (const void *)address, allocators[kind]);
    if (allocation->kind != kind)
        return FH_FAIL(ACL_ERROR_RT_PARAM_INVALID, "%s (%p) is from %s; it must be from %s", name,
                       (const void *)address, allocators[allocation->kind], allocators[kind]);
    if (allocation->start != address)
        return FH_FAIL(ACL_ERROR_RT_PARAM_INVALID,
                       "%s (%p) is %td bytes into an allocation; it must be its start", name,
                       (const void *)address, address - allocation->start);
    return 0;
}

int fh_free(void *address, enum fh_memory_kind kind, const char *name)
{
    pthread_mutex_lock(&lock);
    struct allocation *allocation = find(address);
    int status = check_freeable(allocation, address, kind, name);
    if (status == 0) {
        tdelete(allocation, &tree, compare_ranges);
        frees++;
    }
    pthread_mutex_unlock(&lock);
    if (status != 0) {
        if (fh_is_checking)
            fh_check_failed_free(address);
        return status;
    }
    if (fh_takes_remarks && kind == FH_MEMORY_DEVICE)
        fh_count_device_bytes(allocation->device, -(int64_t)allocation->bytes);

    struct fh_stream *stream;
    for (uint32_t cursor = 0; allocation->users && (stream = fh_next_stream(&cursor));
         fh_release(stream)) {
        if (!(allocation->users & stream->user_bit) ||
            stream->backend->queue_wait(stream->queue, FH_AT_ONCE) != FH_NOT_READY)
            continue;
        /* Should this fail, the memory leaks, which is safe. */
        allocation->owners++;
        int submitted = stream->backend->submit_call(stream->queue, drop_owner, allocation, false);
        fh_keep_if_closed(stream);
        status = status ? status : submitted;
    }
    if (fh_is_checking)
        fh_check_freed(address, allocation->config->backend->reaches_any_memory, drop_owner,
                       allocation);
    else
        drop_owner(allocation);
    return status;
}

static const struct known *recall(const char *address, uint64_t user)
{
    const struct recent_finds *finds = fh_found_once(&recent);
    if (finds->frees != frees)
        return NULL;
    for (unsigned i = 0; i < RECENT_FINDS; i++) {
        const struct known *known = &finds->known[i];
        if ((uintptr_t)address - (uintptr_t)known->start < known->bytes && !(user & ~known->users))
            return known;
    }
    return NULL;
}

static FH_OFF_PATH const struct known *look_up(const char *address, uint64_t user)
{
    struct known *known = NULL;
    pthread_mutex_lock(&lock);
    struct allocation *allocation = find(address);
    if (allocation) {
        if (recent.frees != frees)
            recent = (struct recent_finds){.frees = frees};
        allocation->users |= user;
        known = &recent.known[recent.count++ % RECENT_FINDS];
        *known = (struct known){allocation->start,
                                allocation->bytes,
                                allocation->users,
                                {(int)allocation->kind, allocation->device}};
    }
    pthread_mutex_unlock(&lock);
    return known;
}

int fh_use_memory(const struct fh_extent *extent, const struct fh_stream *stream, int code,
                  struct fh_place *place)
{
    uint64_t user = stream ? stream->user_bit : 0;
    const struct known *known = recall(extent->base, user);
    if (!known)
        known = look_up(extent->base, user);
    if (!known)
        return fh_use_reserved(extent, stream, code, place);
    *place = known->place;
    size_t offset = (size_t)((const char *)extent->base - known->start);
    if (offset <= known->bytes && extent->end <= known->bytes - offset)
        return 0;
    return FH_FAIL(code,
                   "%s needs %" PRIu64 " bytes from byte %zu of its allocation (%p), which has %zu",
                   extent->name, extent->end, offset, (const void *)known->start, known->bytes);
}

uint64_t fh_free_count(void)
{
    return frees + fh_unmap_count();
}
