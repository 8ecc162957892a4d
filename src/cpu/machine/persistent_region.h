/*
 * A persistent parallel region: one OpenMP region for a whole run of steps, in which the workers
 * spin for their chunks. libgomp's idle threads sleep at once when a process has more of them than
 * cores, as it has when the host program has a thread pool too, and waking them takes longer than a
 * step of a small model.
 */
#pragma once

#include <stdbool.h>

typedef void (*fh_share_work)(void *job, int share);

/*
 * Calls `lead` on this thread, while the other threads of the region stand by. The caller ensures
 * that there is one persistent region at a time.
 */
void fh_open_persistent_region(int threads, void (*lead)(void *data), void *data);

bool fh_is_in_persistent_region(void);

/*
 * A parallel loop. The calling thread runs share 0, and steals shares that no worker has started.
 */
void fh_share_in_persistent_region(int shares, fh_share_work work, void *job);
