#include "check/guards.h"

#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "check/findings.h"

/* Each splits a mapping, of which a process may have only so many. */
enum { MOST_GUARDS = 256 };

struct guard {
    struct fh_range pages;
    const struct fh_site *copied, *allocated;
    int64_t start;
    int stream;
};

/* The handler takes this lock too. No guarded page is touched under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct guard guards[MOST_GUARDS];
static int guard_count;
static uint64_t lifts;
static struct sigaction earlier;

static bool protect(struct fh_range pages, int protection)
{
    return mprotect((void *)(uintptr_t)pages.begin, (size_t)(pages.end - pages.begin),
                    protection) == 0;
}

/* Returns the last that it lifted, which has no stacks if there was none. */
static struct guard lift(struct fh_range range)
{
    struct guard last = {0};
    for (int i = guard_count - 1; i >= 0; i--)
        if (guards[i].pages.begin < range.end && range.begin < guards[i].pages.end) {
            last = guards[i];
            protect(last.pages, PROT_READ | PROT_WRITE);
            guards[i] = guards[--guard_count];
            lifts++;
        }
    return last;
}

void fh_lift_guards(struct fh_range range)
{
    pthread_mutex_lock(&lock);
    lift(range);
    pthread_mutex_unlock(&lock);
}

static void report(const struct guard *guard, int64_t address)
{
    const char *call = fh_current_call();
    (void)fh_enter("the program's own code");
    fh_find(FH_EARLY_HOST_ACCESS, NULL,
            (struct fh_witness[]){{"In", fh_this_site()},
                                  {"The copy is from", guard->copied},
                                  {"Allocated by", guard->allocated},
                                  {0}},
            "The host touches byte %" PRId64
            " of dst of %s on stream %d, and nothing has waited for that copy.",
            address - guard->start, fh_call_at(guard->copied), guard->stream);
    (void)fh_enter(call);
}

/* The fault is this thread's own, so what it holds is known, and it may print. The access is made
 * again on return. */
static void on_fault(int number, siginfo_t *facts, void *context)
{
    (void)context;
    static _Thread_local uint64_t lifts_seen;
    int saved = errno;
    int64_t address = (int64_t)(uintptr_t)facts->si_addr;
    bool is_denied = facts->si_code == SEGV_ACCERR;
    pthread_mutex_lock(&lock);
    struct guard guard =
        is_denied ? lift((struct fh_range){address, address + 1}) : (struct guard){0};
    /* Another thread may have lifted it meanwhile. */
    bool is_worth_a_retry = is_denied && lifts_seen != lifts;
    lifts_seen = lifts;
    pthread_mutex_unlock(&lock);
    if (guard.pages.end)
        report(&guard, address);
    if (!is_worth_a_retry)
        sigaction(number, &earlier, NULL);
    if (facts->si_code <= 0) /* it was sent, and would not come again */
        raise(number);
    errno = saved;
}

/* A handler that the program sets later is left alone, and there are no more guards. */
static bool has_handler(void)
{
    static bool was_set;
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    if (!was_set)
        return was_set = sigaction(SIGSEGV, &action, &earlier) == 0;
    return sigaction(SIGSEGV, NULL, &action) == 0 && action.sa_sigaction == on_fault;
}

void fh_guard_target(const struct fh_queued_access *access)
{
    struct fh_range span = access->region.span;
    int64_t page = sysconf(_SC_PAGESIZE);
    /* Pinned memory comes in whole pages, so nothing follows a block in its last. */
    bool ends_block = span.end == access->block->addresses.end;
    struct fh_range pages = {fh_round_up(span.begin, page),
                             ends_block ? fh_round_up(span.end, page) : span.end / page * page};
    if (!access->stream->backend->reaches_any_memory || pages.begin >= pages.end ||
        access->region.view.count != access->region.view.span_bytes)
        return;
    pthread_mutex_lock(&lock);
    lift(pages);
    if (guard_count < MOST_GUARDS && has_handler() && protect(pages, PROT_NONE))
        guards[guard_count++] = (struct guard){pages, access->site, access->block->allocated,
                                               span.begin, access->stream->number};
    pthread_mutex_unlock(&lock);
}
