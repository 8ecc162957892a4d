/* Naming the operators that make a NaN or an infinity from finite inputs, if that is asked for. */
#pragma once

#include "check/streams.h"
#include "plan/plan.h"

extern bool fh_seeks_non_finite;

/*
 * Called before and after a launch. Each waits for the stream. The first is false if it may not
 * wait.
 */
bool fh_has_finite_inputs(struct fh_checked_stream *stream, const struct fh_plan *plan);
void fh_check_outputs_finite(struct fh_checked_stream *stream, const struct fh_plan *plan);
