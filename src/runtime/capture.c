#include "runtime/capture.h"

#include <sys/queue.h>

#include "base/error.h"
#include "base/pool.h"
#include "runtime/task_group.h"

struct member {
    struct fh_stream *stream;
    size_t end;    /* the time of its last launch */
    size_t joined; /* the time up to which the first member has waited for it */
};

struct wait {
    struct fh_captured_point waiter, awaited;
};

struct fh_capture {
    LIST_ENTRY(fh_capture) link;
    struct fh_graph *graph;
    aclmdlRICaptureMode mode;
    pthread_t thread;
    size_t clock;             /* counts tasks */
    struct fh_vector members; /* the first began it */
    struct fh_vector waits;

    /* The launches of the task group that one member has begun. An update is a capture that has
     * only those, and no graph. */
    struct fh_stream *grouping;
    struct fh_graph *grouped;
    struct fh_task_group *updated;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, fh_capture) captures;
static atomic_int capture_count;
static _Thread_local aclmdlRICaptureMode thread_mode;

/* The functions from here to the next comment like this are called with the lock held. */

static struct member *member_at(const struct fh_capture *capture, size_t position)
{
    return (struct member *)capture->members.items + position;
}

static int add_member(struct fh_capture *capture, struct fh_stream *stream)
{
    if (capture->graph && fh_handle_of(stream) == stream->context->default_stream)
        return FH_FAIL(FH_CAPTURE_ERROR, "stream is the default stream, which cannot be captured; "
                                         "use one from aclrtCreateStream");
    if (!fh_push(&capture->members, &(struct member){.stream = stream}, sizeof(struct member)))
        return fh_out_of_memory("a capture");
    fh_retain(stream);
    stream->capture = capture;
    return 0;
}

/* Ticks the capture's logical clock, and gives that point in one of its streams. */
static struct fh_captured_point next_point(const struct fh_stream *stream)
{
    struct fh_capture *capture = stream->capture;
    size_t member = 0;
    while (member_at(capture, member)->stream != stream)
        member++;
    return (struct fh_captured_point){fh_handle_of(capture->graph), member, ++capture->clock};
}

static int start(struct fh_capture *capture, struct fh_stream *stream)
{
    FH_TRY(fh_check_not_captured(stream, "a second capture"));
    FH_TRY(add_member(capture, stream));
    if (capture->graph)
        fh_publish(capture->graph);
    LIST_INSERT_HEAD(&captures, capture, link);
    capture_count++;
    return 0;
}

static void finish(struct fh_capture *capture, bool keeps_graph)
{
    for (size_t i = 0; i < capture->members.count; i++) {
        member_at(capture, i)->stream->capture = NULL;
        fh_release(member_at(capture, i)->stream);
    }
    if (keeps_graph)
        capture->graph->is_complete = true;
    else if (capture->graph)
        fh_retire(capture->graph);
    if (capture->grouped)
        fh_release(capture->grouped);
    if (capture->updated)
        fh_release(capture->updated);
    LIST_REMOVE(capture, link);
    capture_count--;
    free(capture->members.items);
    free(capture->waits.items);
    free(capture);
}

/* Every stream must have joined the first one again. This follows the waits back from its end. */
static int check_joined(const struct fh_capture *capture)
{
    member_at(capture, 0)->joined = SIZE_MAX;
    for (size_t i = capture->waits.count; i-- > 0;) {
        const struct wait *wait = (const struct wait *)capture->waits.items + i;
        struct member *awaited = member_at(capture, wait->awaited.member);
        if (wait->waiter.time < member_at(capture, wait->waiter.member)->joined &&
            wait->awaited.time > awaited->joined)
            awaited->joined = wait->awaited.time;
    }
    for (const struct member *member = member_at(capture, 0);
         member < member_at(capture, capture->members.count); member++)
        if (member->end > member->joined)
            return FH_FAIL(FH_CAPTURE_ERROR,
                           "stream %p joined the capture, and this one has not waited for its last "
                           "launch; the capture is dropped",
                           fh_handle_of(member->stream));
    return 0;
}

static int check_open(const struct fh_capture *capture)
{
    if (!capture || !capture->graph)
        return FH_FAIL(FH_CAPTURE_ERROR,
                       "stream is not being captured; call aclmdlRICaptureBegin first");
    if (capture->grouping)
        return FH_FAIL(FH_CAPTURE_ERROR,
                       "a task group is open; call aclmdlRICaptureTaskGrpEnd first");
    return 0;
}

static int end(struct fh_stream *stream, aclmdlRI *graph)
{
    struct fh_capture *capture = stream->capture;
    FH_TRY(check_open(capture));
    if (member_at(capture, 0)->stream != stream)
        return FH_FAIL(FH_CAPTURE_ERROR,
                       "stream only joined the capture; it must be the one that began it, %p",
                       fh_handle_of(member_at(capture, 0)->stream));
    int status = check_joined(capture);
    if (status == 0)
        *graph = fh_handle_of(capture->graph);
    finish(capture, status == 0);
    return status;
}

static int add_wait(struct fh_stream *stream, struct fh_captured_point awaited)
{
    struct fh_capture *capture;
    LIST_FOREACH (capture, &captures, link)
        if (capture->graph && fh_handle_of(capture->graph) == awaited.graph)
            break;
    if (stream->capture && stream->capture != capture)
        return FH_FAIL(FH_CAPTURE_ERROR, "stream is being captured, and event was recorded outside "
                                         "that capture; wait for it before the capture begins");
    if (!capture)
        return FH_FAIL(FH_CAPTURE_ERROR,
                       "event was recorded in a capture that has ended; record it again");
    if (!stream->capture)
        FH_TRY(add_member(capture, stream));
    struct wait wait = {next_point(stream), awaited};
    return fh_push(&capture->waits, &wait, sizeof wait) ? 0 : fh_out_of_memory("a capture");
}

static int add_to_group(struct fh_capture *capture, const struct fh_task *task)
{
    if (task->kind != FH_TASK_STEPS)
        return FH_FAIL(FH_CAPTURE_ERROR, "stream is in a task group or its update, which takes "
                                         "only operators, copies and memsets");
    return task->steps.count > 0 ? fh_add_node(capture->grouped, task) : 0;
}

static int add_task(struct fh_stream *stream, const struct fh_task *task)
{
    struct fh_capture *capture = stream->capture;
    if (capture && capture->grouping == stream)
        return add_to_group(capture, task);
    if (task->kind == FH_TASK_WAIT)
        return add_wait(stream, task->wait->captured);
    if (!capture)
        return FH_FAIL(FH_CAPTURE_ERROR, "another thread ended the stream's capture in this call");
    if (task->kind == FH_TASK_CALL)
        return fh_check_not_captured(stream, "a callback");
    struct fh_captured_point point = next_point(stream);
    if (task->kind == FH_TASK_RECORD) {
        task->record->captured = point;
    } else if (task->kind != FH_TASK_STEPS || task->steps.count > 0) {
        FH_TRY(fh_add_node(capture->graph, task));
        member_at(capture, point.member)->end = point.time;
    }
    return 0;
}

static int begin_group(struct fh_stream *stream)
{
    struct fh_capture *capture = stream->capture;
    FH_TRY(check_open(capture));
    if (!(capture->grouped = fh_new_graph(stream->context->device)))
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    capture->grouping = stream;
    return 0;
}

static int end_group(struct fh_stream *stream, aclrtTaskGrp *handle)
{
    struct fh_capture *capture = stream->capture;
    if (!capture || capture->grouping != stream || capture->updated)
        return FH_FAIL(FH_CAPTURE_ERROR,
                       "stream has no open task group; call aclmdlRICaptureTaskGrpBegin first");
    struct fh_task_group *group = fh_new_task_group(capture->grouped);
    if (!group)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    capture->grouping = NULL;
    capture->grouped = NULL;
    FH_TRY(add_task(stream, &(struct fh_task){FH_TASK_GROUP, .group = group}));
    *handle = fh_handle_of(group);
    return 0;
}

static bool forbids_this_thread(const struct fh_capture *capture)
{
    return pthread_equal(capture->thread, pthread_self())
               ? capture->mode != ACL_MODEL_RI_CAPTURE_MODE_RELAXED
               : capture->mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL &&
                     thread_mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;
}

/* These take the lock if they need it. */

/* Of a graph, or with `updated` of that group's new launches. */
static int begin(struct fh_stream *stream, aclmdlRICaptureMode mode, struct fh_task_group *updated)
{
    struct fh_graph *graph = fh_new_graph(stream->context->device);
    if (!graph)
        return ACL_ERROR_RT_MEMORY_ALLOCATION;
    struct fh_capture *capture = malloc(sizeof *capture);
    int status = capture ? 0 : fh_out_of_memory("a capture");
    if (capture) {
        *capture = (struct fh_capture){.mode = mode, pthread_self(), .updated = updated};
        *(updated ? &capture->grouped : &capture->graph) = graph;
        capture->grouping = updated ? stream : NULL;
        pthread_mutex_lock(&lock);
        status = start(capture, stream);
        if (status == 0 && updated)
            fh_retain(updated);
        pthread_mutex_unlock(&lock);
    }
    if (status != 0) {
        free(capture);
        fh_release(graph);
    }
    return status;
}

int fh_begin_capture(struct fh_stream *stream, aclmdlRICaptureMode mode)
{
    return begin(stream, mode, NULL);
}

int fh_begin_task_group(struct fh_stream *stream)
{
    pthread_mutex_lock(&lock);
    int status = begin_group(stream);
    pthread_mutex_unlock(&lock);
    return status;
}

int fh_end_task_group(struct fh_stream *stream, aclrtTaskGrp *handle)
{
    pthread_mutex_lock(&lock);
    int status = end_group(stream, handle);
    pthread_mutex_unlock(&lock);
    return status;
}

int fh_begin_update(struct fh_stream *stream, struct fh_task_group *group)
{
    if (group->device != stream->context->device)
        return FH_FAIL(ACL_ERROR_RT_STREAM_CONTEXT,
                       "stream is on device %d; it must be on the task group's, %d",
                       stream->context->device, group->device);
    return begin(stream, ACL_MODEL_RI_CAPTURE_MODE_RELAXED, group);
}

int fh_end_update(struct fh_stream *stream)
{
    pthread_mutex_lock(&lock);
    struct fh_capture *capture = stream->capture;
    struct fh_task_group *group = capture ? capture->updated : NULL;
    struct fh_graph *launches = group ? capture->grouped : NULL;
    if (group) {
        capture->updated = NULL;
        capture->grouped = NULL;
        finish(capture, false);
    }
    pthread_mutex_unlock(&lock);
    if (!group)
        return FH_FAIL(FH_CAPTURE_ERROR,
                       "stream has no open update; call aclmdlRICaptureTaskUpdateBegin first");
    int status = fh_queue_update(stream, group, launches);
    fh_keep_if_closed(stream);
    return status;
}

int fh_end_capture(struct fh_stream *stream, aclmdlRI *graph)
{
    pthread_mutex_lock(&lock);
    int status = end(stream, graph);
    pthread_mutex_unlock(&lock);
    return status;
}

void fh_abandon_captures(const struct fh_context *context)
{
    pthread_mutex_lock(&lock);
    for (struct fh_capture *capture = LIST_FIRST(&captures), *next; capture; capture = next) {
        next = LIST_NEXT(capture, link);
        if (!context || member_at(capture, 0)->stream->context == context)
            finish(capture, false);
    }
    pthread_mutex_unlock(&lock);
}

aclmdlRI fh_captured_graph(struct fh_stream *stream)
{
    if (!stream->capture)
        return NULL;
    pthread_mutex_lock(&lock);
    const struct fh_capture *capture = stream->capture;
    aclmdlRI graph = capture && capture->graph ? fh_handle_of(capture->graph) : NULL;
    pthread_mutex_unlock(&lock);
    return graph;
}

FH_OFF_PATH int fh_capture_task(struct fh_stream *stream, const struct fh_task *task)
{
    pthread_mutex_lock(&lock);
    int status = add_task(stream, task);
    pthread_mutex_unlock(&lock);
    return status;
}

void fh_free_after_launch(struct fh_stream *stream, void *address, enum fh_memory_kind kind)
{
    bool is_kept = false;
    if (stream->capture) {
        pthread_mutex_lock(&lock);
        const struct fh_capture *capture = stream->capture;
        /* Should this fail, a replay finds the memory gone and is refused. */
        is_kept = capture &&
                  fh_keep_in_graph(capture->grouping == stream ? capture->grouped : capture->graph,
                                   address, kind) == 0;
        pthread_mutex_unlock(&lock);
    }
    if (!is_kept)
        fh_free(address, kind, "the runtime's memory");
}

int fh_check_not_captured(const struct fh_stream *stream, const char *what)
{
    if (!stream->capture)
        return 0;
    return FH_FAIL(FH_CAPTURE_ERROR,
                   "stream %p is being captured, and %s is not allowed until aclmdlRICaptureEnd",
                   fh_handle_of(stream), what);
}

int fh_check_capture_modes(void)
{
    if (capture_count == 0 || thread_mode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED)
        return 0;
    struct fh_capture *capture;
    pthread_mutex_lock(&lock);
    LIST_FOREACH (capture, &captures, link)
        if (forbids_this_thread(capture))
            break;
    pthread_mutex_unlock(&lock);
    if (!capture)
        return 0;
    return FH_FAIL(
        FH_CAPTURE_ERROR,
        "a stream is being captured, and this call would act now and not in a replay; use "
        "the Async call, or ACL_MODEL_RI_CAPTURE_MODE_RELAXED");
}

aclmdlRICaptureMode fh_exchange_thread_mode(aclmdlRICaptureMode mode)
{
    aclmdlRICaptureMode old = thread_mode;
    thread_mode = mode;
    return old;
}
