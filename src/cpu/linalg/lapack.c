/* The host may have a BLAS of its own with the same symbols, or this very file. So the library goes
 * into a new link-map namespace, where neither can see the other. That has its own C library too,
 * and so its own environment, which is how OpenBLAS takes its settings. */
#include "cpu/linalg/lapack.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "cpu/machine/machine.h"

static const char LIBRARY[] = "libopenblas.so.0";

/* OpenBLAS has a table of at least 50 buffers, one for each thread that is in it. Their size is a
 * choice of its build, and this is the usual one with room to spare. */
enum { MOST_CALLERS = 32, BUFFER_BYTES = 160 * FH_MIB };

static struct fh_lapack routines[2];
static int callers;
static const char *description = "missing";
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void *open_privately(void)
{
    static char *environment[] = {"OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1", NULL, NULL};
    /* OpenBLAS goes by model numbers, and gives a processor that is newer than itself slow code. */
    if (strcmp(fh_machine.kernels->name, "avx512") == 0)
        environment[2] = "OPENBLAS_CORETYPE=SkylakeX";
    else if (strcmp(fh_machine.kernels->name, "avx2") == 0)
        environment[2] = "OPENBLAS_CORETYPE=Haswell";
    void *libc = dlmopen(LM_ID_NEWLM, LIBC_SO, RTLD_NOW), *library = NULL;
    if (!libc)
        return NULL;
    Lmid_t namespace;
    char ***own_environment = dlsym(libc, "environ");
    if (own_environment && dlinfo(libc, RTLD_DI_LMID, &namespace) == 0) {
        *own_environment = environment;
        library = dlmopen(namespace, LIBRARY, RTLD_NOW);
    }
    if (!library)
        dlclose(libc);
    return library;
}

/* `function` is the address of a pointer to one. */
static bool find(void *library, const char *prefix, const char *name, void *function)
{
    char symbol[32];
    snprintf(symbol, sizeof symbol, "%s%s", prefix, name);
    void *address = dlsym(library, symbol);
    memcpy(function, &address, sizeof address);
    return address;
}

static bool find_routines(void *library, const char *type, struct fh_lapack *own)
{
    return find(library, type, "gemm_", &own->gemm) && find(library, type, "trsm_", &own->trsm) &&
           find(library, type, "getrf_", &own->getrf) &&
           find(library, type, "laswp_", &own->laswp) &&
           find(library, type, "potrf_", &own->potrf) &&
           find(library, type, "geqr2_", &own->geqr2) &&
           find(library, type, *type == 'd' ? "orm2r_" : "unm2r_", &own->orm2r) &&
           find(library, type, "geqrt_", &own->geqrt) &&
           find(library, type, "gemqrt_", &own->gemqrt);
}

static bool has_room_for_buffer(void)
{
    void *room =
        mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return room != MAP_FAILED && munmap(room, BUFFER_BYTES) == 0;
}

/* OpenBLAS tries for ever to map a buffer that it lacks, but keeps those that it has. So they are
 * all mapped now, while a lack of memory can still be met. Returns their number. */
static int reserve_buffers(void *library)
{
    void *(*take)(int), (*give_back)(void *), *buffers[MOST_CALLERS];
    int count = 0;
    if (!find(library, "blas_memory_", "alloc", &take) ||
        !find(library, "blas_memory_", "free", &give_back))
        return 0;
    while (count < fh_min(MOST_CALLERS, fh_machine.threads) && has_room_for_buffer())
        buffers[count++] = take(0);
    for (int i = 0; i < count; i++)
        give_back(buffers[i]);
    return count;
}

static void load(void)
{
    int (*threading)(void);
    const char *(*configuration)(void);
    void *library = open_privately();
    if (!library || !find(library, "openblas_get_", "parallel", &threading) ||
        !find(library, "openblas_get_", "config", &configuration) ||
        !find_routines(library, "d", &routines[0]) || !find_routines(library, "z", &routines[1]) ||
        !find(library, "d", "gesdd_", &routines[0].gesdd[0]) ||
        !find(library, "s", "gesdd_", &routines[0].gesdd[1]))
        return;
    if (threading() == 0) {
        description = "not used, since a serial build of OpenBLAS is not thread-safe";
    } else if (strstr(configuration(), "USE64BITINT")) {
        description = "not used, since this OpenBLAS has 64-bit integers";
    } else {
        callers = reserve_buffers(library);
        description = callers > 0 ? configuration() : "not used, for lack of memory";
    }
}

int fh_open_lapack(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return callers;
}

const struct fh_lapack *fh_lapack_for(bool is_complex)
{
    return &routines[is_complex];
}

void fh_lock_lapack(void)
{
    pthread_mutex_lock(&turn);
}

void fh_unlock_lapack(void)
{
    pthread_mutex_unlock(&turn);
}

void fh_describe_lapack(struct fh_text *text)
{
    fh_open_lapack();
    fh_append(text, "LAPACK: %s\n", description);
}
