#include "cuda/library.h"

#include <dlfcn.h>

namespace foothill
{

library::library(const char *name, int major)
{
    fh_text file = {};
    fh_append(&file, "lib%s.so.%d", name, major);
    handle = dlopen(file.chars, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        fh_append(&failure, "%s", dlerror());
}

void *library::find(const char *name)
{
    void *function = handle ? dlsym(handle, name) : nullptr;
    if (!function && is_usable())
        fh_append(&failure, "%s", dlerror());
    return function;
}

/* Both calls are ordered in the stream, so neither waits. */
bool provide_workspace(const stream_context &context, size_t bytes)
{
    library_state &own = *context.libraries;
    if (bytes <= own.workspace_bytes)
        return true;
    void *larger;
    if (cudaMallocAsync(&larger, bytes, context.stream) != cudaSuccess) {
        cudaGetLastError(); /* which clears it */
        return false;
    }
    if (own.workspace)
        cudaFreeAsync(own.workspace, context.stream);
    own.workspace = larger;
    own.workspace_bytes = bytes;
    return true;
}

} // namespace foothill
