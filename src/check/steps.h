/* What the runtime tells the checker of work. Submitting and transferring also do it, in place of
 * the back end's slots. */
#pragma once

#include "check/findings.h"
#include "check/streams.h"
#include "plan/plan.h"

int fh_check_submit(struct fh_checked_stream *stream, const struct fh_step *steps, int count,
                    uint64_t launch);
/* This one only checks, and holds the stream until fh_check_let_go. */
void fh_check_host_task(struct fh_checked_stream *stream, const struct fh_buffer *buffers,
                        int count, uint64_t launch);
/* A card may need a workspace where Foothill needs none. So under the checker such an operator asks
 * for a token one, and counts as writing it. */
enum { FH_TOKEN_WORKSPACE = 32 };
void fh_check_token_workspace(struct fh_checked_stream *stream, void *workspace);

int fh_check_transfer(const struct fh_backend *backend, int ordinal, const struct fh_step *step);
void fh_check_fault(struct fh_checked_stream *stream, const struct fh_fault *fault,
                    enum fh_finding finding);

/*
 * A wait for a value may be queued before the write that ends it, so the order of the streams is
 * unknown until then. Meanwhile steps are not searched for races or unwritten memory. A write
 * counts as coming before the later work of every stream. Ending a wait takes no lock.
 */
void fh_check_value_write(struct fh_checked_stream *stream, void *address);
void fh_check_value_wait(struct fh_checked_stream *stream, uint64_t launch);
void fh_check_value_wait_ends(struct fh_checked_stream *stream);
/* For steps that run at an unknown time. It only notes what they write. */
void fh_check_unordered(struct fh_checked_stream *stream, const struct fh_step *steps, int count);
