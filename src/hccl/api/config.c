/* The calls that need no communicator. */
#include "hccl/communicator.h"
#include "hccl/hccl.h"

/* This is only stored and read back, since reductions always keep one order. */
static _Atomic int32_t determinism;

static int enter(const char *call, HcclConfig config)
{
    FH_TRY(fh_enter(call));
    return config == HCCL_DETERMINISTIC
               ? 0
               : FH_FAIL(HCCL_E_PARA, "config is %d; it must be HCCL_DETERMINISTIC", (int)config);
}

HcclResult HcclSetConfig(HcclConfig config, HcclConfigValue configValue)
{
    int status = enter(__func__, config);
    if (status == 0 && (configValue.value < 0 || configValue.value > 2))
        status =
            FH_FAIL(HCCL_E_PARA, "configValue is %d; it must be 0 to 2", (int)configValue.value);
    if (status == 0)
        determinism = configValue.value;
    return fh_as_hccl_result(status);
}

HcclResult HcclGetConfig(HcclConfig config, HcclConfigValue *configValue)
{
    int status = enter(__func__, config);
    if (status == 0 && (status = fh_hccl_require(configValue, "configValue")) == 0)
        configValue->value = determinism;
    return fh_as_hccl_result(status);
}

uint32_t HcclGetCommConfigCapability(void)
{
    return HCCL_COMM_CONFIG_RESERVED;
}

const char *HcclGetErrorString(HcclResult code)
{
    static const char *const texts[HCCL_E_RESERVED] = {
        [HCCL_SUCCESS] = "no error",
        [HCCL_E_PARA] = "an argument is wrong",
        [HCCL_E_PTR] = "a pointer is NULL",
        [HCCL_E_MEMORY] = "there is not enough memory",
        [HCCL_E_NOT_SUPPORT] = "it is not supported",
        [HCCL_E_UNAVAIL] = "a resource is in use",
        [HCCL_E_SYSCALL] = "a system call failed",
        [HCCL_E_TIMEOUT] = "a rank did not come in time",
        [HCCL_E_OPEN_FILE_FAILURE] = "a file cannot be read",
        [HCCL_E_TCP_CONNECT] = "the root cannot be reached",
        [HCCL_E_TCP_TRANSFER] = "the connection to the root broke",
        [HCCL_E_RUNTIME] = "the runtime failed",
        [HCCL_E_NETWORK] = "the network failed",
        [HCCL_E_AGAIN] = "it is in use; try again",
        [HCCL_E_REMOTE] = "the communicator has failed",
    };
    return (unsigned)code < HCCL_E_RESERVED && texts[code] ? texts[code]
                                                           : "a code that Foothill never gives";
}
