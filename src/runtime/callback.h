/* Callbacks: a stream posts a report, and the subscribed thread runs it in aclrtProcessReport. */
#pragma once

#include <sys/queue.h>

#include "acl/acl_rt.h"
#include "check/streams.h"

/* A stream has a pointer to one, or NULL, which only these functions may touch. */
struct fh_subscription;

int fh_subscribe(struct fh_subscription **subscription, uint64_t thread);
int fh_unsubscribe(struct fh_subscription **subscription, uint64_t thread);
/*
 * May end any thread's subscription. Reports that were posted can still be processed, but no longer
 * hold the stream.
 */
void fh_end_subscription(struct fh_subscription **subscription);

struct fh_report {
    TAILQ_ENTRY(fh_report) link;
    aclrtCallback function;
    void *data;
    struct fh_subscription *subscription;
    bool holds_stream;
    bool is_done;
    int references;                 /* the stream's, and the subscriber's once it is posted */
    struct fh_mark *mark;           /* the checker's */
    struct fh_checked_stream *held; /* as the checker sees it, until the callback has run */
};

/* The new report has one reference, the stream's. Posting or cancelling the report drops it. */
int fh_new_report(struct fh_subscription *const *subscription, struct fh_report contents,
                  struct fh_report **report);
void fh_post_report(void *data);
void fh_cancel_report(struct fh_report *report);

/* Waits for a report to this thread, and runs its callback. */
int fh_run_next_report(fh_deadline deadline);

void fh_drop_reports(void);

/* For calls that wait: inside a callback, the wait could be for the callback itself. */
int fh_check_outside_callback(void);
