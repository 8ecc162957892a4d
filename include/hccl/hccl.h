/* The one call of the collectives library that PyTorch makes with no process group. There are no
 * collectives. Link with -lhccl. */
#ifndef FOOTHILL_HCCL_H
#define FOOTHILL_HCCL_H

#include "../acl/acl_base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum HcclResult {
    HCCL_SUCCESS = 0,
    HCCL_E_PARA = 1,
    HCCL_E_NOT_SUPPORT = 5,
} HcclResult;

typedef enum HcclConfig { HCCL_DETERMINISTIC = 0 } HcclConfig;

typedef union HcclConfigValue {
    int32_t value;
} HcclConfigValue;

ACL_FUNC_VISIBILITY HcclResult HcclSetConfig(HcclConfig config, HcclConfigValue configValue);

#ifdef __cplusplus
}
#endif

#endif
