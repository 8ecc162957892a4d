/* What the runtime tells the checker of work. The first two also do it, in place of the back end's
 * slots. */
#pragma once

#include "check/streams.h"

int fh_check_submit(struct fh_checked_stream *stream, const struct fh_plan *plans, int count,
                    uint64_t launch);
int fh_check_transfer(const struct fh_backend *backend, int ordinal, const struct fh_plan *plan);
void fh_check_fault(struct fh_checked_stream *stream, const struct fh_fault *fault);
