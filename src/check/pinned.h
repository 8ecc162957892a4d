/*
 * Watching the pinned side of an asynchronous copy until a wait covers it. A source must not
 * change. A target is filled with poison, a NaN, so that an early read gives a visibly wrong value.
 */
#pragma once

#include "check/queued_access.h"

/* For a copy that is done. A target's poison is laid separately. */
void fh_begin_watch(struct fh_queued_access *access);
void fh_end_watch(struct fh_queued_access *access);

/* Around queued work on an access's pinned memory, which must see its true contents. Work that is
 * not waited for runs at an unknown time, and so ends the watches that it may disturb. */
void fh_lift_poison(const struct fh_queued_access *access, bool is_waited_for);
void fh_accept_changes(const struct fh_queued_access *access);
void fh_lay_poison(const struct fh_queued_access *access);

/* At exit, for the copies that nothing waited for. */
void fh_verify_watches(void);
