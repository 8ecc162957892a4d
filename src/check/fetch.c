#include "check/fetch.h"

#include <stdlib.h>

#include "base/error.h"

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
