#include "hccl/engine.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "base/error.h"
#include "hccl/hccl_types.h"
#include "runtime/backends.h"

int fh_find_engine(const struct fh_engine **engine)
{
    char *path = fh_path_beside_library("libfoothill_ucx.so");
    if (!path)
        return fh_out_of_memory("a path");
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    free(path);
    *engine = module ? dlsym(module, "fh_ucx_engine") : NULL;
    if (!*engine)
        return FH_FAIL(HCCL_E_NOT_SUPPORT,
                       "collectives need UCX and Jansson (%s); on Debian and Ubuntu, install "
                       "libucx-dev and libjansson-dev, and build Foothill again",
                       dlerror());
    if ((*engine)->version != FH_ENGINE_VERSION)
        return FH_FAIL(HCCL_E_NOT_SUPPORT,
                       "libfoothill_ucx.so is from another release of Foothill");
    return 0;
}
