/* Graph capture is not offered. Programs that can use it must still link. */
#include "acl/acl_mdl.h"
#include "base/error.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static int unsupported(const char *call)
{
    FH_TRY(fh_enter(call));
    return FH_FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "graph capture is not supported");
}

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode)
{
    return unsupported(__func__);
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI *modelRI)
{
    return unsupported(__func__);
}

aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream)
{
    return unsupported(__func__);
}

aclError aclmdlRIDestroy(aclmdlRI modelRI)
{
    return unsupported(__func__);
}
