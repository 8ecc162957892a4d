/* The events of `foothill trace`, which writes the start and the end of the file. */
#pragma once

#include "runtime/stream.h"

#define FH_TRACE_VARIABLE "FOOTHILL_PRIVATE_TRACE"

int fh_start_trace(bool *is_tracing);

/* A slice is the work that the call under way queues between these. NULL if memory is short. */
struct fh_slice *fh_begin_slice(struct fh_stream *stream);
void fh_describe_tensor(struct fh_slice *slice, const struct fh_operand *tensor);
void fh_describe_bytes(struct fh_slice *slice, int64_t bytes);
void fh_end_slice(struct fh_slice *slice, struct fh_stream *stream);

/* Writes the slices that are done. */
void fh_flush_track(struct fh_stream *stream);
void fh_end_track(struct fh_stream *stream);
