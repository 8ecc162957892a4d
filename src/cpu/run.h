/* Any step, by way of its kind's fh_cpu_step. */
#pragma once

#include "plan/step.h"

int64_t fh_cpu_cost(const struct fh_step *step);
int fh_cpu_prepare(const struct fh_step *step, int64_t *scratch_bytes);
int fh_cpu_open_library(enum fh_step_kind kind);

/* False after a fault, whose `call` and `launch` are left to the caller. */
bool fh_cpu_run(const struct fh_step *step, struct fh_fault *fault);
bool fh_cpu_takes_whole(const struct fh_step *step);
