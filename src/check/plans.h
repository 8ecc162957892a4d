/* What the runtime tells the checker of work. Submitting and transferring also do it, in place of
 * the back end's slots. */
#pragma once

#include "check/streams.h"
#include "plan/work.h"

int fh_check_submit(struct fh_checked_stream *stream, const struct fh_plan *plans, int count,
                    uint64_t launch);
/* This one only checks, and holds the stream until fh_check_let_go. */
void fh_check_exchange(struct fh_checked_stream *stream, const struct fh_buffer *buffers, int count,
                       uint64_t launch);
int fh_check_transfer(const struct fh_backend *backend, int ordinal, const struct fh_plan *plan);
void fh_check_fault(struct fh_checked_stream *stream, const struct fh_fault *fault);
