#include "check/order.h"

#include <stdlib.h>
#include <string.h>

bool fh_has_lost_order;

static struct fh_checked_stream **streams;
static int stream_count;

/* One clock for all streams, so that a slot's ticks go on rising when another stream reuses it. */
static uint64_t now;

struct fh_mark *fh_copy_mark(const struct fh_mark *mark)
{
    FH_ASSERT(!mark || mark->size <= stream_count);
    struct fh_mark *copy = calloc(1, sizeof *copy + (size_t)stream_count * sizeof(uint64_t));
    if (copy && mark)
        memcpy(copy->ticks, mark->ticks, (size_t)mark->size * sizeof(uint64_t));
    if (copy)
        copy->size = stream_count;
    if (!copy && !fh_has_lost_order)
        fputs("foothill: the checker ran out of memory, and from here on finds no races\n", stderr);
    fh_has_lost_order |= !copy;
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

struct fh_checked_stream *fh_add_checked_stream(const struct fh_backend *backend,
                                                struct fh_queue *queue, int device, int ordinal)
{
    static int numbers;

    struct fh_checked_stream *stream = take_slot();
    struct fh_mark *clock = stream ? fh_copy_mark(NULL) : NULL;
    if (clock) {
        free(stream->clock);
        *stream = (struct fh_checked_stream){backend,      queue,     device,        ordinal,
                                             stream->slot, numbers++, .clock = clock};
        TAILQ_INIT(&stream->accesses);
    }
    return clock ? stream : NULL;
}

struct fh_checked_stream *fh_stream_in_slot(int slot)
{
    return slot < stream_count ? streams[slot] : NULL;
}

uint64_t fh_tick(struct fh_checked_stream *stream)
{
    FH_ASSERT(stream->slot < stream->clock->size);
    return stream->clock->ticks[stream->slot] = ++now;
}

bool fh_comes_after(const struct fh_checked_stream *stream, const struct fh_checked_stream *earlier,
                    uint64_t tick)
{
    return fh_has_lost_order ||
           (earlier->slot < stream->clock->size && stream->clock->ticks[earlier->slot] >= tick);
}

void fh_follow_mark(struct fh_checked_stream *stream, const struct fh_mark *mark)
{
    struct fh_mark *clock = mark ? fh_copy_mark(stream->clock) : NULL;
    if (clock) {
        for (int slot = 0; slot < mark->size; slot++)
            if (mark->ticks[slot] > clock->ticks[slot])
                clock->ticks[slot] = mark->ticks[slot];
        free(stream->clock);
        stream->clock = clock;
    }
}

bool fh_is_held(const struct fh_checked_stream *stream)
{
    for (int slot = 0; slot < stream_count; slot++)
        if (streams[slot]->holds > 0 &&
            fh_comes_after(stream, streams[slot], streams[slot]->first_hold))
            return true;
    return false;
}

static _Thread_local struct {
    int slot;
    const struct fh_mark *mark;
} callback;

void fh_set_callback(const struct fh_checked_stream *stream, const struct fh_mark *mark)
{
    callback.slot = stream ? stream->slot : 0;
    callback.mark = stream ? mark : NULL;
}

bool fh_waits_for_this_callback(const struct fh_mark *clock)
{
    return fh_has_lost_order || (clock && callback.mark && callback.slot < clock->size &&
                                 clock->ticks[callback.slot] > callback.mark->ticks[callback.slot]);
}
