/* A parallel loop with work stealing. Each thread starts on a range of its own, which keeps its
 * data in its cache, and then takes what slower threads have left of theirs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct fh_cursor;

/* Claims an iteration. False when none is left. */
bool fh_next_iteration(struct fh_cursor *cursor, int64_t *iteration);

/* Calls `work` on up to `threads` threads. It must claim iterations until none is left. */
void fh_steal_work(int64_t count, int threads, void (*work)(void *job, struct fh_cursor *cursor),
                   void *job);
