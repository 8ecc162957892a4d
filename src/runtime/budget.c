#include "runtime/budget.h"

#include <stdatomic.h>

#include "base/error.h"
#include "base/integers.h"

static _Atomic int64_t bytes_in_use[FH_MAX_DEVICES]; /* by the back end's numbers */

int fh_charge_device(const struct fh_config *config, int device, size_t bytes)
{
    _Atomic int64_t *used = &bytes_in_use[config->ordinals[device]];
    int64_t left = config->memory_cap - atomic_fetch_add(used, (int64_t)bytes);
    if ((int64_t)bytes <= left)
        return 0;
    *used -= (int64_t)bytes;
    return FH_FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION,
                   "there is not enough memory for %zu bytes; device %d has %" PRId64
                   " free of the %" PRId64 " that FOOTHILL_MEMORY gives it",
                   bytes, device, fh_max(left, 0), config->memory_cap);
}

void fh_refund_device(const struct fh_config *config, int device, size_t bytes)
{
    bytes_in_use[config->ordinals[device]] -= (int64_t)bytes;
}

int fh_device_memory(const struct fh_config *config, int device, size_t *free_bytes,
                     size_t *total_bytes)
{
    int ordinal = config->ordinals[device];
    FH_TRY(config->backend->memory_info(ordinal, free_bytes, total_bytes));
    int64_t left = fh_max(0, config->memory_cap - bytes_in_use[ordinal]);
    *free_bytes = (size_t)fh_min((int64_t)*free_bytes, left);
    *total_bytes = (size_t)fh_min((int64_t)*total_bytes, config->memory_cap);
    return 0;
}
