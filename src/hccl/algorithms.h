/*
 * How collectives run. Every rank sends to every other directly, with no ring or tree. So
 * reductions add in rank order, and each rank sees for itself whether the others agree.
 */
#pragma once

#include "hccl/collective.h"

/* The `run` of its host task. */
const char *fh_run_collective(struct fh_host_task *host_task, uint64_t turn, const char *obstacle);
