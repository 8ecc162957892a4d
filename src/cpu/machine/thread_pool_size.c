#include "cpu/machine/thread_pool_size.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/deadline.h"
#include "base/integers.h"
#include "cpu/machine/machine.h"

/* For OpenMP's own records, which it must not fail to allocate either. */
enum { SPARE_BYTES = 2 * FH_MIB };

struct trial {
    pthread_t thread;
    pthread_mutex_t *gate;
    pid_t number;
};

static void *wait_at_gate(void *data)
{
    struct trial *trial = data;
    trial->number = gettid();
    pthread_mutex_lock(trial->gate);
    pthread_mutex_unlock(trial->gate);
    return NULL;
}

/* How many more can run at once, up to `wanted`. */
static int count_startable(int wanted)
{
    void *spare =
        mmap(NULL, SPARE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (spare == MAP_FAILED)
        return 0;
    struct trial trials[FH_MOST_THREADS];
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    int started = 0;
    pthread_mutex_lock(&gate);
    for (; started < wanted; started++) {
        trials[started].gate = &gate;
        if (pthread_create(&trials[started].thread, NULL, wait_at_gate, &trials[started]) != 0)
            break;
    }
    pthread_mutex_unlock(&gate);
    for (int i = 0; i < started; i++) {
        pthread_join(trials[i].thread, NULL);
        /* A limit on threads counts one for a moment after it is joined. */
        for (int looks = 0; looks < 100 && tgkill(getpid(), trials[i].number, 0) == 0; looks++)
            usleep(20);
    }
    munmap(spare, SPARE_BYTES);
    return started;
}

int fh_thread_pool_size(void)
{
    static _Thread_local struct {
        int size;
        fh_deadline next_try;
    } own = {1, 0};
    if (own.size < fh_machine.threads && fh_now() >= own.next_try) {
        own.size += count_startable(fh_machine.threads - own.size);
        own.next_try = own.size < fh_machine.threads ? fh_now() + FH_SECOND : 0;
    }
    return own.size = (int)fh_min(own.size, fh_machine.threads);
}
