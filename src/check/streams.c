#include "check/streams.h"

#include "check/accesses.h"
#include "check/python.h"

struct fh_checked_stream *fh_check_new_stream(const struct fh_backend *backend,
                                              struct fh_queue *queue, int device, int ordinal)
{
    pthread_mutex_lock(&fh_check_lock);
    struct fh_checked_stream *stream = fh_add_checked_stream(backend, queue, device, ordinal);
    pthread_mutex_unlock(&fh_check_lock);
    return stream;
}

void fh_check_stream_ended(struct fh_checked_stream *stream)
{
    stream->has_ended = true;
}

FH_OFF_PATH struct fh_mark *fh_check_mark(struct fh_checked_stream *stream)
{
    pthread_mutex_lock(&fh_check_lock);
    struct fh_mark *mark = fh_copy_mark(stream->clock);
    pthread_mutex_unlock(&fh_check_lock);
    return mark;
}

static void reach(const struct fh_mark *mark)
{
    for (int slot = 0; fh_has_lost_order && fh_stream_in_slot(slot); slot++)
        fh_cover_accesses(fh_stream_in_slot(slot), UINT64_MAX);
    for (int slot = 0; mark && slot < mark->size; slot++)
        fh_cover_accesses(fh_stream_in_slot(slot), mark->ticks[slot]);
}

static _Thread_local bool is_waiting_provisionally;
static const bool *provisional_waiter; /* that variable's address names a thread */

static void end_provisional_wait(bool counts)
{
    struct fh_checked_stream *stream;
    for (int slot = 0; provisional_waiter && (stream = fh_stream_in_slot(slot)); slot++) {
        if (counts && stream->is_unsettled)
            fh_cover_accesses(stream, stream->finished);
        stream->is_unsettled = false;
    }
    provisional_waiter = NULL;
}

void fh_settle_provisional_wait(void)
{
    end_provisional_wait(true);
}

void fh_drop_own_provisional_wait(void)
{
    if (provisional_waiter == &is_waiting_provisionally)
        end_provisional_wait(false);
}

void fh_check_device_wait_begins(void)
{
    is_waiting_provisionally = fh_wheel_has_no_pool;
    pthread_mutex_lock(&fh_check_lock);
    fh_settle_provisional_wait();
    pthread_mutex_unlock(&fh_check_lock);
}

void fh_check_device_wait_ends(void)
{
    is_waiting_provisionally = false;
}

static void reach_provisionally(const struct fh_mark *mark)
{
    if (provisional_waiter != &is_waiting_provisionally)
        fh_settle_provisional_wait();
    provisional_waiter = &is_waiting_provisionally;
    for (int slot = 0; slot < mark->size; slot++) {
        fh_finish_accesses(fh_stream_in_slot(slot), mark->ticks[slot]);
        fh_stream_in_slot(slot)->is_unsettled |= mark->ticks[slot] > 0;
    }
}

FH_OFF_PATH void fh_check_reached(const struct fh_mark *mark)
{
    pthread_mutex_lock(&fh_check_lock);
    if (is_waiting_provisionally && mark && !fh_has_lost_order)
        reach_provisionally(mark);
    else
        reach(mark);
    pthread_mutex_unlock(&fh_check_lock);
}

void fh_check_device_reached(int device)
{
    const struct fh_checked_stream *stream;
    pthread_mutex_lock(&fh_check_lock);
    for (int slot = 0; (stream = fh_stream_in_slot(slot)); slot++)
        if (stream->has_ended && stream->device == device)
            reach(stream->clock);
    pthread_mutex_unlock(&fh_check_lock);
}

void fh_check_follow(struct fh_checked_stream *stream, const struct fh_mark *mark)
{
    pthread_mutex_lock(&fh_check_lock);
    fh_follow_mark(stream, mark);
    pthread_mutex_unlock(&fh_check_lock);
}

void fh_check_hold(struct fh_checked_stream *stream)
{
    pthread_mutex_lock(&fh_check_lock);
    uint64_t tick = fh_tick(stream);
    if (stream->holds++ == 0)
        stream->first_hold = tick;
    pthread_mutex_unlock(&fh_check_lock);
}

void fh_check_let_go(struct fh_checked_stream *stream)
{
    FH_ASSERT(stream->holds > 0);
    stream->holds--;
}

void fh_check_callback_begins(const struct fh_checked_stream *held, const struct fh_mark *mark)
{
    fh_check_reached(mark);
    fh_set_callback(held, mark);
}

void fh_check_callback_ends(void)
{
    fh_set_callback(NULL, NULL);
}
