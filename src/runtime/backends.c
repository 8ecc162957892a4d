#include "runtime/backends.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/settings.h"

static char directory[PATH_MAX];

/* At load time, because the path may be relative and the program may change its directory. */
static __attribute__((constructor)) void find_own_directory(void)
{
    Dl_info self;
    if (dladdr(directory, &self) && realpath(self.dli_fname, directory))
        *strrchr(directory, '/') = '\0';
}

char *fh_path_beside_library(const char *name)
{
    char *path;
    return asprintf(&path, "%s/%s", directory, name) < 0 ? NULL : path;
}

static int load_cuda(const struct fh_backend **backend)
{
    char *path = fh_path_beside_library("libfoothill_cuda.so");
    if (!path)
        return fh_out_of_memory("a path");
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    free(path);
    *backend = module ? dlsym(module, "fh_cuda_backend") : NULL;
    if (!*backend)
        return FH_FAIL(ACL_ERROR_RT_NO_DEVICE,
                       "FOOTHILL_BACKEND is cuda, but the CUDA module cannot be loaded (%s); "
                       "it is built when nvcc is on the PATH",
                       dlerror());
    if ((*backend)->version != FH_BACKEND_VERSION)
        return FH_FAIL(ACL_ERROR_RT_NO_DEVICE,
                       "FOOTHILL_BACKEND is cuda, but the CUDA module in %s is from another "
                       "release of Foothill",
                       directory);
    return 0;
}

int fh_choose_backend(const struct fh_backend **backend)
{
    static const char *const names[] = {"cpu", "cuda"};
    int choice = 0;
    FH_TRY(fh_setting_choice("FOOTHILL_BACKEND", names, FH_COUNT_OF(names), &choice));
    *backend = &fh_cpu_backend;
    return choice == 0 ? 0 : load_cuda(backend);
}
