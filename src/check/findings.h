/* What the checker can find, and how it says so. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/compiler.h"

enum fh_finding {
    FH_STREAM_RACE,
    FH_BLOCKING_COPY_RACE,
    FH_FREE_WHILE_IN_USE,
    FH_USE_AFTER_FREE,
    FH_DOUBLE_FREE,
    FH_INVALID_FREE,
    FH_PINNED_SOURCE_CHANGED,
    FH_UNINITIALISED_READ,
    FH_OUT_OF_BOUNDS,
    FH_HOST_POINTER,
    FH_WORKSPACE_TOO_SMALL,
    FH_WORKSPACE_OVERLAP,
    FH_DEVICE_MISMATCH,
    FH_EXECUTOR_REUSED,
    FH_WRONG_EXECUTOR,
    FH_DESTROYED_HANDLE,
    FH_NO_DEVICE,
    FH_INDEX_OUT_OF_RANGE,
    FH_INVALID_DATA,
    FH_COLLECTIVE_FAILED,
    FH_WRONG_CONTEXT,
    FH_EARLY_HOST_ACCESS,
    FH_NON_FINITE,
    FH_ENDLESS_WAIT,

    FH_LEAK,
    FH_COPY_KIND,
    FH_FILL_VALUE,
    FH_REFUSED_CALL,
    FH_OVERFLOW, /* only in the verdict */

    FH_FINDING_COUNT,
    FH_NO_FINDING = FH_FINDING_COUNT,
    FH_FIRST_WARNING = FH_LEAK,
};

/* The counts of a run. `foothill check` shares one among all the processes that it starts, as the
 * file that FH_TALLY_VARIABLE names. */
struct fh_tally {
    atomic_ulong processes, suppressed;
    atomic_ulong places[FH_FINDING_COUNT], times[FH_FINDING_COUNT];
    atomic_ulong failed_calls;
    struct fh_failure_count {
        atomic_ulong key, times;
        int code;
        char call[80];
    } failures[64]; /* of the first so many kinds */
};

#define FH_TALLY_VARIABLE "FOOTHILL_PRIVATE_TALLY"

/* Returns whether there was an error. */
FH_SHARED bool fh_print_summary(const struct fh_tally *tally);

/* Reads FOOTHILL_CHECK_SUPPRESS. */
FH_SHARED int fh_read_suppressions(void);

bool fh_is_suppressed(enum fh_finding finding);
const char *fh_cure_for(enum fh_finding finding);

/* The memory that the command shares by a file named in this variable, or NULL. */
void *fh_map_shared(const char *variable, size_t bytes);

void fh_begin_findings(void);
void fh_end_findings(void);
void fh_count_failure(int code);

struct fh_site;

/* A stack trace, under a heading such as "allocated by". A list of these ends with an empty one. */
struct fh_witness {
    const char *role;
    const struct fh_site *site;
};

/* The first witness is the call at fault. Findings with the same witnesses and `subject` (a static
 * string, or NULL) are repeats of one. */
__attribute__((format(printf, 4, 5))) void fh_find(enum fh_finding finding, const char *subject,
                                                   const struct fh_witness *witnesses,
                                                   const char *format, ...);
