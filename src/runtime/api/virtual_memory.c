/* Virtual memory is not offered. Programs that probe for it must still link. */
#include "acl/acl_rt.h"
#include "base/error.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static int unsupported(const char *call)
{
    FH_TRY(fh_enter(call));
    return FH_FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                   "virtual memory is not supported; use aclrtMalloc");
}

aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp *prop,
                                          aclrtMemGranularityOptions option, size_t *granularity)
{
    return unsupported(__func__);
}

aclError aclrtReserveMemAddress(void **virPtr, size_t size, size_t alignment, void *expectPtr,
                                uint64_t flags)
{
    return unsupported(__func__);
}

aclError aclrtReleaseMemAddress(void *virPtr)
{
    return unsupported(__func__);
}

aclError aclrtMallocPhysical(aclrtDrvMemHandle *handle, size_t size,
                             const aclrtPhysicalMemProp *prop, uint64_t flags)
{
    return unsupported(__func__);
}

aclError aclrtFreePhysical(aclrtDrvMemHandle handle)
{
    return unsupported(__func__);
}

aclError aclrtMapMem(void *virPtr, size_t size, size_t offset, aclrtDrvMemHandle handle,
                     uint64_t flags)
{
    return unsupported(__func__);
}

aclError aclrtUnmapMem(void *virPtr)
{
    return unsupported(__func__);
}
