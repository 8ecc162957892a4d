#include "runtime/callback.h"

#include <stdlib.h>

#include "base/error.h"
#include "check/check.h"

struct fh_subscription {
    LIST_ENTRY(fh_subscription) link;
    uint64_t thread;
    bool is_active;
    int references; /* the stream's, and one for each report */
};

/* Callbacks are rare enough for one lock and one condition to serve them all. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static LIST_HEAD(, fh_subscription) active = LIST_HEAD_INITIALIZER(active);
static TAILQ_HEAD(, fh_report) posted = TAILQ_HEAD_INITIALIZER(posted);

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

static void let_go(struct fh_report *report)
{
    if (report->held)
        fh_check_let_go(report->held);
    report->held = NULL;
}

static void release_report(struct fh_report *report)
{
    FH_ASSERT(report->references > 0);
    if (--report->references > 0)
        return;
    let_go(report);
    free(report->mark);
    release_subscription(report->subscription);
    free(report);
}

static void end_subscription(struct fh_subscription **subscription)
{
    (*subscription)->is_active = false;
    LIST_REMOVE(*subscription, link);
    release_subscription(*subscription);
    *subscription = NULL;
    pthread_cond_broadcast(&changed);
}

void fh_end_subscription(struct fh_subscription **subscription)
{
    pthread_mutex_lock(&lock);
    if (*subscription)
        end_subscription(subscription);
    pthread_mutex_unlock(&lock);
}

void fh_drop_reports(void)
{
    pthread_mutex_lock(&lock);
    for (struct fh_report *report = TAILQ_FIRST(&posted), *next; report; report = next) {
        next = TAILQ_NEXT(report, link);
        release_report(report);
    }
    TAILQ_INIT(&posted);
    pthread_mutex_unlock(&lock);
}

static int subscribe(struct fh_subscription **subscription, uint64_t thread)
{
    if (*subscription)
        return FH_FAIL(ACL_ERROR_RT_THREAD_SUBSCRIBE,
                       "thread %" PRIu64
                       " is subscribed to the stream already; a stream has one subscriber",
                       (*subscription)->thread);
    *subscription = malloc(sizeof **subscription);
    if (!*subscription)
        return fh_out_of_memory("a subscription");
    **subscription = (struct fh_subscription){.thread = thread, .is_active = true, .references = 1};
    LIST_INSERT_HEAD(&active, *subscription, link);
    return 0;
}

int fh_subscribe(struct fh_subscription **subscription, uint64_t thread)
{
    pthread_mutex_lock(&lock);
    int status = subscribe(subscription, thread);
    pthread_mutex_unlock(&lock);
    return status;
}

int fh_unsubscribe(struct fh_subscription **subscription, uint64_t thread)
{
    pthread_mutex_lock(&lock);
    bool is_its_own = *subscription && (*subscription)->thread == thread;
    if (is_its_own)
        end_subscription(subscription);
    pthread_mutex_unlock(&lock);
    return is_its_own ? 0
                      : FH_FAIL(ACL_ERROR_RT_THREAD_SUBSCRIBE,
                                "threadId %" PRIu64 " is not subscribed to the stream", thread);
}

void fh_post_report(void *data)
{
    struct fh_report *report = data;
    pthread_mutex_lock(&lock);
    report->references++;
    TAILQ_INSERT_TAIL(&posted, report, link);
    pthread_cond_broadcast(&changed);
    while (report->holds_stream && !report->is_done && report->subscription->is_active)
        pthread_cond_wait(&changed, &lock);
    release_report(report);
    pthread_mutex_unlock(&lock);
}

int fh_new_report(struct fh_subscription *const *subscription, struct fh_report contents,
                  struct fh_report **report)
{
    pthread_mutex_lock(&lock);
    contents.subscription = *subscription;
    contents.references = 1;
    *report = contents.subscription ? malloc(sizeof **report) : NULL;
    if (*report) {
        **report = contents;
        contents.subscription->references++;
    }
    pthread_mutex_unlock(&lock);
    if (!contents.subscription)
        return FH_FAIL(ACL_ERROR_RT_STREAM_NO_CB_REG,
                       "no thread is subscribed to the stream; call aclrtSubscribeReport first");
    return *report ? 0 : fh_out_of_memory("a callback");
}

void fh_cancel_report(struct fh_report *report)
{
    pthread_mutex_lock(&lock);
    release_report(report);
    pthread_mutex_unlock(&lock);
}

static bool is_subscribed(uint64_t thread)
{
    struct fh_subscription *subscription;
    LIST_FOREACH (subscription, &active, link)
        if (subscription->thread == thread)
            return true;
    return false;
}

static int take_report(uint64_t thread, fh_deadline deadline, struct fh_report **report)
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

int fh_run_next_report(fh_deadline deadline)
{
    struct fh_report *report;
    pthread_mutex_lock(&lock);
    int status = take_report((uint64_t)pthread_self(), deadline, &report);
    pthread_mutex_unlock(&lock);
    if (status != 0)
        return status;

    if (fh_is_checking)
        fh_check_callback_begins(report->held, report->mark);
    is_in_callback = true;
    report->function(report->data);
    is_in_callback = false;
    fh_check_callback_ends();

    pthread_mutex_lock(&lock);
    report->is_done = true;
    let_go(report);
    release_report(report);
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    return 0;
}
