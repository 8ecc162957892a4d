#include "acl/foothill.h"

#include "base/error.h"
#include "check/recent.h"

const char *foothillGetVersion(void)
{
    return FOOTHILL_VERSION;
}

aclError foothillTakeFindings(char *text, size_t size)
{
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(text, "text"));
    if (size == 0)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM, "size is 0; it must be at least 1");
    fh_take_recent_findings(text, size);
    return 0;
}
