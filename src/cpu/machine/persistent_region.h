/*
 * A persistent parallel region: one OpenMP region for a whole run of steps, in which the workers
 * spin for their chunks. libgomp's idle threads sleep at once when a process has more of them than
 * cores, as it has when the host program has a thread pool too, and waking them takes longer than a
 * step of a small model.
 *
 * Threads never outnumber the cores for long. While the host program goes on launching, the region
 * leaves it a core. When the host waits, it does that core's share of the work itself.
 */
#pragma once

#include <stdbool.h>

typedef void (*fh_share_work)(void *job, int share);
typedef bool (*fh_condition)(const void *data);

/* False if the condition is not met within the machine's spin time, or the core is wanted. */
bool fh_spin_until(fh_condition is_met, const void *data);

/*
 * Calls `lead` on this thread, while the other threads of the region stand by. The caller ensures
 * that there is one persistent region at a time. False if this thread lost its core as it last
 * spun.
 */
bool fh_open_persistent_region(int threads, void (*lead)(void *data), void *data);

bool fh_is_in_persistent_region(void);

/* While a core is reserved, the region's last thread sleeps. */
void fh_reserve_core_for_host(bool is_reserved);
bool fh_lacks_last_thread(void);

/* For a thread that waits for the region's work. It takes the place of the last thread, unless that
 * one is busy, until the wait is over or no work comes within the spin time. */
void fh_join_persistent_region(fh_condition is_over, const void *data);

/*
 * A parallel loop. The calling thread runs share 0, and steals shares that no worker has started.
 */
void fh_share_in_persistent_region(int shares, fh_share_work work, void *job);
