/* The public calls that allocate and free. */
#include "acl/acl_rt.h"
#include "base/error.h"
#include "runtime/allocations.h"
#include "runtime/budget.h"
#include "runtime/waits.h"

/* A card rounds sizes up to this, and aclrtMalloc adds as much again. */
enum { GRANULE = 32 };

static int allocate(const char *call, void **address, size_t size, enum fh_memory_kind kind,
                    size_t extra)
{
    const struct fh_config *config;
    int device = 0;
    FH_TRY(fh_enter_started(call, &config));
    FH_TRY(fh_require(address, kind == FH_MEMORY_DEVICE ? "devPtr" : "hostPtr"));
    if (size == 0)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM, "size is 0; it must be positive");
    if (kind == FH_MEMORY_DEVICE)
        FH_TRY(fh_current_device(&device));
    else /* on a GPU this makes a context, which should be on one that is in use */
        device = fh_likely_device();
    size_t padding = -size % GRANULE + extra;
    int status = fh_allocate(config, device, kind, size, padding, address);
    if (status != 0 && fh_is_checking && fh_check_release_freed())
        status = fh_allocate(config, device, kind, size, padding, address);
    if (status == 0 && fh_is_checking &&
        (status = fh_check_allocated(*address, size, kind, device)) != 0) {
        fh_free(*address, kind, "the new memory");
        *address = NULL;
    }
    return status;
}

/* Every policy is a hint here: large allocations ask for huge pages, and do without. */
aclError aclrtMalloc(void **devPtr, size_t size, aclrtMemMallocPolicy policy)
{
    (void)policy;
    return allocate(__func__, devPtr, size, FH_MEMORY_DEVICE, GRANULE);
}

aclError aclrtMallocAlign32(void **devPtr, size_t size, aclrtMemMallocPolicy policy)
{
    (void)policy;
    return allocate(__func__, devPtr, size, FH_MEMORY_DEVICE, 0);
}

aclError aclrtMallocCached(void **devPtr, size_t size, aclrtMemMallocPolicy policy)
{
    (void)policy;
    return allocate(__func__, devPtr, size, FH_MEMORY_DEVICE, GRANULE);
}

aclError aclrtMallocHost(void **hostPtr, size_t size)
{
    return allocate(__func__, hostPtr, size, FH_MEMORY_PINNED, 0);
}

aclError aclrtFree(void *devPtr)
{
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(devPtr, "devPtr"));
    return fh_free(devPtr, FH_MEMORY_DEVICE, "devPtr");
}

aclError aclrtFreeWithDevSync(void *devPtr)
{
    struct fh_place place;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(devPtr, "devPtr"));
    FH_TRY(fh_use_memory(&(struct fh_extent){"devPtr", .base = devPtr}, NULL,
                         ACL_ERROR_RT_PARAM_INVALID, &place));
    int synchronized =
        place.where == FH_IN_DEVICE ? fh_synchronize_device(place.device, FH_NEVER) : 0;
    FH_TRY(fh_free(devPtr, FH_MEMORY_DEVICE, "devPtr"));
    return synchronized;
}

aclError aclrtFreeHost(void *hostPtr)
{
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(hostPtr, "hostPtr"));
    return fh_free(hostPtr, FH_MEMORY_PINNED, "hostPtr");
}

/* The inference chips have DDR, and answer for HBM with it. The others have only HBM. */
static bool chip_has_memory(const struct fh_chip *chip, aclrtMemAttr attr)
{
    bool is_ddr = attr == ACL_DDR_MEM || attr == ACL_DDR_MEM_HUGE || attr == ACL_DDR_MEM_NORMAL ||
                  attr == ACL_DDR_MEM_P2P_HUGE || attr == ACL_DDR_MEM_P2P_NORMAL;
    return !is_ddr || chip->family == FH_ATLAS_INFERENCE;
}

aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t *free, size_t *total)
{
    const struct fh_config *config;
    int device;
    FH_TRY(fh_enter_started(__func__, &config));
    FH_TRY(fh_require(free, "free"));
    FH_TRY(fh_require(total, "total"));
    if ((unsigned)attr > ACL_MEM_P2P_HUGE1G)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM, "attr is %d; it must be an aclrtMemAttr, 0 to %d",
                       (int)attr, ACL_MEM_P2P_HUGE1G);
    FH_TRY(fh_current_device(&device));
    if (fh_is_checking)
        fh_check_release_freed();
    if (chip_has_memory(config->chip, attr))
        return fh_device_memory(config, device, free, total);
    *free = *total = 0;
    return 0;
}
