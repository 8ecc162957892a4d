#include "runtime/reservations.h"

#include <stdlib.h>
#include <sys/queue.h>

#include "base/error.h"
#include "base/pool.h"
#include "check/memory.h"
#include "check/remarks.h"
#include "runtime/budget.h"

struct physical {
    const struct fh_config *config;
    int device;
    size_t bytes;
    void *pages; /* the back end's */
    bool was_mapped;
    LIST_HEAD(, mapping) mappings;
};

struct mapping {
    LIST_ENTRY(mapping) link;
    struct physical *physical;
    char *start;
    size_t bytes;
    uint64_t users; /* the user_bit of each stream that has used it */
};

struct reservation {
    LIST_ENTRY(reservation) link;
    const struct fh_paging *paging;
    char *start;
    size_t bytes, mapping_count;
    int device;              /* of all its mappings */
    struct mapping *pages[]; /* NULL where nothing is mapped */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, reservation) reservations;
static _Atomic size_t reservation_count;
static _Atomic uint64_t unmaps;

static void finish_physical(void *object)
{
    struct physical *physical = object;
    if (!physical->pages)
        return;
    physical->config->backend->paging->destroy(physical->pages, physical->bytes);
    fh_refund_device(physical->config, physical->device, physical->bytes);
    if (fh_takes_remarks)
        fh_count_device_bytes(physical->device, -(int64_t)physical->bytes);
}

static struct fh_pool physicals =
    FH_POOL(FH_KIND_PHYSICAL, "physical memory handle", struct physical, finish_physical);

static int create_pages(struct physical *physical)
{
    const struct fh_config *config = physical->config;
    void *pages;
    FH_TRY(fh_charge_device(config, physical->device, physical->bytes));
    int status = config->backend->paging->create(config->ordinals[physical->device],
                                                 physical->bytes, &pages);
    if (status == 0)
        physical->pages = pages;
    else
        fh_refund_device(config, physical->device, physical->bytes);
    if (status == 0 && fh_takes_remarks)
        fh_count_device_bytes(physical->device, (int64_t)physical->bytes);
    return status;
}

int fh_create_physical(const struct fh_config *config, int device, size_t bytes, void **handle)
{
    struct physical *physical = fh_pool_create(&physicals);
    if (!physical)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    *physical = (struct physical){config, device, .bytes = bytes};
    int status = create_pages(physical);
    if (status == 0)
        *handle = fh_publish(physical);
    else
        fh_release(physical);
    return status;
}

static int acquire_physical(void *handle, struct physical **physical)
{
    *physical = fh_pool_acquire(&physicals, handle);
    if (*physical)
        return 0;
    int code = handle ? ACL_ERROR_RT_INVALID_HANDLE : ACL_ERROR_INVALID_PARAM;
    fh_report_handle(&physicals, handle, "handle", code);
    return code;
}

int fh_free_physical(void *handle)
{
    struct physical *physical;
    FH_TRY(acquire_physical(handle, &physical));
    fh_retire(physical);
    fh_release(physical);
    return 0;
}

int fh_reserve(const struct fh_config *config, size_t bytes, size_t alignment, void **address)
{
    const struct fh_paging *paging = config->backend->paging;
    void *start;
    FH_TRY(paging->reserve(bytes, alignment, &start));
    struct reservation *reservation =
        calloc(1, sizeof *reservation + bytes / FH_PAGE_BYTES * sizeof(struct mapping *));
    if (!reservation ||
        (fh_is_checking && fh_check_allocated(start, bytes, FH_MEMORY_DEVICE, 0) != 0)) {
        free(reservation);
        paging->unreserve(start, bytes);
        return fh_out_of_memory("a reservation's record");
    }
    *reservation = (struct reservation){.paging = paging, start, .bytes = bytes};
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&reservations, reservation, link);
    reservation_count++;
    pthread_mutex_unlock(&lock);
    *address = start;
    return 0;
}

/* The functions from here to the next comment like this are called with the lock held. */

static size_t offset_in(const struct reservation *reservation, const void *address)
{
    return (uintptr_t)address - (uintptr_t)reservation->start;
}

static struct reservation *reservation_at(const void *address)
{
    struct reservation *reservation;
    LIST_FOREACH (reservation, &reservations, link)
        if (offset_in(reservation, address) < reservation->bytes)
            break;
    return reservation;
}

static int find_reservation(const void *address, struct reservation **reservation)
{
    *reservation = reservation_at(address);
    if (*reservation)
        return 0;
    return FH_FAIL(ACL_ERROR_RT_PARAM_INVALID,
                   "virPtr (%p) is not from aclrtReserveMemAddress, or was released already",
                   address);
}

static void set_pages(struct reservation *reservation, const struct mapping *range,
                      struct mapping *mapping)
{
    size_t first = offset_in(reservation, range->start) / FH_PAGE_BYTES;
    for (size_t page = 0; page < range->bytes / FH_PAGE_BYTES; page++)
        reservation->pages[first + page] = mapping;
}

static int take_reservation(void *address, struct reservation **found)
{
    FH_TRY(find_reservation(address, found));
    struct reservation *reservation = *found;
    if (reservation->start != address)
        return FH_FAIL(ACL_ERROR_RT_PARAM_INVALID,
                       "virPtr (%p) is %zu bytes into a reservation; it must be its start", address,
                       offset_in(reservation, address));
    if (reservation->mapping_count > 0)
        return FH_FAIL(ACL_ERROR_RT_PARAM_INVALID,
                       "virPtr (%p) still has %zu mapping(s); call aclrtUnmapMem on each first",
                       address, reservation->mapping_count);
    LIST_REMOVE(reservation, link);
    reservation_count--;
    return 0;
}

static int check_room(const struct reservation *reservation, const struct mapping *wanted)
{
    size_t start = offset_in(reservation, wanted->start);
    const void *address = wanted->start;
    if (start % FH_PAGE_BYTES != 0)
        return FH_FAIL(ACL_ERROR_RT_ADDR_UNALIGNED,
                       "virPtr (%p) is %zu bytes into its reservation; that must be a multiple of "
                       "the granularity, %d",
                       address, start, FH_PAGE_BYTES);
    if (wanted->bytes > reservation->bytes - start)
        return FH_FAIL(ACL_ERROR_RT_PARAM_INVALID,
                       "size is %zu; the reservation has only %zu bytes from virPtr (%p) on",
                       wanted->bytes, reservation->bytes - start, address);
    for (size_t place = start; place < start + wanted->bytes; place += FH_PAGE_BYTES)
        if (reservation->pages[place / FH_PAGE_BYTES])
            return FH_FAIL(ACL_ERROR_RT_PARAM_INVALID,
                           "byte %zu from virPtr (%p) is mapped already; unmap it first",
                           place - start, address);
    if (reservation->mapping_count > 0 && reservation->device != wanted->physical->device)
        return FH_FAIL(ACL_ERROR_RT_PARAM_INVALID,
                       "handle is on device %d; it must be on %d, as the reservation's other "
                       "mappings are",
                       wanted->physical->device, reservation->device);
    return 0;
}

/* The checker follows writes by address, so it loses track of memory that gets a second one. */
static void tell_checker(const struct mapping *added)
{
    const struct physical *physical = added->physical;
    const struct mapping *other = LIST_NEXT(added, link);
    fh_check_mapped(added->start, added->bytes, physical->device, !physical->was_mapped);
    if (other)
        fh_check_mapped(other->start, other->bytes, physical->device, false);
}

static int add_mapping(struct mapping *mapping, size_t offset)
{
    struct physical *physical = mapping->physical;
    struct reservation *reservation;
    if (offset > physical->bytes || mapping->bytes > physical->bytes - offset)
        return FH_FAIL(ACL_ERROR_RT_PARAM_INVALID,
                       "size is %zu and offset is %zu; handle has only %zu bytes", mapping->bytes,
                       offset, physical->bytes);
    FH_TRY(find_reservation(mapping->start, &reservation));
    FH_TRY(check_room(reservation, mapping));
    FH_TRY(reservation->paging->map(mapping->start, mapping->bytes, physical->pages, offset));
    set_pages(reservation, mapping, mapping);
    reservation->mapping_count++;
    reservation->device = physical->device;
    LIST_INSERT_HEAD(&physical->mappings, mapping, link);
    if (fh_is_checking)
        tell_checker(mapping);
    physical->was_mapped = true;
    return 0;
}

static int find_mapping(void *address, struct reservation **reservation, struct mapping **mapping)
{
    FH_TRY(find_reservation(address, reservation));
    *mapping = (*reservation)->pages[offset_in(*reservation, address) / FH_PAGE_BYTES];
    if (!*mapping)
        return FH_FAIL(ACL_ERROR_RT_PARAM_INVALID,
                       "virPtr (%p) is not mapped, or was unmapped already", address);
    if ((*mapping)->start != address)
        return FH_FAIL(ACL_ERROR_RT_PARAM_INVALID,
                       "virPtr (%p) is %td bytes into a mapping; it must be its start", address,
                       (char *)address - (*mapping)->start);
    return 0;
}

static int remove_mapping(void *address)
{
    struct reservation *reservation;
    struct mapping *mapping;
    FH_TRY(find_mapping(address, &reservation, &mapping));
    FH_TRY(reservation->paging->unmap(address, mapping->bytes));
    if (fh_is_checking)
        fh_check_unmapped(address, mapping->bytes);
    set_pages(reservation, mapping, NULL);
    reservation->mapping_count--;
    unmaps++;
    LIST_REMOVE(mapping, link);
    fh_release(mapping->physical);
    free(mapping);
    return 0;
}

static int use_pages(struct reservation *reservation, const struct fh_extent *extent, uint64_t user,
                     int code)
{
    size_t base = offset_in(reservation, extent->base);
    if (extent->end > reservation->bytes - base)
        return FH_FAIL(
            code, "%s needs %" PRIu64 " bytes from byte %zu of its reservation (%p), which has %zu",
            extent->name, extent->end, base, (void *)reservation->start, reservation->bytes);
    for (size_t place = base + extent->begin; place < base + extent->end;) {
        struct mapping *mapping = reservation->pages[place / FH_PAGE_BYTES];
        if (!mapping)
            return FH_FAIL(code,
                           "%s needs bytes %" PRIu64 " to %" PRIu64
                           " of its reservation (%p), and byte %zu is not mapped",
                           extent->name, base + extent->begin, base + extent->end - 1,
                           (void *)reservation->start, place);
        mapping->users |= user;
        place = offset_in(reservation, mapping->start) + mapping->bytes;
    }
    return 0;
}

/* These take the lock. */

int fh_unreserve(void *address)
{
    struct reservation *reservation;
    pthread_mutex_lock(&lock);
    int status = take_reservation(address, &reservation);
    pthread_mutex_unlock(&lock);
    if (status != 0)
        return fh_as_finding(FH_INVALID_FREE, address, status);
    if (fh_is_checking)
        fh_check_released(address);
    reservation->paging->unreserve(address, reservation->bytes);
    free(reservation);
    return 0;
}

int fh_map_physical(void *address, size_t bytes, size_t offset, void *handle)
{
    struct physical *physical;
    FH_TRY(acquire_physical(handle, &physical));
    struct mapping *mapping = malloc(sizeof *mapping);
    int status = mapping ? 0 : fh_out_of_memory("a mapping's record");
    if (mapping) {
        *mapping = (struct mapping){.physical = physical, address, .bytes = bytes};
        pthread_mutex_lock(&lock);
        status = add_mapping(mapping, offset);
        pthread_mutex_unlock(&lock);
    }
    if (status != 0) {
        free(mapping);
        fh_release(physical);
    }
    return status;
}

int fh_unmap_physical(void *address)
{
    struct reservation *reservation;
    struct mapping *mapping;
    FH_TRY(fh_check_outside_callback());
    pthread_mutex_lock(&lock);
    int status = find_mapping(address, &reservation, &mapping);
    uint64_t users = status == 0 ? mapping->users : 0;
    pthread_mutex_unlock(&lock);
    FH_TRY(fh_as_finding(FH_INVALID_FREE, address, status));

    /* The address may be mapped again at once, so unlike a free this must wait for the streams.
     * The program did not ask for the wait, so the checker does not count it. */
    struct fh_stream *stream;
    for (uint32_t cursor = 0; users && (stream = fh_next_stream(&cursor)); fh_release(stream))
        if (status == 0 && users & stream->user_bit)
            status = stream->backend->queue_wait(stream->queue, FH_NEVER);
    FH_TRY(status);
    pthread_mutex_lock(&lock);
    status = remove_mapping(address);
    pthread_mutex_unlock(&lock);
    return status;
}

int fh_use_reserved(const struct fh_extent *extent, const struct fh_stream *stream, int code,
                    struct fh_place *place)
{
    *place = (struct fh_place){FH_IN_PAGEABLE, 0};
    if (reservation_count == 0)
        return 0;
    pthread_mutex_lock(&lock);
    struct reservation *reservation = reservation_at(extent->base);
    int status = 0;
    if (reservation) {
        *place = (struct fh_place){FH_IN_DEVICE, reservation->device};
        status = use_pages(reservation, extent, stream ? stream->user_bit : 0, code);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

uint64_t fh_unmap_count(void)
{
    return unmaps;
}
