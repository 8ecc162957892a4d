#include "runtime/api/peers.h"

#include "acl/acl_rt.h"
#include "base/error.h"
#include "runtime/context.h"

/* For each device, a bit for each peer that it may access. */
static _Atomic uint64_t enabled[FH_MAX_DEVICES];
_Static_assert(FH_MAX_DEVICES <= 64, "a bit for each peer");

int fh_check_peers(int from_device, int to_device)
{
    if (from_device == to_device || (enabled[from_device] >> to_device & 1) ||
        (enabled[to_device] >> from_device & 1))
        return 0;
    return FH_FAIL(
        ACL_ERROR_INVALID_PARAM,
        "src is on device %d and dst on device %d; call aclrtDeviceEnablePeerAccess first",
        from_device, to_device);
}

void fh_forget_peers(void)
{
    for (int device = 0; device < FH_MAX_DEVICES; device++)
        enabled[device] = 0;
}

aclError aclrtDeviceCanAccessPeer(int32_t *canAccessPeer, int32_t deviceId, int32_t peerDeviceId)
{
    const struct fh_config *config;
    FH_TRY(fh_enter_started(__func__, &config));
    FH_TRY(fh_require(canAccessPeer, "canAccessPeer"));
    FH_TRY(fh_check_device(config, deviceId, "deviceId"));
    FH_TRY(fh_check_device(config, peerDeviceId, "peerDeviceId"));
    *canAccessPeer = deviceId != peerDeviceId;
    return 0;
}

static int enter_with_peer(const char *call, int32_t peer, int *device)
{
    const struct fh_config *config;
    FH_TRY(fh_enter_started(call, &config));
    FH_TRY(fh_current_device(device));
    FH_TRY(fh_check_device(config, peer, "peerDeviceId"));
    if (peer == *device)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                       "peerDeviceId is %d, the current device; it must be another", peer);
    return 0;
}

aclError aclrtDeviceEnablePeerAccess(int32_t peerDeviceId, uint32_t flags)
{
    int device;
    FH_TRY(enter_with_peer(__func__, peerDeviceId, &device));
    if (flags != 0)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM, "flags is %u; it must be 0", flags);
    enabled[device] |= UINT64_C(1) << peerDeviceId;
    return 0;
}

aclError aclrtDeviceDisablePeerAccess(int32_t peerDeviceId)
{
    int device;
    FH_TRY(enter_with_peer(__func__, peerDeviceId, &device));
    enabled[device] &= ~(UINT64_C(1) << peerDeviceId);
    return 0;
}
