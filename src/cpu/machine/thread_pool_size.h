#pragma once

/*
 * How large a parallel region this thread can start. OpenMP ends the process if it cannot create a
 * thread, so each caller first tries to create them itself, and again now and then if it got too
 * few.
 */
int fh_thread_pool_size(void);
