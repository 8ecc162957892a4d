#include "base/error.h"
#include "hccl/hccl.h"

HcclResult HcclSetConfig(HcclConfig config, HcclConfigValue configValue)
{
    if (fh_enter(__func__) != 0)
        return HCCL_E_NOT_SUPPORT;
    if (config != HCCL_DETERMINISTIC || configValue.value < 0 || configValue.value > 2)
        return FH_FAIL(
            HCCL_E_PARA,
            "config is %d and configValue %d; they must be HCCL_DETERMINISTIC and 0 to 2",
            (int)config, (int)configValue.value);
    return HCCL_SUCCESS;
}
