/* The reads and writes of queued work, until a wait covers them. */
#pragma once

#include "check/queued_access.h"

/* Reports the kept accesses that this one races with. */
void fh_find_races(const struct fh_queued_access *access);

void fh_report_unwritten(const struct fh_queued_access *access, int64_t address);

/* Takes over the region's runs. */
void fh_keep_access(const struct fh_queued_access *given, bool is_watched);

void fh_cover_accesses(struct fh_checked_stream *stream, uint64_t tick);

/* The work is done, but its accesses are kept for races with other streams. */
void fh_finish_accesses(struct fh_checked_stream *stream, uint64_t tick);

/* For a block that is being freed. Returns whether work still used it. */
bool fh_end_accesses_to(const struct fh_block *block);
