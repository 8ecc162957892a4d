/* The driver's calls that the runtime does not offer. The module does not link the driver, so that
 * it loads where there is none. */
#pragma once

#include "cuda/common.h"

#define DRIVER_FUNCTIONS(ROW)                                                                      \
    ROW(cuCtxGetCurrent)                                                                           \
    ROW(cuCtxSetCurrent)                                                                           \
    ROW(cuMemAddressReserve)                                                                       \
    ROW(cuMemAddressFree)                                                                          \
    ROW(cuMemCreate) ROW(cuMemRelease) ROW(cuMemMap) ROW(cuMemUnmap) ROW(cuMemSetAccess)

namespace foothill
{

struct driver_functions {
#define MEMBER(name) decltype(&::name) name; // NOLINT(bugprone-macro-parentheses)
    DRIVER_FUNCTIONS(MEMBER)
#undef MEMBER
};

extern driver_functions driver;
extern const fh_paging paging;

int open_driver();

} // namespace foothill
