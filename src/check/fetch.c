#include "check/fetch.h"

#include <stdlib.h>

#include "base/error.h"
#include "check/blocks.h"

char *fh_fetch(const struct fh_checked_stream *stream, struct fh_view *view)
{
    char *copy = malloc((size_t)view->span_bytes);
    struct fh_step_storage storage;
    struct fh_step *step =
        fh_transfer_step(&storage, fh_current_call(), copy, fh_view_data(view), view->span_bytes);
    if (copy && stream->backend->transfer(stream->ordinal, step) != 0) {
        free(copy);
        return NULL;
    }
    view->storage = copy;
    view->offset = 0;
    return copy;
}

bool fh_catch_up(struct fh_checked_stream *stream)
{
    pthread_mutex_lock(&fh_check_lock);
    bool is_held = fh_is_held(stream);
    pthread_mutex_unlock(&fh_check_lock);
    return !is_held && stream->backend->queue_wait(stream->queue, FH_NEVER) == 0;
}
