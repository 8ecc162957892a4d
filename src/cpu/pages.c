/* Memory from the operating system. Physical memory is a shared mapping that no program sees, and
 * mapping it gives its pages a second address. */
#include "cpu/pages.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.h"
#include "base/integers.h"
#include "cpu/machine/machine.h"

static _Atomic int64_t bytes_in_use;

bool fh_take_host_bytes(size_t bytes)
{
    int64_t left = fh_machine.memory_bytes - atomic_fetch_add(&bytes_in_use, (int64_t)bytes);
    if ((int64_t)bytes > left)
        fh_return_host_bytes(bytes);
    return (int64_t)bytes <= left;
}

void fh_return_host_bytes(size_t bytes)
{
    bytes_in_use -= (int64_t)bytes;
}

int64_t fh_free_host_bytes(void)
{
    return fh_max(0, fh_machine.memory_bytes - bytes_in_use);
}

int fh_refuse_host_bytes(size_t bytes)
{
    return FH_FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION,
                   "there is not enough memory for %zu bytes; at most %" PRId64 " of %" PRId64
                   " are free",
                   bytes, fh_free_host_bytes(), fh_machine.memory_bytes);
}

void *fh_map_aligned(size_t bytes, size_t alignment, int protection)
{
    char *area = mmap(NULL, bytes + alignment, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)area % alignment;
    if (before > 0)
        munmap(area, before);
    munmap(area + before + bytes, alignment - before);
    return area + before;
}

enum { MOST_SPARES = 256, MOST_SPARE_BYTES = 1024 * FH_MIB };

static struct {
    pthread_mutex_t lock;
    size_t limit, bytes;
    int count;
    struct spare {
        void *address;
        size_t bytes;
    } each[MOST_SPARES]; /* the oldest first */
} spares = {.lock = PTHREAD_MUTEX_INITIALIZER};

void fh_recycle_pages(void)
{
    pthread_mutex_lock(&spares.lock);
    spares.limit = MOST_SPARE_BYTES;
    pthread_mutex_unlock(&spares.lock);
}

static struct spare remove_spare(int index)
{
    struct spare spare = spares.each[index];
    memmove(spares.each + index, spares.each + index + 1,
            (size_t)(--spares.count - index) * sizeof spare);
    spares.bytes -= spare.bytes;
    return spare;
}

void *fh_take_spare_mapping(size_t bytes)
{
    pthread_mutex_lock(&spares.lock);
    int index = spares.count - 1;
    while (index >= 0 && spares.each[index].bytes != bytes)
        index--;
    void *address = index < 0 ? NULL : remove_spare(index).address;
    pthread_mutex_unlock(&spares.lock);
    return address;
}

void fh_give_back_mapping(void *address, size_t bytes)
{
    pthread_mutex_lock(&spares.lock);
    bool is_kept = bytes <= spares.limit;
    while (is_kept && (spares.count == MOST_SPARES || spares.bytes + bytes > spares.limit)) {
        struct spare oldest = remove_spare(0);
        munmap(oldest.address, oldest.bytes);
    }
    if (is_kept) {
        spares.each[spares.count++] = (struct spare){address, bytes};
        spares.bytes += bytes;
    }
    pthread_mutex_unlock(&spares.lock);
    if (!is_kept)
        munmap(address, bytes);
}

static int reserve(size_t bytes, size_t alignment, void **address)
{
    *address = fh_map_aligned(bytes, alignment, PROT_NONE);
    return *address ? 0
                    : FH_FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION,
                              "the process has no range of %zu addresses left", bytes);
}

static void unreserve(void *address, size_t bytes)
{
    munmap(address, bytes);
}

static int create(int device, size_t bytes, void **pages)
{
    (void)device;
    if (!fh_take_host_bytes(bytes))
        return fh_refuse_host_bytes(bytes);
    *pages = mmap(NULL, bytes, PROT_NONE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (*pages != MAP_FAILED)
        return 0;
    fh_return_host_bytes(bytes);
    return fh_refuse_host_bytes(bytes);
}

static void destroy(void *pages, size_t bytes)
{
    munmap(pages, bytes);
    fh_return_host_bytes(bytes);
}

static int refuse_mapping(void)
{
    return FH_FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION,
                   "the operating system would not change the mapping (errno %d)", errno);
}

static int unmap(void *address, size_t bytes)
{
    void *hole = mmap(address, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    return hole == MAP_FAILED ? refuse_mapping() : 0;
}

static int map(void *address, size_t bytes, void *pages, size_t offset)
{
    /* With an old size of 0, the old address stays. UCX hooks the C library's mremap, and refuses
     * a fixed address there. */
    if (syscall(SYS_mremap, (char *)pages + offset, 0L, bytes,
                (long)(MREMAP_MAYMOVE | MREMAP_FIXED), address) == -1 ||
        mprotect(address, bytes, PROT_READ | PROT_WRITE) != 0) {
        int status = refuse_mapping();
        unmap(address, bytes);
        return status;
    }
    madvise(address, bytes, MADV_HUGEPAGE);
    return 0;
}

const struct fh_paging fh_cpu_paging = {reserve, unreserve, create, destroy, map, unmap};
