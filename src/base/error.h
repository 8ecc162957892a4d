/* Failures: a code for the caller, and a message kept for the calling thread. */
#pragma once

#include <inttypes.h>
#include <stdbool.h>

#include "aclnn/acl_meta.h"
#include "base/compiler.h"

/* Returns a non-zero status to the caller. */
#define FH_TRY(expression)                                                                         \
    do {                                                                                           \
        int tried_status = (expression);                                                           \
        if (tried_status != 0)                                                                     \
            return tried_status;                                                                   \
    } while (0)

/* Every public call starts here: messages will name `call`. Fails only in a forked child. */
FH_SHARED int fh_enter(const char *call);

/* From now on, fh_enter fails in any child of this process. */
void fh_refuse_forked_children(void);
bool fh_is_forked_child(void);

FH_SHARED __attribute__((cold, format(printf, 2, 3))) void fh_report(int code, const char *format,
                                                                     ...);

/* Told of each failure, if it is set. */
extern void (*fh_failure_observer)(int code);

/* Leaves a message and gives `code`. A macro, so that compilers see which paths have failed. */
#define FH_FAIL(code, ...) (fh_report(code, __VA_ARGS__), (code))

/* Ends the message of a refusal that is Foothill's own, so that nobody rewrites a program for it.
 */
#define FH_OUR_GAP ". This is a gap in Foothill, and no source says that a card refuses it"

/* Refuses a NULL argument with `code`, which differs between the runtime and the operators. */
static inline int fh_require_as(int code, const void *pointer, const char *name)
{
    return pointer ? 0 : FH_FAIL(code, "%s is NULL, but it is required", name);
}

static inline int fh_require(const void *pointer, const char *name)
{
    return fh_require_as(ACL_ERROR_INVALID_PARAM, pointer, name);
}

static inline int fh_aclnn_require(const void *pointer, const char *name)
{
    return fh_require_as(ACLNN_ERR_PARAM_NULLPTR, pointer, name);
}

static inline int fh_out_of_memory(const char *what)
{
    return FH_FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION, "there is no host memory left for %s", what);
}

/* Both clear what they return. */
const char *fh_take_messages(void);
int fh_take_last_error(void);

int fh_last_error(void);

/* This thread's current call and latest message. The message ends at a newline. */
FH_SHARED const char *fh_current_call(void);
FH_SHARED const char *fh_latest_message(void);
