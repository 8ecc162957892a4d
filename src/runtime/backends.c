#include "runtime/backends.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/settings.h"
#include "cpu/backend.h"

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

void *fh_module_symbol(const char *module, const char *symbol)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", directory, module);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return library ? dlsym(library, symbol) : NULL;
}

static void load_cuda(struct fh_found_backend *found)
{
    char *path = fh_path_beside_library("libfoothill_cuda.so");
    if (!path) {
        fh_append(&found->failure, "there is no host memory left for a path");
        return;
    }
    found->is_installed = access(path, F_OK) == 0;
    free(path);
    const struct fh_backend *table = fh_module_symbol("libfoothill_cuda.so", "fh_cuda_backend");
    if (!table)
        fh_append(&found->failure,
                  "the CUDA module cannot be loaded (%s); it is built when nvcc is on the PATH",
                  dlerror());
    else if (table->version != FH_BACKEND_VERSION)
        fh_append(&found->failure, "the CUDA module in %s is from another release of Foothill",
                  directory);
    else
        found->table = table;
}

struct fh_found_backend fh_find_backend(enum fh_backend_choice choice)
{
    if (choice == FH_ON_CPU)
        return (struct fh_found_backend){&fh_cpu_backend, .is_installed = true};
    struct fh_found_backend found = {0};
    load_cuda(&found);
    return found;
}

int fh_choose_backend(const struct fh_backend **backend)
{
    static const char *const names[FH_BACKEND_COUNT] = {[FH_ON_CPU] = "cpu", [FH_ON_CUDA] = "cuda"};
    int choice = FH_ON_CPU;
    FH_TRY(fh_setting_choice("FOOTHILL_BACKEND", names, FH_COUNT_OF(names), &choice));
    struct fh_found_backend found = fh_find_backend(choice);
    *backend = found.table;
    return found.table ? 0
                       : FH_FAIL(ACL_ERROR_RT_NO_DEVICE, "FOOTHILL_BACKEND is %s, but %s",
                                 names[choice], found.failure.chars);
}

char *fh_json_string(const char *bytes)
{
    static char *(*_Atomic quote)(const char *);
    if (!quote)
        quote = fh_module_symbol("libfoothill_json.so", "fh_quote_as_json");
    return quote ? quote(bytes) : NULL;
}
