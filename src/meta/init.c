#include "runtime/api/init.h"

#include "aclnn/aclnn_base.h"
#include "base/error.h"

aclnnStatus aclnnInit(const char *configPath)
{
    FH_TRY(fh_enter(__func__));
    return fh_start_for_aclnn(configPath);
}

aclnnStatus aclnnFinalize(void)
{
    FH_TRY(fh_enter(__func__));
    return fh_stop_for_aclnn();
}
