/* How collectives run. Every rank deals with every other directly, so that terms meet in rank order
 * and each rank sees for itself whether the others agree. */
#pragma once

#include "hccl/collective.h"

/* The `run` of its exchange. */
const char *fh_run_collective(struct fh_exchange *exchange, uint64_t turn, const char *obstacle);
