/* Splitting work over the cores, on OpenMP. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Work is costed in bytes that a core moves within its own cache in the same time. */
int fh_threads_for(int64_t cost);

/* Calls `work` on ranges that cover [0, count), on up to `threads` threads with this one among
 * them, each in the default floating-point state if this one is. */
void fh_parallel_for(int64_t count, int threads,
                     void (*work)(void *job, int64_t begin, int64_t end), void *job);

/* False on a thread where fh_parallel_for would have to work alone. */
bool fh_may_lead_team(void);
