#include "check/findings.h"

#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/settings.h"
#include "base/text.h"
#include "check/recent.h"
#include "check/sites.h"

/* Users' scripts and suppressions rely on the names. */
static const struct {
    const char *name, *cure;
} kinds[FH_FINDING_COUNT] = {
    [FH_STREAM_RACE] = {"stream-race", "Record an event after the earlier work and make this "
                                       "stream wait for it, or synchronise in between."},
    [FH_BLOCKING_COPY_RACE] = {"blocking-copy-race",
                               "Synchronise that stream first, or use the Async call on it. Unlike "
                               "CUDA's, a blocking call waits for no stream."},
    [FH_FREE_WHILE_IN_USE] =
        {"free-while-in-use",
         "Synchronise that stream before freeing, or use aclrtFreeWithDevSync."},
    [FH_USE_AFTER_FREE] = {"use-after-free", "Free the memory after its last use."},
    [FH_DOUBLE_FREE] = {"double-free", "Free each allocation once."},
    [FH_INVALID_FREE] =
        {"invalid-free",
         "Pass aclrtFree what aclrtMalloc gave, and aclrtFreeHost what aclrtMallocHost gave."},
    [FH_PINNED_SOURCE_CHANGED] =
        {"pinned-source-changed",
         "Wait for the copy, by its stream or an event, before changing its source."},
    [FH_UNINITIALISED_READ] =
        {"uninitialised-read",
         "Copy, memset or compute into these bytes first. New memory holds garbage."},
    [FH_OUT_OF_BOUNDS] = {"out-of-bounds", "Allocate more, or correct the size, shape, strides or "
                                           "offset. The last two count elements."},
    [FH_HOST_POINTER] = {"host-pointer",
                         "Allocate with aclrtMalloc, and copy the data there with aclrtMemcpy."},
    [FH_WORKSPACE_TOO_SMALL] = {"workspace-too-small",
                                "Allocate and pass the size that the first phase reported."},
    [FH_WORKSPACE_OVERLAP] = {"workspace-overlap", "Give the workspace memory of its own, and see "
                                                   "that the tensor is within its part of a pool."},
    [FH_DEVICE_MISMATCH] =
        {"device-mismatch",
         "Call aclrtSetDevice for the stream's device before allocating, or copy the data over."},
    [FH_EXECUTOR_REUSED] = {"executor-reused", "Call the first phase again for each launch, or "
                                               "aclSetAclOpExecutorRepeatable before the first."},
    [FH_WRONG_EXECUTOR] = {"wrong-executor",
                           "Launch an executor with the operator whose first phase made it."},
    [FH_DESTROYED_HANDLE] =
        {"destroyed-handle",
         "Destroy a handle once, after its last use. Destroying a list destroys its members."},
    [FH_NO_DEVICE] =
        {"no-device",
         "Call aclrtSetDevice or aclrtSetCurrentContext on each thread that uses the runtime."},
    [FH_INDEX_OUT_OF_RANGE] = {"index-out-of-range", "Correct the index, or whatever computed it."},
    [FH_INVALID_DATA] = {"invalid-data", "Correct the tensor's values, or whatever computed them."},
    [FH_COLLECTIVE_FAILED] = {"collective-failed",
                              "Make every rank issue the same operations in the same order, or see "
                              "why the rank that is named stopped."},
    [FH_WRONG_CONTEXT] =
        {"wrong-context",
         "Make the stream's context current first, with aclrtSetCurrentContext or aclrtSetDevice."},
    [FH_EARLY_HOST_ACCESS] =
        {"early-host-access",
         "Wait for the copy, by its stream or an event, before using its target."},
    [FH_NON_FINITE] =
        {"non-finite",
         "Look for an overflow, a division by 0, or the root or logarithm of too small a number."},
    [FH_ENDLESS_WAIT] = {"endless-wait",
                         "Write the value, or record the external event, on another "
                         "stream before you synchronise this one."},
    [FH_LEAK] = {"leak", "Free or destroy them before the program ends."},
    [FH_COPY_KIND] =
        {"copy-kind",
         "Pass the kind that matches the pointers, or see whether dst and src are swapped."},
    [FH_FILL_VALUE] = {"fill-value", "Use a value that the dtype can hold, or a wider dtype."},
    [FH_REFUSED_CALL] = {"refused-call",
                         "Correct the argument, and test the status of every call."},
    [FH_OVERFLOW] = {"overflow", "Scale the values down before the product, and up again after it"},
};

static unsigned suppressed;
_Static_assert(FH_FINDING_COUNT <= 8 * sizeof suppressed, "a bit for each finding");
static struct fh_tally own_tally, *tally = &own_tally;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *reported;

int fh_read_suppressions(void)
{
    const char *names[FH_FINDING_COUNT];
    for (int i = 0; i < FH_FINDING_COUNT; i++)
        names[i] = kinds[i].name;
    return fh_setting_choices("FOOTHILL_CHECK_SUPPRESS", names, FH_FINDING_COUNT, &suppressed);
}

bool fh_is_suppressed(enum fh_finding finding)
{
    return suppressed & (1U << finding);
}

const char *fh_cure_for(enum fh_finding finding)
{
    return kinds[finding].cure;
}

void *fh_map_shared(const char *variable, size_t bytes)
{
    const char *path = getenv(variable);
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0)
        return NULL;
    void *shared = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return shared == MAP_FAILED ? NULL : shared;
}

void fh_begin_findings(void)
{
    struct fh_tally *shared = fh_map_shared(FH_TALLY_VARIABLE, sizeof *tally);
    tally = shared ? shared : tally;
    tally->processes++;
}

void fh_end_findings(void)
{
    if (tally == &own_tally)
        fh_print_summary(tally);
}

void fh_count_failure(int code)
{
    const char *call = fh_current_call();
    unsigned long key = (unsigned)code;
    for (const char *letter = call; *letter; letter++)
        key = 1000003 * key + (unsigned char)*letter;
    key |= 1;
    tally->failed_calls++;
    for (struct fh_failure_count *each = tally->failures;
         each < tally->failures + FH_COUNT_OF(tally->failures); each++) {
        if (atomic_compare_exchange_strong(&each->key, &(unsigned long){0}, key)) {
            each->code = code;
            snprintf(each->call, sizeof each->call, "%s", call);
        }
        if (each->key == key) {
            each->times++;
            return;
        }
    }
}

static const char *plural(unsigned long count)
{
    return count == 1 ? "" : "s";
}

bool fh_print_summary(const struct fh_tally *counts)
{
    unsigned long errors = 0, warnings = 0;
    for (int i = 0; i < FH_FINDING_COUNT; i++)
        *(i < FH_FIRST_WARNING ? &errors : &warnings) += counts->places[i];
    fprintf(stderr, "foothill: %lu error%s, %lu warning%s", errors, plural(errors), warnings,
            plural(warnings));
    if (counts->suppressed)
        fprintf(stderr, ", %lu suppressed", (unsigned long)counts->suppressed);
    if (counts->failed_calls)
        fprintf(stderr, ", %lu failed call%s", (unsigned long)counts->failed_calls,
                plural(counts->failed_calls));
    fputc('\n', stderr);
    for (size_t i = 0; i < FH_COUNT_OF(counts->failures) && counts->failures[i].key; i++) {
        const struct fh_failure_count *each = &counts->failures[i];
        fprintf(stderr, "  %s failed with %d: %lu time%s\n", each->call, each->code,
                (unsigned long)each->times, plural(each->times));
    }
    for (int i = 0; i < FH_FINDING_COUNT; i++) {
        unsigned long places = counts->places[i], times = counts->times[i];
        if (places > 0)
            fprintf(stderr, "  %s: %lu time%s in %lu place%s\n", kinds[i].name, times,
                    plural(times), places, plural(places));
    }
    return errors > 0;
}

struct identity {
    uintptr_t finding, subject, sites[2];
};

static int compare_identities(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct identity));
}

static bool is_new(struct identity identity)
{
    if (tfind(&identity, &reported, compare_identities))
        return false;
    struct identity *kept = malloc(sizeof *kept);
    if (kept) {
        *kept = identity;
        tsearch(kept, &reported, compare_identities);
    }
    return true;
}

static void write_finding(FILE *to, enum fh_finding finding, const struct fh_witness *witnesses,
                          const char *format, va_list arguments)
{
    bool is_error = finding < FH_FIRST_WARNING, has_colour = fh_shows_colour(STDERR_FILENO);
    fprintf(to, "foothill: %s%s [%s]%s\n  ",
            !has_colour ? ""
            : is_error  ? "\033[1;31m"
                        : "\033[1;33m",
            is_error ? "error" : "warning", kinds[finding].name, has_colour ? "\033[0m" : "");
    vfprintf(to, format, arguments);
    fputc('\n', to);
    for (; witnesses->role; witnesses++)
        if (witnesses->site) {
            fprintf(to, "  %s %s\n", witnesses->role, fh_call_at(witnesses->site));
            fh_print_stack(to, witnesses->site);
        }
    fprintf(to, "  Cure: %s\n\n", kinds[finding].cure);
}

/* In one write, since the ranks of a job share a terminal. Short of memory, in pieces. */
static void print_finding(enum fh_finding finding, const struct fh_witness *witnesses,
                          const char *format, va_list arguments)
{
    char *text = NULL;
    size_t length;
    FILE *whole = open_memstream(&text, &length);
    write_finding(whole ? whole : stderr, finding, witnesses, format, arguments);
    if (whole && fclose(whole) == 0 && text)
        fwrite(text, 1, length, stderr);
    free(text);
}

void fh_find(enum fh_finding finding, const char *subject, const struct fh_witness *witnesses,
             const char *format, ...)
{
    if (fh_is_suppressed(finding)) {
        tally->suppressed++;
        return;
    }
    pthread_mutex_lock(&lock);
    tally->times[finding]++;
    if (finding < FH_FIRST_WARNING) {
        char text[1024];
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(text, sizeof text, format, arguments);
        va_end(arguments);
        fh_keep_recent_finding(kinds[finding].name, text, kinds[finding].cure);
    }
    if (is_new((struct identity){finding,
                                 (uintptr_t)subject,
                                 {(uintptr_t)witnesses[0].site, (uintptr_t)witnesses[1].site}})) {
        tally->places[finding]++;
        va_list arguments;
        va_start(arguments, format);
        print_finding(finding, witnesses, format, arguments);
        va_end(arguments);
    }
    pthread_mutex_unlock(&lock);
}
