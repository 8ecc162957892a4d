#include "runtime/callback.h"

#include <stdlib.h>
#include <sys/queue.h>

#include "acl/acl_rt.h"
#include "base/error.h"
#include "base/pool.h"
#include "runtime/submit.h"

struct fh_subscription {
    LIST_ENTRY(fh_subscription) link;
    uint64_t thread;
    bool is_active;
    int references; /* the stream's, and one for each report */
};

struct report {
    TAILQ_ENTRY(report) link;
    aclrtCallback function;
    void *data;
    struct fh_subscription *subscription;
    bool holds_stream;
    bool is_done;
    int references;                 /* the stream's, and the subscriber's once it is posted */
    struct fh_mark *mark;           /* the checker's */
    struct fh_checked_stream *held; /* as the checker sees it, until the callback has run */
};

/* Callbacks are rare enough for one lock and one condition to serve them all. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static LIST_HEAD(, fh_subscription) active = LIST_HEAD_INITIALIZER(active);
static TAILQ_HEAD(, report) posted = TAILQ_HEAD_INITIALIZER(posted);

static _Thread_local bool is_in_callback;

int fh_check_outside_callback(void)
{
    return is_in_callback ? FH_FAIL(ACL_ERROR_INVALID_PARAM,
                                    "this call waits for a stream, which a callback must not do")
                          : 0;
}

static void release_subscription(struct fh_subscription *subscription)
{
    if (--subscription->references == 0)
        free(subscription);
}

static void let_go(struct report *report)
{
    if (report->held)
        fh_check_let_go(report->held);
    report->held = NULL;
}

static void release_report(struct report *report)
{
    if (--report->references > 0)
        return;
    let_go(report);
    free(report->mark);
    release_subscription(report->subscription);
    free(report);
}

static void end_subscription(struct fh_stream *stream)
{
    stream->subscription->is_active = false;
    LIST_REMOVE(stream->subscription, link);
    release_subscription(stream->subscription);
    stream->subscription = NULL;
    pthread_cond_broadcast(&changed);
}

void fh_unsubscribe(struct fh_stream *stream)
{
    pthread_mutex_lock(&lock);
    if (stream->subscription)
        end_subscription(stream);
    pthread_mutex_unlock(&lock);
}

void fh_drop_reports(void)
{
    pthread_mutex_lock(&lock);
    for (struct report *report = TAILQ_FIRST(&posted), *next; report; report = next) {
        next = TAILQ_NEXT(report, link);
        release_report(report);
    }
    TAILQ_INIT(&posted);
    pthread_mutex_unlock(&lock);
}

static int subscribe(struct fh_stream *stream, uint64_t thread)
{
    if (stream->subscription)
        return FH_FAIL(ACL_ERROR_RT_THREAD_SUBSCRIBE,
                       "thread %" PRIu64
                       " is subscribed to the stream already; a stream has one subscriber",
                       stream->subscription->thread);
    stream->subscription = malloc(sizeof *stream->subscription);
    if (!stream->subscription)
        return fh_out_of_memory("a subscription");
    *stream->subscription =
        (struct fh_subscription){.thread = thread, .is_active = true, .references = 1};
    LIST_INSERT_HEAD(&active, stream->subscription, link);
    return 0;
}

static int unsubscribe(struct fh_stream *stream, uint64_t thread)
{
    if (!stream->subscription || stream->subscription->thread != thread)
        return FH_FAIL(ACL_ERROR_RT_THREAD_SUBSCRIBE,
                       "threadId %" PRIu64 " is not subscribed to the stream", thread);
    end_subscription(stream);
    return 0;
}

static int change_subscription(const char *call, int (*change)(struct fh_stream *, uint64_t),
                               uint64_t thread, aclrtStream handle)
{
    struct fh_stream *stream;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_acquire_stream(handle, &stream));
    pthread_mutex_lock(&lock);
    int status = change(stream, thread);
    pthread_mutex_unlock(&lock);
    fh_release(stream);
    return status;
}

aclError aclrtSubscribeReport(uint64_t threadId, aclrtStream stream)
{
    return change_subscription(__func__, subscribe, threadId, stream);
}

aclError aclrtUnSubscribeReport(uint64_t threadId, aclrtStream stream)
{
    return change_subscription(__func__, unsubscribe, threadId, stream);
}

/* Runs when the stream reaches the callback. */
static void post_report(void *data)
{
    struct report *report = data;
    pthread_mutex_lock(&lock);
    report->references++;
    TAILQ_INSERT_TAIL(&posted, report, link);
    pthread_cond_broadcast(&changed);
    while (report->holds_stream && !report->is_done && report->subscription->is_active)
        pthread_cond_wait(&changed, &lock);
    release_report(report);
    pthread_mutex_unlock(&lock);
}

static int submit_report(struct fh_stream *stream, struct report contents)
{
    struct report *report = malloc(sizeof *report);
    if (!report)
        return fh_out_of_memory("a callback");
    *report = contents;
    pthread_mutex_lock(&lock);
    report->subscription = stream->subscription;
    if (report->subscription)
        report->subscription->references++;
    pthread_mutex_unlock(&lock);
    if (!report->subscription) {
        free(report);
        return FH_FAIL(ACL_ERROR_RT_STREAM_NO_CB_REG,
                       "no thread is subscribed to the stream; call aclrtSubscribeReport first");
    }

    report->held = contents.holds_stream ? stream->checked : NULL;
    struct fh_host_call call = {post_report, report, contents.holds_stream, &report->mark};
    int status = fh_submit(stream, &(struct fh_task){FH_TASK_CALL, .call = call});
    if (status != 0) {
        pthread_mutex_lock(&lock);
        release_report(report);
        pthread_mutex_unlock(&lock);
    }
    return status;
}

aclError aclrtLaunchCallback(aclrtCallback fn, void *userData, aclrtCallbackBlockType blockType,
                             aclrtStream stream)
{
    struct fh_stream *found;
    FH_TRY(fh_enter(__func__));
    if (!fn)
        return fh_require(NULL, "fn");
    if (blockType != ACL_CALLBACK_NO_BLOCK && blockType != ACL_CALLBACK_BLOCK)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                       "blockType is %d; it must be ACL_CALLBACK_NO_BLOCK or ACL_CALLBACK_BLOCK",
                       (int)blockType);
    FH_TRY(fh_acquire_running_stream(stream, &found));
    int status =
        submit_report(found, (struct report){.function = fn,
                                             .data = userData,
                                             .holds_stream = blockType == ACL_CALLBACK_BLOCK,
                                             .references = 1});
    fh_release(found);
    return status;
}

static bool is_subscribed(uint64_t thread)
{
    struct fh_subscription *subscription;
    LIST_FOREACH (subscription, &active, link)
        if (subscription->thread == thread)
            return true;
    return false;
}

static int take_report(uint64_t thread, fh_deadline deadline, struct report **report)
{
    for (bool has_time = true;; has_time = fh_wait_until(&changed, &lock, deadline)) {
        TAILQ_FOREACH (*report, &posted, link)
            if ((*report)->subscription->thread == thread) {
                TAILQ_REMOVE(&posted, *report, link);
                return 0;
            }
        if (!is_subscribed(thread))
            return FH_FAIL(
                ACL_ERROR_RT_THREAD_SUBSCRIBE,
                "this thread (%" PRIu64
                ") is subscribed to no stream; pass its pthread_t to aclrtSubscribeReport",
                thread);
        if (!has_time)
            return FH_FAIL(ACL_ERROR_RT_REPORT_TIMEOUT, "the timeout passed with no callback due");
    }
}

aclError aclrtProcessReport(int32_t timeout)
{
    fh_deadline deadline;
    struct report *report;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_check_outside_callback());
    FH_TRY(fh_deadline_after(timeout, &deadline));
    pthread_mutex_lock(&lock);
    int status = take_report((uint64_t)pthread_self(), deadline, &report);
    pthread_mutex_unlock(&lock);
    if (status != 0)
        return status;

    if (report->mark)
        fh_check_reached(report->mark);
    is_in_callback = true;
    report->function(report->data);
    is_in_callback = false;

    pthread_mutex_lock(&lock);
    report->is_done = true;
    let_go(report);
    release_report(report);
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return 0;
}
