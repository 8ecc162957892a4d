#include "cpu/machine/scratch.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "cpu/kernels/kernels.h"

/* Small pages fall on the level 2 cache's sets at random, so packed panels would evict each other.
 */
enum { HUGE_PAGE = 2 * FH_MIB };

static pthread_key_t key;
static bool has_key;

static pthread_mutex_t reserve_lock = PTHREAD_MUTEX_INITIALIZER;
static alignas(FH_CACHE_LINE) char reserve[FH_SCRATCH_BYTES];

static __attribute__((constructor)) void make_key(void)
{
    has_key = pthread_key_create(&key, free) == 0;
}

char *fh_borrow_scratch(void)
{
    char *own = has_key ? pthread_getspecific(key) : NULL;
    if (own)
        return own;
    own = has_key ? aligned_alloc(HUGE_PAGE, FH_SCRATCH_BYTES) : NULL;
    if (own && pthread_setspecific(key, own) == 0) {
        madvise(own, FH_SCRATCH_BYTES, MADV_HUGEPAGE);
        return own;
    }
    free(own);
    pthread_mutex_lock(&reserve_lock);
    return reserve;
}

void fh_return_scratch(const char *scratch)
{
    if (scratch == reserve)
        pthread_mutex_unlock(&reserve_lock);
}
