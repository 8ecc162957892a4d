#include "cuda/driver.h"

namespace foothill
{

driver_functions driver;

/* Another thread may be calling the function, so it is written only once. */
template <class Function> static int find(const char *name, Function *function)
{
    void *address = nullptr;
    if (*function)
        return 0;
    CUDA_TRY(cudaGetDriverEntryPointByVersion(name, &address, CUDART_VERSION / 1000 * 1000,
                                              cudaEnableDefault, nullptr));
    memcpy(function, &address, sizeof address);
    return address ? 0 : FH_FAIL(ACL_ERROR_RT_NO_DEVICE, "the NVIDIA driver has no %s", name);
}

int open_driver()
{
#define FIND(name) FH_TRY(find(#name, &driver.name));
    DRIVER_FUNCTIONS(FIND)
    return 0;
}

} // namespace foothill
