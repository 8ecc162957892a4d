/* Initialisation of the operator API, for programs that do not call aclInit. */
#ifndef FOOTHILL_ACLNN_BASE_H
#define FOOTHILL_ACLNN_BASE_H

#include "acl_meta.h"

#ifdef __cplusplus
extern "C" {
#endif

ACL_FUNC_VISIBILITY aclnnStatus aclnnInit(const char *configPath);
ACL_FUNC_VISIBILITY aclnnStatus aclnnFinalize(void);

#ifdef __cplusplus
}
#endif

#endif
