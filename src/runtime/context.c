#include "runtime/context.h"

#include "acl/acl_rt.h"
#include "base/error.h"
#include "base/pool.h"
#include "check/check.h"

static struct fh_pool contexts = FH_POOL(FH_KIND_CONTEXT, "context", struct fh_context, NULL);

/* A handle, so that a context destroyed by another thread stops being current here too. */
static _Thread_local aclrtContext current;

static _Atomic(aclrtContext) fallback;

/* Acquired, or NULL. */
static struct fh_context *find_current(void)
{
    struct fh_context *context = fh_pool_acquire(&contexts, current);
    return context ? context : fh_pool_acquire(&contexts, fallback);
}

static int acquire_current(struct fh_context **context)
{
    *context = find_current();
    if (!*context)
        return FH_FAIL(ACL_ERROR_RT_CONTEXT_NULL,
                       "%s; call aclrtSetDevice or aclrtSetCurrentContext on this thread",
                       current ? "this thread's context was destroyed"
                               : "this thread has no device");
    return 0;
}

int fh_acquire_current_context(struct fh_context **context)
{
    return fh_as_finding(FH_NO_DEVICE, current, acquire_current(context));
}

int fh_ask_for_device(int *device)
{
    struct fh_context *context;
    FH_TRY(acquire_current(&context));
    *device = context->device;
    fh_release(context);
    return 0;
}

int fh_likely_device(void)
{
    struct fh_context *context = find_current();
    int device = context ? context->device : 0;
    if (context)
        fh_release(context);
    return device;
}

int fh_current_device(int *device)
{
    return fh_as_finding(FH_NO_DEVICE, current, fh_ask_for_device(device));
}

static FH_OFF_PATH int refuse_halted(struct fh_context *context)
{
    context->is_refusing = true;
    struct fh_fault cause = fh_first_fault(&context->halting);
    return FH_FAIL(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
                   "the context has stopped, since %s failed on a stream in the mode "
                   "ACL_STOP_ON_FAILURE: %s; reset the device or use a new context",
                   cause.call, fh_fault_text(&cause).chars);
}

int fh_check_running(struct fh_context *context)
{
    return context->is_halted ? refuse_halted(context) : 0;
}

int fh_check_failure_was_seen(void)
{
    struct fh_context *context = *fh_latest_message() ? find_current() : NULL;
    if (!context)
        return 0;
    int status = fh_check_running(context);
    fh_release(context);
    return status;
}

/* Empty unless the thread has another context. */
static struct fh_text mismatch_with(const struct fh_context *context)
{
    struct fh_text text = {""};
    const struct fh_context *found = fh_pool_find(&contexts, current);
    if (found && found != context && !fh_is_retired(context))
        fh_append(&text,
                  "the stream belongs to context %p on device %d, which must be current; the "
                  "current context is %p",
                  fh_handle_of(context), context->device, current);
    return text;
}

void fh_expect_context(const struct fh_context *context)
{
    const struct fh_context *found = fh_pool_find(&contexts, current);
    if (!found && !fallback)
        fh_check_mistake(FH_NO_DEVICE, current, "The thread that makes this call has no device.");
    if (!context || !found || found == context || !mismatch_with(context).chars[0])
        return;
    struct fh_text text = {""};
    fh_append(&text, "%s: %s.", fh_current_call(), mismatch_with(context).chars);
    fh_check_mistake(FH_WRONG_CONTEXT, NULL, text.chars);
}

int fh_check_is_current(const struct fh_context *context)
{
    struct fh_text mismatch = mismatch_with(context);
    if (!mismatch.chars[0])
        return 0;
    return fh_as_finding(FH_WRONG_CONTEXT, NULL,
                         FH_FAIL(ACL_ERROR_RT_STREAM_CONTEXT, "%s", mismatch.chars));
}

struct fh_context *fh_new_context(const struct fh_config *config, int device, bool is_default)
{
    FH_ASSERT(device >= 0 && device < config->device_count);
    struct fh_context *context = fh_pool_create(&contexts);
    if (context)
        *context = (struct fh_context){.config = config,
                                       .device = device,
                                       .is_default = is_default,
                                       .halting.lock = PTHREAD_MUTEX_INITIALIZER};
    return context;
}

struct fh_context *fh_find_context(aclrtContext handle)
{
    return fh_pool_acquire(&contexts, handle);
}

int fh_acquire_context(aclrtContext handle, struct fh_context **context)
{
    *context = fh_find_context(handle);
    if (*context)
        return 0;
    int code = handle ? ACL_ERROR_RT_CONTEXT_NULL : ACL_ERROR_INVALID_PARAM;
    fh_report_handle(&contexts, handle, "context", code);
    return code;
}

void fh_set_current_context(aclrtContext handle)
{
    current = handle;
}

void fh_set_fallback_context(aclrtContext handle)
{
    fallback = handle;
}

aclrtContext fh_current_context(void)
{
    return fh_pool_find(&contexts, current) ? current : fallback;
}

void fh_retire_contexts(void)
{
    fallback = NULL;
    struct fh_context *context;
    for (uint32_t cursor = 0; (context = fh_pool_next(&contexts, &cursor)); fh_release(context))
        fh_retire(context);
}
