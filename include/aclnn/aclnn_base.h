/* Initialisation of the operator API, for programs that do not call aclInit. */
#ifndef FOOTHILL_ACLNN_BASE_H
#define FOOTHILL_ACLNN_BASE_H

#include "acl_meta.h"

/* Starts the prototypes in aclnnop/. Link with -lopapi; `foothill ops` lists the dtypes. */
#ifdef __cplusplus
#define FOOTHILL_API extern "C" ACL_FUNC_VISIBILITY
#else
#define FOOTHILL_API ACL_FUNC_VISIBILITY
#endif

#ifdef __cplusplus
extern "C" {
#endif

ACL_FUNC_VISIBILITY aclnnStatus aclnnInit(const char *configPath);
ACL_FUNC_VISIBILITY aclnnStatus aclnnFinalize(void);

#ifdef __cplusplus
}
#endif

#endif
