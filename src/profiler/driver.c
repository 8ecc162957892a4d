/* libascend_hal.so. torch-npu's profilers ask the driver whether they can read a card's clock. */
#include "acl/acl_base.h"

/* With no driver, they use the host's. */
ACL_FUNC_VISIBILITY int halGetAPIVersion(int32_t *version)
{
    if (version)
        *version = 0;
    return version ? 0 : ACL_ERROR_INVALID_PARAM;
}
