#include "check/order.h"

#include <stdlib.h>

#include "check/accesses.h"

static struct fh_checked_stream **streams;
static int stream_count;

/* One count for all streams, so that a slot's ticks go on rising when another stream takes it. */
static uint64_t now;

/* A copy with room for every stream. `mark` may be NULL. */
static struct fh_mark *copy_mark(const struct fh_mark *mark)
{
    struct fh_mark *copy = calloc(1, sizeof *copy + (size_t)stream_count * sizeof(uint64_t));
    if (copy && mark)
        memcpy(copy->ticks, mark->ticks, (size_t)mark->size * sizeof(uint64_t));
    if (copy)
        copy->size = stream_count;
    return copy;
}

static struct fh_checked_stream *take_slot(void)
{
    for (int slot = 0; slot < stream_count; slot++)
        if (streams[slot]->has_ended && streams[slot]->holds == 0 &&
            streams[slot]->access_count == 0)
            return streams[slot];
    struct fh_checked_stream **grown =
        reallocarray(streams, (size_t)stream_count + 1, sizeof(void *));
    if (!grown)
        return NULL;
    streams = grown;
    struct fh_checked_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return NULL;
    stream->slot = stream_count;
    stream->has_ended = true;
    return streams[stream_count++] = stream;
}

struct fh_checked_stream *fh_check_new_stream(const struct fh_backend *backend,
                                              struct fh_queue *queue, int device, int ordinal)
{
    static int numbers;

    pthread_mutex_lock(&fh_check_lock);
    struct fh_checked_stream *stream = take_slot();
    struct fh_mark *clock = stream ? copy_mark(NULL) : NULL;
    if (clock) {
        free(stream->clock);
        *stream = (struct fh_checked_stream){backend,      queue,     device,        ordinal,
                                             stream->slot, numbers++, .clock = clock};
        TAILQ_INIT(&stream->accesses);
    }
    pthread_mutex_unlock(&fh_check_lock);
    return clock ? stream : NULL;
}

void fh_check_stream_ended(struct fh_checked_stream *stream)
{
    stream->has_ended = true;
}

uint64_t fh_tick(struct fh_checked_stream *stream)
{
    return stream->clock->ticks[stream->slot] = ++now;
}

bool fh_comes_after(const struct fh_checked_stream *stream, const struct fh_checked_stream *earlier,
                    uint64_t tick)
{
    return earlier->slot < stream->clock->size && stream->clock->ticks[earlier->slot] >= tick;
}

FH_OFF_PATH struct fh_mark *fh_check_mark(struct fh_checked_stream *stream)
{
    pthread_mutex_lock(&fh_check_lock);
    struct fh_mark *mark = copy_mark(stream->clock);
    pthread_mutex_unlock(&fh_check_lock);
    return mark;
}

static void reach(const struct fh_mark *mark)
{
    for (int slot = 0; mark && slot < mark->size; slot++)
        fh_cover_accesses(streams[slot], mark->ticks[slot]);
}

FH_OFF_PATH void fh_check_reached(const struct fh_mark *mark)
{
    pthread_mutex_lock(&fh_check_lock);
    reach(mark);
    pthread_mutex_unlock(&fh_check_lock);
}

void fh_check_device_reached(int device)
{
    pthread_mutex_lock(&fh_check_lock);
    for (int slot = 0; slot < stream_count; slot++)
        if (streams[slot]->has_ended && streams[slot]->device == device)
            reach(streams[slot]->clock);
    pthread_mutex_unlock(&fh_check_lock);
}

void fh_check_follow(struct fh_checked_stream *stream, const struct fh_mark *mark)
{
    pthread_mutex_lock(&fh_check_lock);
    struct fh_mark *clock = mark ? copy_mark(stream->clock) : NULL;
    if (clock) {
        for (int slot = 0; slot < mark->size; slot++)
            if (mark->ticks[slot] > clock->ticks[slot])
                clock->ticks[slot] = mark->ticks[slot];
        free(stream->clock);
        stream->clock = clock;
    }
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
    stream->holds--;
}

bool fh_is_held(const struct fh_checked_stream *stream)
{
    for (int slot = 0; slot < stream_count; slot++)
        if (streams[slot]->holds > 0 &&
            fh_comes_after(stream, streams[slot], streams[slot]->first_hold))
            return true;
    return false;
}
