/* Functions that the torch-npu wheel links, for features that Foothill lacks. They are not in
 * libascendcl.so, where the wheel looks to learn which features exist. No header declares them. */
#include "base/error.h"

static aclError refuse(const char *call, const char *feature)
{
    fh_enter(call);
    return FH_FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Foothill has no %s" FH_OUR_GAP, feature);
}

#define LACKS(feature, name)                                                                       \
    ACL_FUNC_VISIBILITY aclError name(void)                                                        \
    {                                                                                              \
        return refuse(#name, feature);                                                             \
    }
#define DUMPS "tensor dumps; `foothill trace` records the calls"
#define KERNELS "way to run kernels that were compiled for a card"
#define SHARING "memory shared between processes"
#define PROFILER "way to report to the profiler, which times every call by itself"

LACKS(DUMPS, aclmdlInitDump)
LACKS(DUMPS, aclmdlSetDump)
LACKS(DUMPS, aclmdlFinalizeDump)
LACKS(KERNELS, aclrtBinaryGetFunction)
LACKS(KERNELS, aclrtBinaryLoadFromData)
LACKS(KERNELS, aclrtGetFunctionAddr)
LACKS(KERNELS, rtDevBinaryRegister)
LACKS(KERNELS, rtFunctionRegister)
LACKS(KERNELS, rtGetC2cCtrlAddr)
LACKS(KERNELS, rtKernelLaunch)
LACKS(SHARING, aclrtDeviceGetBareTgid)
LACKS(SHARING, aclrtMemExportToShareableHandle)
LACKS(SHARING, aclrtMemImportFromShareableHandle)
LACKS(SHARING, aclrtMemSetPidToShareableHandle)
LACKS(PROFILER, MsprofRegisterCallback)
LACKS(PROFILER, MsprofReportAdditionalInfo)
LACKS(PROFILER, MsprofReportApi)
LACKS(PROFILER, MsprofReportCompactInfo)

/* These two return a number, not a status. */

ACL_FUNC_VISIBILITY uint64_t MsprofGetHashId(void)
{
    refuse(__func__, PROFILER);
    return 0;
}

ACL_FUNC_VISIBILITY uint64_t MsprofSysCycleTime(void)
{
    refuse(__func__, PROFILER);
    return 0;
}
