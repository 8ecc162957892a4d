/* Capturing a graph. A capture starts on one stream, and others join it by waiting for its events.
 * Their tasks are then recorded and not run. */
#pragma once

#include "acl/acl_mdl.h"
#include "runtime/stream.h"
#include "runtime/task.h"

/* The error code of every call that a capture forbids. */
enum { FH_CAPTURE_ERROR = ACL_ERROR_RT_PARAM_INVALID };

int fh_begin_capture(struct fh_stream *stream, aclmdlRICaptureMode mode);
int fh_end_capture(struct fh_stream *stream, aclmdlRI *graph);
/* Abandons the captures of a context, or of all contexts for NULL. */
void fh_abandon_captures(const struct fh_context *context);

int fh_begin_task_group(struct fh_stream *stream);
int fh_end_task_group(struct fh_stream *stream, aclrtTaskGrp *handle);
int fh_begin_update(struct fh_stream *stream, struct fh_task_group *group);
int fh_end_update(struct fh_stream *stream);

/* The graph that the stream is being captured into, or NULL. */
aclmdlRI fh_captured_graph(struct fh_stream *stream);

/* For a stream that is being captured, and for a wait for a point that was. */
int fh_capture_task(struct fh_stream *stream, const struct fh_task *task);

/*
 * Frees memory that the runtime allocated for the stream's latest launch, once that has run or the
 * graph that captured it has gone.
 */
void fh_free_after_launch(struct fh_stream *stream, void *address, enum fh_memory_kind kind);

/* Fails if the stream is being captured. The message says that `what` is not allowed then. */
int fh_check_not_captured(const struct fh_stream *stream, const char *what);

/* For a copy or a memset that acts at once, which the modes of captures may forbid. */
int fh_check_capture_modes(void);
aclmdlRICaptureMode fh_exchange_thread_mode(aclmdlRICaptureMode mode);
