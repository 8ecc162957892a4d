/* What the runtime tells the checker of streams, and of the waits that order their work. */
#pragma once

#include "backend/backend.h"

struct fh_checked_stream;
/* All the work that comes before a point in a stream. Its owner calls free. */
struct fh_mark;

struct fh_checked_stream *fh_check_new_stream(const struct fh_backend *backend,
                                              struct fh_queue *queue, int device, int ordinal);
/* Takes no lock, so any thread may call it. */
void fh_check_stream_ended(struct fh_checked_stream *stream);

struct fh_mark *fh_check_mark(struct fh_checked_stream *stream);
/* The host has seen that the mark was reached. */
void fh_check_reached(const struct fh_mark *mark);
/* The stream's later work waits for the mark. */
void fh_check_follow(struct fh_checked_stream *stream, const struct fh_mark *mark);
/* The host has waited for a device, and so for its streams that have ended. */
void fh_check_device_reached(int device);

/*
 * Without its pool, the torch-npu wheel waits for the device before each free. A usual run has no
 * such waits, so they must not hide races. There a wait for the device, which lies between the
 * first two calls below, is provisional: it orders the streams unless its thread frees memory next.
 */
void fh_check_device_wait_begins(void);
void fh_check_device_wait_ends(void);
/* These two need the checker's lock. */
void fh_settle_provisional_wait(void);
void fh_drop_own_provisional_wait(void);

/* A callback blocks the stream, so the checker must not wait for it. The second takes no lock. */
void fh_check_hold(struct fh_checked_stream *stream);
void fh_check_let_go(struct fh_checked_stream *stream);
/* Around a callback. With `held`, its blocking copies come before all that waits for the stream. */
void fh_check_callback_begins(const struct fh_checked_stream *held, const struct fh_mark *mark);
void fh_check_callback_ends(void);
