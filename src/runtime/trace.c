/* Each event is one appending write, so several processes can share the file and a crash tears
 * none. All the text in it is the library's own, but for the names of Python's files. */
#include "runtime/trace.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/error.h"
#include "base/integers.h"
#include "check/python.h"
#include "runtime/backends.h"

struct fh_slice {
    STAILQ_ENTRY(fh_slice) link;
    struct fh_track *track;
    struct fh_activity activity;
    struct fh_backend_event *start, *end;
    char details[2048];
};

struct fh_track {
    LIST_ENTRY(fh_track) link;
    const struct fh_backend *backend;
    struct fh_queue *queue;
    int device;
    bool is_default;
    int number; /* 0 until its first slice, so that an unused stream does not show */
    STAILQ_HEAD(, fh_slice) slices;
    struct fh_backend_event *last_end;
    int64_t last_time;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, fh_track) tracks = LIST_HEAD_INITIALIZER(tracks);
static int file = -1;
static pid_t process;

int fh_start_trace(void)
{
    const char *path = getenv(FH_TRACE_VARIABLE);
    fh_slice_readers += path != NULL;
    fh_follows_python |= path != NULL;
    process = getpid();
    if (path && file < 0 && (file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC)) < 0)
        return FH_FAIL(ACL_ERROR_WRITE_FILE, "the trace \"%s\" cannot be written: %s", path,
                       strerror(errno));
    return 0;
}

/* Once the disk is full, the part that was written is taken back and the trace ends. */
static __attribute__((format(printf, 1, 2))) void write_event(const char *format, ...)
{
    static atomic_bool has_ended;
    if (file < 0)
        return;
    char event[FH_LONGEST_EVENT];
    va_list arguments;
    va_start(arguments, format);
    ssize_t length = vsnprintf(event, sizeof event, format, arguments);
    va_end(arguments);
    FH_ASSERT(length > 0 && length < FH_LONGEST_EVENT);
    errno = ENOSPC;
    ssize_t written = has_ended ? length : write(file, event, (size_t)length);
    if (written == length)
        return;
    has_ended = true;
    const char *cause = strerror(errno);
    bool is_whole = written <= 0 || ftruncate(file, lseek(file, 0, SEEK_CUR) - written) == 0;
    fprintf(stderr, "foothill: the trace ends early%s: %s\n", is_whole ? "" : ", within an event",
            cause);
}

void fh_name_rank_in_trace(int rank)
{
    static atomic_flag is_named = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&is_named))
        write_event(
            ",\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"rank "
            "%d\"}}",
            process, rank);
}

int fh_begin_track(const struct fh_backend *backend, struct fh_queue *queue, int device,
                   bool is_default, struct fh_track **track)
{
    *track = malloc(sizeof **track);
    if (!*track)
        return fh_out_of_memory("the trace's record of a stream");
    **track = (struct fh_track){
        .backend = backend, .queue = queue, .device = device, .is_default = is_default};
    STAILQ_INIT(&(*track)->slices);
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&tracks, *track, link);
    pthread_mutex_unlock(&lock);
    return 0;
}

FH_OFF_PATH struct fh_slice *fh_begin_slice(struct fh_track *track)
{
    struct fh_slice *slice = malloc(sizeof *slice);
    if (!slice)
        return NULL;
    *slice = (struct fh_slice){.track = track, fh_begin_activity(track->device)};
    if (track->backend->submit_event(track->queue, &slice->start) == 0)
        return slice;
    free(slice);
    return NULL;
}

/* What does not fit is left out whole. */
static void add_detail(struct fh_slice *slice, const char *detail)
{
    size_t used = strlen(slice->details);
    if (used + strlen(detail) + 2 <= sizeof slice->details)
        sprintf(slice->details + used, "%s%s", used ? "," : "", detail);
}

FH_OFF_PATH void fh_describe_tensor(struct fh_slice *slice, const struct fh_argument *tensor)
{
    const struct fh_view *view = tensor->view;
    struct fh_text text = {""};
    fh_append(&text, "\"%s\":\"%s %s\"", tensor->name, fh_dtype_text(view->dtype).chars,
              fh_list_text(view->dims, view->rank).chars);
    add_detail(slice, text.chars);
}

void fh_describe_origin(struct fh_slice *slice)
{
    const struct fh_python_stack *stack = fh_python_stack_of_call();
    const struct fh_line *line = stack ? fh_python_line(stack) : NULL;
    char *path = line && line->file[0] ? fh_json_string(line->file) : NULL, *detail;
    if (path && asprintf(&detail, "\"file\":%s,\"line\":%d", path, line->number) >= 0) {
        add_detail(slice, detail);
        free(detail);
    }
    free(path);
}

void fh_describe_bytes(struct fh_slice *slice, int64_t bytes)
{
    struct fh_text text = {""};
    fh_append(&text, "\"bytes\":%" PRId64, bytes);
    add_detail(slice, text.chars);
}

static void announce(struct fh_track *track)
{
    static int numbers;
    track->number = ++numbers;
    write_event(
        ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%d,\"args\":{\"name\":"
        "\"device %d, %sstream\"}}",
        process, track->number, track->device, track->is_default ? "default " : "");
}

FH_OFF_PATH void fh_end_slice(struct fh_slice *slice)
{
    struct fh_track *track = slice->track;
    pthread_mutex_lock(&lock);
    if (track->number == 0)
        announce(track);
    if (track->backend->submit_event(track->queue, &slice->end) == 0) {
        STAILQ_INSERT_TAIL(&track->slices, slice, link);
    } else {
        track->backend->event_destroy(slice->start);
        free(slice);
    }
    pthread_mutex_unlock(&lock);
    fh_flush_track(track);
}

/* Whole numbers, since the program's locale may write a decimal comma. */
static void write_slice(const struct fh_slice *slice, int64_t start, int64_t duration)
{
    write_event(",\n{\"ph\":\"X\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%" PRId64
                ".%03" PRId64 ",\"dur\":%" PRId64 ".%03" PRId64 ",\"args\":{%s}}",
                slice->activity.call, process, slice->track->number, start / FH_MICROSECOND,
                start % FH_MICROSECOND, duration / FH_MICROSECOND, duration % FH_MICROSECOND,
                slice->details);
}

/* A back end gives only the time between two events, so each slice is timed from the one before.
 * It starts no sooner than its call, which ties the streams to one clock. */
static void time_slice(struct fh_track *track, struct fh_slice *slice)
{
    const struct fh_backend *backend = track->backend;
    float gap = 0, length = 0;
    if (track->last_end) {
        backend->event_elapsed(track->last_end, slice->start, &gap);
        backend->event_destroy(track->last_end);
    }
    backend->event_elapsed(slice->start, slice->end, &length);
    backend->event_destroy(slice->start);
    int64_t start =
        fh_max(slice->activity.queued, track->last_time + (int64_t)(fmax(gap, 0) * FH_MILLISECOND));
    int64_t duration = (int64_t)((double)length * FH_MILLISECOND);
    track->last_end = slice->end;
    track->last_time = start + duration;
    write_slice(slice, start, duration);
    fh_end_activity(&slice->activity, track->number, start, duration);
}

/* With the lock held. */
static void flush(struct fh_track *track, fh_deadline deadline)
{
    for (struct fh_slice *slice; (slice = STAILQ_FIRST(&track->slices)) &&
                                 track->backend->event_wait(slice->end, deadline) == 0;) {
        STAILQ_REMOVE_HEAD(&track->slices, link);
        time_slice(track, slice);
        free(slice);
    }
}

FH_OFF_PATH void fh_flush_track(struct fh_track *track)
{
    pthread_mutex_lock(&lock);
    flush(track, FH_AT_ONCE);
    pthread_mutex_unlock(&lock);
}

void fh_flush_tracks(void)
{
    struct fh_track *track;
    pthread_mutex_lock(&lock);
    LIST_FOREACH (track, &tracks, link)
        flush(track, FH_AT_ONCE);
    pthread_mutex_unlock(&lock);
}

void fh_end_track(struct fh_track *track)
{
    pthread_mutex_lock(&lock);
    flush(track, FH_AT_ONCE);
    LIST_REMOVE(track, link);
    pthread_mutex_unlock(&lock);
    if (track->last_end)
        track->backend->event_destroy(track->last_end);
    free(track);
}

/* A stream may be held for good, so the wait has a limit. CUDA must not be called after main, so a
 * GPU's last slices have no length. */
static __attribute__((destructor)) void flush_at_exit(void)
{
    if (file < 0 || process != getpid())
        return;
    fh_deadline deadline = fh_now() + FH_SECOND;
    struct fh_track *track;
    pthread_mutex_lock(&lock);
    LIST_FOREACH (track, &tracks, link) {
        const struct fh_slice *slice;
        if (track->backend->reaches_any_memory)
            flush(track, deadline);
        else
            STAILQ_FOREACH(slice, &track->slices, link)
        write_slice(slice, fh_max(slice->activity.queued, track->last_time), 0);
    }
    pthread_mutex_unlock(&lock);
}
