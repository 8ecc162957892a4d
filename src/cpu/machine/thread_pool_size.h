#pragma once

/* How many threads this one can lead, with itself. OpenMP ends the process if it cannot start one,
 * so each thread first tries for itself, and again now and then if there were too few. */
int fh_thread_pool_size(void);
