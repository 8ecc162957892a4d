#pragma once

#include "check/order.h"

/* Points the view at a copy of its memory on the host, which the caller frees. NULL after a
 * failure. */
char *fh_fetch(const struct fh_checked_stream *stream, struct fh_view *view);

/* Waits for the stream's work, unless something holds the stream. False if it did not. */
bool fh_catch_up(struct fh_checked_stream *stream);
