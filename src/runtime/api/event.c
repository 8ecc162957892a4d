/*
 * Events. A new record replaces the old, and a wait binds to the record that is current at its
 * call.
 */
#include "runtime/api/event.h"

#include <stdlib.h>

#include "acl/acl_rt.h"
#include "base/error.h"
#include "base/pool.h"
#include "runtime/callback.h"
#include "runtime/capture.h"
#include "runtime/stream_values.h"
#include "runtime/submit.h"
#include "runtime/waits.h"

/* A card's limits for each device. */
enum { MOST_EVENTS = 65535, MOST_EVENTS_ON_INFERENCE_CHIPS = 1023 };

/* torch_npu's default flags have this bit instead of ACL_EVENT_SYNC, and it waits on them. */
enum { UNNAMED_WAITABLE_FLAG = 0x4 };

struct record {
    atomic_int references;
    struct fh_stream *stream;
    struct fh_point point;
    atomic_bool is_awaited;
};

struct event {
    int device;
    uint32_t flags;
    bool is_ex;
    pthread_mutex_t lock;
    struct record *record; /* NULL until the first, and after a reset */
};

static atomic_int event_counts[FH_MAX_DEVICES];

static void release_record(struct record *record)
{
    if (!record || atomic_fetch_sub(&record->references, 1) > 1)
        return;
    if (record->point.event)
        record->stream->backend->event_destroy(record->point.event);
    fh_release(record->stream);
    free(record->point.mark);
    free(record);
}

static void finish_event(void *object)
{
    struct event *event = object;
    release_record(event->record);
    pthread_mutex_destroy(&event->lock);
    event_counts[event->device]--;
}

static struct fh_pool events = FH_POOL(FH_KIND_EVENT, "event", struct event, finish_event);

static int acquire_event(aclrtEvent handle, const char *name, struct event **event)
{
    *event = fh_pool_acquire(&events, handle);
    if (*event)
        return 0;
    int code = handle ? ACL_ERROR_RT_INVALID_HANDLE : ACL_ERROR_INVALID_PARAM;
    fh_report_handle(&events, handle, name, code);
    return code;
}

static void replace_record(struct event *event, struct record *record)
{
    pthread_mutex_lock(&event->lock);
    struct record *old = event->record;
    event->record = record;
    pthread_mutex_unlock(&event->lock);
    release_record(old);
}

/* Gives the event's flags and its record, which may be NULL. The caller releases the record. */
static int acquire_record(aclrtEvent handle, const char *name, uint32_t *flags,
                          struct record **record)
{
    struct event *event;
    FH_TRY(acquire_event(handle, name, &event));
    pthread_mutex_lock(&event->lock);
    *record = event->record;
    if (*record)
        (*record)->references++;
    pthread_mutex_unlock(&event->lock);
    *flags = event->flags;
    fh_release(event);
    return 0;
}

static int wait_for_record(const struct record *record, fh_deadline deadline)
{
    if (!record)
        return 0;
    if (record->point.captured.graph)
        return FH_FAIL(FH_CAPTURE_ERROR, "the event was recorded in a capture, so only that "
                                         "capture's streams can wait for it; record it again");
    bool is_counted = record->stream->checked && deadline == FH_NEVER;
    fh_waiting_threads += is_counted;
    int status = record->stream->backend->event_wait(record->point.event, deadline);
    fh_waiting_threads -= is_counted;
    FH_TRY(status);
    if (record->stream->checked)
        fh_check_reached(record->point.mark);
    return 0;
}

static bool is_waitable(uint32_t flags)
{
    return flags & (ACL_EVENT_SYNC | UNNAMED_WAITABLE_FLAG);
}

static int create_event(const char *call, aclrtEvent *handle, uint32_t flags, bool is_ex)
{
    const struct fh_config *config;
    int device;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_require(handle, "event"));
    FH_TRY(fh_current_device(&device));
    FH_TRY(fh_get_config(&config));

    int most =
        config->chip->family == FH_ATLAS_INFERENCE ? MOST_EVENTS_ON_INFERENCE_CHIPS : MOST_EVENTS;
    struct event *event = NULL;
    if (event_counts[device]++ < most)
        event = fh_pool_create(&events);
    else
        fh_report(ACL_ERROR_RT_NO_EVENT_RESOURCE,
                  "device %d has %d events, the most that %s allows", device, most,
                  config->chip->name);
    if (!event) {
        event_counts[device]--;
        return ACL_ERROR_RT_NO_EVENT_RESOURCE;
    }
    *event = (struct event){device, flags, is_ex, PTHREAD_MUTEX_INITIALIZER, NULL};
    *handle = fh_publish(event);
    return 0;
}

aclError aclrtCreateEvent(aclrtEvent *event)
{
    return create_event(__func__, event, ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE, false);
}

aclError aclrtCreateEventWithFlag(aclrtEvent *event, uint32_t flag)
{
    return create_event(__func__, event, flag, false);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent *event, uint32_t flag)
{
    return create_event(__func__, event, flag, true);
}

aclError aclrtDestroyEvent(aclrtEvent event)
{
    struct event *found;
    FH_TRY(fh_enter(__func__));
    FH_TRY(acquire_event(event, "event", &found));
    fh_retire(found);
    fh_release(found);
    return 0;
}

void fh_close_events(void)
{
    struct event *event;
    for (uint32_t cursor = 0; (event = fh_pool_next(&events, &cursor)); fh_release(event))
        fh_retire(event);
}

static int record_event(struct event *event, struct fh_stream *stream)
{
    struct record *record = malloc(sizeof *record);
    if (!record)
        return fh_out_of_memory("an event's record");
    *record = (struct record){.references = 1, .stream = stream};
    int status = fh_submit(stream, &(struct fh_task){FH_TASK_RECORD, .record = &record->point});
    if (status != 0) {
        free(record);
        return status;
    }
    fh_retain(stream);
    replace_record(event, record);
    return 0;
}

/* Earlier waits are bound to their record already, so a reset need not queue anything. */
static int reset_event(struct event *event, struct fh_stream *stream)
{
    (void)stream;
    if (event->is_ex || !is_waitable(event->flags))
        return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                       "only an event from aclrtCreateEvent, or from aclrtCreateEventWithFlag with "
                       "ACL_EVENT_SYNC, can be reset");
    replace_record(event, NULL);
    return 0;
}

static int change_event(const char *call, int (*change)(struct event *, struct fh_stream *),
                        aclrtEvent event_handle, aclrtStream stream_handle)
{
    struct event *event;
    struct fh_stream *stream;
    FH_TRY(fh_enter(call));
    FH_TRY(acquire_event(event_handle, "event", &event));
    int status = fh_acquire_running_stream(stream_handle, &stream);
    if (status == 0) {
        status = change(event, stream);
        fh_release(stream);
    }
    fh_release(event);
    return status;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream)
{
    return change_event(__func__, record_event, event, stream);
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream)
{
    return change_event(__func__, reset_event, event, stream);
}

static int submit_wait(struct fh_stream *stream, uint32_t flags, struct record *record)
{
    if (!is_waitable(flags))
        return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                       "event has the flags 0x%x; waiting needs ACL_EVENT_SYNC among them", flags);
    if (!record)
        return 0;
    if (record->stream->context != stream->context)
        return FH_FAIL(ACL_ERROR_RT_STREAM_CONTEXT,
                       "event was recorded in context %p and stream belongs to context %p; they "
                       "must be the same",
                       fh_handle_of(record->stream->context), fh_handle_of(stream->context));
    record->is_awaited = true;
    return fh_submit(stream, &(struct fh_task){FH_TASK_WAIT, .wait = &record->point});
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event)
{
    uint32_t flags;
    struct record *record;
    struct fh_stream *found;
    FH_TRY(fh_enter(__func__));
    FH_TRY(acquire_record(event, "event", &flags, &record));
    int status = fh_acquire_running_stream(stream, &found);
    if (status == 0) {
        status = submit_wait(found, flags, record);
        fh_release(found);
    }
    release_record(record);
    return status;
}

aclError aclrtSynchronizeEvent(aclrtEvent event)
{
    uint32_t flags;
    struct record *record;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_check_outside_callback());
    FH_TRY(acquire_record(event, "event", &flags, &record));
    int status = wait_for_record(record, FH_NEVER);
    if (status == 0 && record)
        status = fh_report_stream_faults(record->stream, record->point.launches);
    release_record(record);
    return status;
}

static int query_event(const char *call, aclrtEvent event, const void *answer, bool only_if_awaited,
                       bool *is_complete)
{
    uint32_t flags;
    struct record *record;
    FH_TRY(fh_enter(call));
    FH_TRY(fh_require(answer, "status"));
    FH_TRY(acquire_record(event, "event", &flags, &record));
    int status =
        only_if_awaited && record && !record->is_awaited ? 0 : wait_for_record(record, FH_AT_ONCE);
    release_record(record);
    *is_complete = status == 0;
    return status == FH_NOT_READY ? 0 : status;
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus *status)
{
    bool is_complete;
    FH_TRY(query_event(__func__, event, status, false, &is_complete));
    *status = is_complete ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY;
    return 0;
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus *status)
{
    bool is_complete;
    FH_TRY(query_event(__func__, event, status, false, &is_complete));
    *status =
        is_complete ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
    return 0;
}

aclError aclrtQueryEventWaitStatus(aclrtEvent event, aclrtEventWaitStatus *status)
{
    bool is_complete;
    FH_TRY(query_event(__func__, event, status, true, &is_complete));
    *status = is_complete ? ACL_EVENT_WAIT_STATUS_COMPLETE : ACL_EVENT_WAIT_STATUS_NOT_READY;
    return 0;
}

/* The caller releases *record, even after a failure. */
static int acquire_timestamp(aclrtEvent event, const char *name, struct record **record)
{
    uint32_t flags;
    FH_TRY(acquire_record(event, name, &flags, record));
    if (!(flags & ACL_EVENT_TIME_LINE))
        return FH_FAIL(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
                       "%s has the flags 0x%x; timing needs ACL_EVENT_TIME_LINE among them", name,
                       flags);
    if (!*record)
        return FH_FAIL(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "%s has not been recorded", name);
    int status = wait_for_record(*record, FH_AT_ONCE);
    if (status == FH_NOT_READY)
        return FH_FAIL(ACL_ERROR_RT_EVENT_NOT_COMPLETE,
                       "the stream has not reached %s; synchronise first", name);
    return status;
}

static int time_between(const struct record *start, const struct record *end, float *milliseconds)
{
    float elapsed;
    FH_TRY(start->stream->backend->event_elapsed(start->point.event, end->point.event, &elapsed));
    if (elapsed < 0)
        return FH_FAIL(ACL_ERROR_RT_EVENT_TIMESTAMP_REVERSAL,
                       "endEvent was reached %g ms before startEvent", -elapsed);
    *milliseconds = elapsed;
    return 0;
}

aclError aclrtEventElapsedTime(float *ms, aclrtEvent startEvent, aclrtEvent endEvent)
{
    struct record *start = NULL;
    struct record *end = NULL;
    FH_TRY(fh_enter(__func__));
    FH_TRY(fh_require(ms, "ms"));
    int status = acquire_timestamp(startEvent, "startEvent", &start);
    if (status == 0)
        status = acquire_timestamp(endEvent, "endEvent", &end);
    if (status == 0)
        status = time_between(start, end, ms);
    release_record(start);
    release_record(end);
    return status;
}
