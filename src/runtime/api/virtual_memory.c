/* The public calls on virtual memory. */
#include "acl/acl_rt.h"
#include "base/error.h"
#include "base/integers.h"
#include "check/memory.h"
#include "runtime/reservations.h"

/* Past the addresses that a process has. */
static const size_t MOST_BYTES = (size_t)1 << 48;

static int check_field(const char *name, uint64_t value, uint64_t least, uint64_t most,
                       const char *allowed)
{
    if (value >= least && value <= most)
        return 0;
    return FH_FAIL(ACL_ERROR_INVALID_PARAM, "%s is %" PRIu64 "; it must be %s", name, value,
                   allowed);
}

static int check_properties(const struct fh_config *config, const aclrtPhysicalMemProp *prop)
{
    FH_TRY(fh_require(prop, "prop"));
    FH_TRY(check_field("prop->handleType", prop->handleType, 0, 0, "ACL_MEM_HANDLE_TYPE_NONE"));
    FH_TRY(check_field("prop->allocationType", prop->allocationType, 0, 0,
                       "ACL_MEM_ALLOCATION_TYPE_PINNED"));
    FH_TRY(check_field("prop->memAttr", prop->memAttr, 0, ACL_MEM_P2P_HUGE1G, "an aclrtMemAttr"));
    FH_TRY(check_field("prop->location.type", prop->location.type, ACL_MEM_LOCATION_TYPE_DEVICE,
                       ACL_MEM_LOCATION_TYPE_DEVICE, "ACL_MEM_LOCATION_TYPE_DEVICE"));
    FH_TRY(check_field("prop->reserve", prop->reserve, 0, 0, "0"));
    return fh_check_device(config, (int32_t)prop->location.id, "prop->location.id");
}

static int round_to_pages(size_t *size)
{
    FH_TRY(check_field("size", *size, 1, SIZE_MAX, "positive"));
    if (*size > MOST_BYTES)
        return FH_FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION, "there is not enough memory for %zu bytes",
                       *size);
    *size = (size_t)fh_round_up((int64_t)*size, FH_PAGE_BYTES);
    return 0;
}

static int check_whole_pages(const char *name, size_t bytes)
{
    if (bytes % FH_PAGE_BYTES == 0)
        return 0;
    return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                   "%s is %zu; it must be a multiple of the granularity, %d", name, bytes,
                   FH_PAGE_BYTES);
}

aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp *prop,
                                          aclrtMemGranularityOptions option, size_t *granularity)
{
    const struct fh_config *config;
    FH_TRY(fh_enter_started(__func__, &config));
    FH_TRY(check_properties(config, prop));
    FH_TRY(check_field("option", option, 0, ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED,
                       "an aclrtMemGranularityOptions"));
    FH_TRY(fh_require(granularity, "granularity"));
    *granularity = FH_PAGE_BYTES;
    return 0;
}

aclError aclrtReserveMemAddress(void **virPtr, size_t size, size_t alignment, void *expectPtr,
                                uint64_t flags)
{
    const struct fh_config *config;
    FH_TRY(fh_enter_started(__func__, &config));
    FH_TRY(fh_require(virPtr, "virPtr"));
    FH_TRY(round_to_pages(&size));
    FH_TRY(check_field("flags", flags, 0, 1, "0, or 1 for huge pages"));
    if (alignment & (alignment - 1) || alignment > MOST_BYTES)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                       "alignment is %zu; it must be 0, or a power of two up to 2^48", alignment);
    if (expectPtr)
        return FH_FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                       "expectPtr is %p; it must be NULL, since the address cannot be chosen",
                       expectPtr);
    return fh_reserve(config, size, (size_t)fh_max((int64_t)alignment, FH_PAGE_BYTES), virPtr);
}

aclError aclrtReleaseMemAddress(void *virPtr)
{
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(virPtr, "virPtr"));
    return fh_unreserve(virPtr);
}

aclError aclrtMallocPhysical(aclrtDrvMemHandle *handle, size_t size,
                             const aclrtPhysicalMemProp *prop, uint64_t flags)
{
    const struct fh_config *config;
    FH_TRY(fh_enter_started(__func__, &config));
    FH_TRY(fh_require(handle, "handle"));
    FH_TRY(check_properties(config, prop));
    FH_TRY(check_field("flags", flags, 0, 0, "0"));
    FH_TRY(round_to_pages(&size));
    int device = (int)prop->location.id;
    int status = fh_create_physical(config, device, size, handle);
    if (status != 0 && fh_is_checking && fh_check_release_freed())
        status = fh_create_physical(config, device, size, handle);
    return status;
}

aclError aclrtFreePhysical(aclrtDrvMemHandle handle)
{
    FH_TRY(fh_enter(__func__));
    return fh_free_physical(handle);
}

aclError aclrtMapMem(void *virPtr, size_t size, size_t offset, aclrtDrvMemHandle handle,
                     uint64_t flags)
{
    const struct fh_config *config;
    FH_TRY(fh_enter_started(__func__, &config));
    FH_TRY(fh_require(virPtr, "virPtr"));
    FH_TRY(check_field("size", size, 1, SIZE_MAX, "positive"));
    FH_TRY(check_whole_pages("size", size));
    FH_TRY(check_whole_pages("offset", offset));
    FH_TRY(check_field("flags", flags, 0, 0, "0"));
    return fh_map_physical(virPtr, size, offset, handle);
}

aclError aclrtUnmapMem(void *virPtr)
{
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(virPtr, "virPtr"));
    return fh_unmap_physical(virPtr);
}
