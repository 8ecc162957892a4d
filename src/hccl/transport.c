#include "hccl/transport.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "hccl/hccl_types.h"
#include "runtime/backends.h"

static bool is_tracing_restricted(void)
{
    FILE *scope = fopen("/proc/sys/kernel/yama/ptrace_scope", "re");
    bool is_restricted = scope && fgetc(scope) != '0';
    if (scope)
        fclose(scope);
    return is_restricted;
}

/* UCX changes the whole process as it loads, and only the environment can stop that. So it loads
 * under a longer copy of it. Unlike setenv, that is safe beside other threads' getenv, as long as
 * the copy is never freed. */
static const struct fh_transport *load_transport(void)
{
    const char *const settings[] = {
        /* For a cache that only RDMA needs, it would patch libc's mmap, munmap and mremap. Its
         * mremap cannot move pages to a given address, as aclrtMapMem must. */
        "UCX_MEM_EVENTS=n", "UCX_MEM_MMAP_HOOK_MODE=none",
        /* It would take over SIGHUP, the signals of faults, the thread's signal stack and stdout.
         */
        "UCX_HANDLE_ERRORS=none", "UCX_DEBUG_SIGNO=0", "UCX_LOG_FILE=stderr",
        /* Under Yama, its transport that copies between processes lets any process trace this one.
         */
        is_tracing_restricted() ? "UCX_MODULES=^cma" : NULL, NULL};
    static char **longer;
    char **own = environ;
    size_t count = 0;
    while (own && own[count])
        count++;
    if (!(longer = malloc(count * sizeof *own + sizeof settings)))
        return NULL;
    for (size_t i = 0; i < count; i++)
        longer[i] = own[i];
    memcpy(longer + count, settings, sizeof settings);
    environ = longer;
    const struct fh_transport *transport =
        fh_module_symbol("libfoothill_ucx.so", "fh_ucx_transport");
    if (environ == longer)
        environ = own;
    return transport;
}

int fh_find_transport(const struct fh_transport **transport)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static const struct fh_transport *loaded;
    pthread_mutex_lock(&lock);
    *transport = loaded = loaded ? loaded : load_transport();
    pthread_mutex_unlock(&lock);
    if (!*transport)
        return FH_FAIL(HCCL_E_NOT_SUPPORT,
                       "collectives need UCX and Jansson (%s); on Debian and Ubuntu, install "
                       "libucx-dev and libjansson-dev, and build Foothill again",
                       dlerror());
    if ((*transport)->version != FH_TRANSPORT_VERSION)
        return FH_FAIL(HCCL_E_NOT_SUPPORT,
                       "libfoothill_ucx.so is from another release of Foothill");
    return 0;
}
