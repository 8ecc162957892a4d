#include "runtime/stream_values.h"

#include <stdlib.h>
#include <sys/queue.h>

#include "base/error.h"
#include "check/steps.h"

/* A write wakes the waits. They also poll, since an operator or a copy may write the value. */
static const int64_t POLL = FH_MILLISECOND;
/* How long a wait must have looked endless before it is given up. */
static const int64_t PATIENCE = 5 * FH_SECOND;

struct queued_value {
    LIST_ENTRY(queued_value) link;
    struct fh_stream *stream;
    struct fh_stream_value target;
    const char *call;
    uint64_t launch;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t written = PTHREAD_COND_INITIALIZER;
static LIST_HEAD(, queued_value) writes; /* that have yet to run */

atomic_int fh_waiting_threads, fh_resets;

static bool move(const struct queued_value *own, void *to, const void *from)
{
    struct fh_step_storage storage;
    struct fh_step *step = fh_transfer_step(&storage, own->call, to, from, sizeof(uint64_t));
    return own->stream->backend->transfer(fh_ordinal_of(own->stream->context), step) == 0;
}

static void write_value(void *data)
{
    struct queued_value *own = data;
    pthread_mutex_lock(&lock);
    bool is_written = move(own, own->target.address, &own->target.value);
    LIST_REMOVE(own, link);
    pthread_cond_broadcast(&written);
    pthread_mutex_unlock(&lock);
    if (!is_written)
        fh_fail_stream(own->stream,
                       &(struct fh_fault){own->call, own->launch, .cause = "the device refused it"},
                       FH_NO_FINDING);
    free(own);
}

/* The program waits for its streams, and no other stream is going to write the value. */
static bool looks_endless(const struct queued_value *wait)
{
    const struct queued_value *write;
    LIST_FOREACH (write, &writes, link)
        if (write->stream != wait->stream && write->target.address == wait->target.address &&
            write->target.value == wait->target.value)
            return false;
    return fh_waiting_threads > 0 || fh_resets > 0;
}

/* Returns why it has failed, or NULL. */
static const char *poll_value(const struct queued_value *own)
{
    uint64_t value;
    for (int64_t hopeful = fh_now(); !own->stream->context->is_halted;) {
        if (!move(own, &value, own->target.address))
            return "the device refused it";
        if (value == own->target.value)
            break;
        int64_t now = fh_now();
        hopeful = looks_endless(own) ? hopeful : now;
        if (now - hopeful > PATIENCE)
            return "the value has not come in 5 s, and no stream has a write of it queued";
        fh_wait_until(&written, &lock, now + POLL);
    }
    return NULL;
}

static void end_wait(struct queued_value *own)
{
    if (own->stream->checked)
        fh_check_value_wait_ends(own->stream->checked);
    free(own);
}

static void await_value(void *data)
{
    struct queued_value *own = data;
    pthread_mutex_lock(&lock);
    const char *cause = poll_value(own);
    pthread_mutex_unlock(&lock);
    if (cause)
        fh_fail_stream(own->stream, &(struct fh_fault){own->call, own->launch, .cause = cause},
                       FH_ENDLESS_WAIT);
    end_wait(own);
}

static struct queued_value *new_value(struct fh_stream *stream, struct fh_stream_value value)
{
    struct queued_value *own = malloc(sizeof *own);
    if (own)
        *own = (struct queued_value){
            .stream = stream, value, fh_current_call(), .launch = ++stream->launches};
    return own;
}

int fh_queue_value_write(struct fh_stream *stream, struct fh_stream_value value)
{
    struct queued_value *own = new_value(stream, value);
    if (!own)
        return fh_out_of_memory("queued work");
    if (stream->checked)
        fh_check_value_write(stream->checked, value.address);
    pthread_mutex_lock(&lock);
    LIST_INSERT_HEAD(&writes, own, link);
    pthread_mutex_unlock(&lock);
    int status = stream->backend->submit_call(stream->queue, write_value, own, false);
    if (status != 0) {
        pthread_mutex_lock(&lock);
        LIST_REMOVE(own, link);
        pthread_mutex_unlock(&lock);
        free(own);
    }
    return status;
}

int fh_queue_value_wait(struct fh_stream *stream, struct fh_stream_value value)
{
    struct queued_value *own = new_value(stream, value);
    if (!own)
        return fh_out_of_memory("queued work");
    if (stream->checked)
        fh_check_value_wait(stream->checked, own->launch);
    int status = stream->backend->submit_call(stream->queue, await_value, own, true);
    if (status != 0)
        end_wait(own);
    return status;
}
