/* Running a plan on the calling thread and, if it is large, on the team. */
#pragma once

#include "plan/plan.h"

/* In the units of fh_threads_for. */
int64_t fh_cpu_cost(const struct fh_plan *plan);

/* For a formula. */
bool fh_cpu_uses_library(const struct fh_plan *plan);

/* False after a fault, whose `launch` is left to the caller. */
bool fh_cpu_run(const struct fh_plan *plan, struct fh_fault *fault);

/* What fh_cpu_run chooses from. */
void fh_cpu_fill(const struct fh_plan *plan);
void fh_cpu_map(const struct fh_plan *plan);
void fh_cpu_formula(const struct fh_plan *plan);
bool fh_cpu_put(const struct fh_plan *plan, struct fh_fault *fault);
