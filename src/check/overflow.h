/* Finding the values of a FLOAT product that a chip which computes it in FLOAT16 cannot hold. */
#pragma once

#include "check/streams.h"
#include "plan/plan.h"

/* Called after the launch. It waits for the stream. */
void fh_check_overflow(struct fh_checked_stream *stream, const struct fh_plan *plan);
