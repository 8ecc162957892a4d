/* A thread pool that is kept together over a run of steps.
 *
 * libgomp's idle threads sleep at once when a process has more of them than cores, as it has when
 * the host program has a thread pool too, and waking them takes longer than a step of a small
 * model. So a run of steps is one parallel region, whose members wait here for their shares. */
#pragma once

#include <stdbool.h>

typedef void (*fh_share_work)(void *job, int share);

/* Calls `lead` on this thread, while the others of a thread pool of `threads` stand by. The caller
 * sees to it that there is one persistent region at a time. */
void fh_open_persistent_region(int threads, void (*lead)(void *data), void *data);

bool fh_is_in_persistent_region(void);

/* For the leader, which runs share 0 and then any that its member has not begun. */
void fh_share_in_persistent_region(int shares, fh_share_work work, void *job);
