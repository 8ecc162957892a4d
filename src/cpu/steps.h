/* Running a plan on the calling thread and, if it is large, on the team. */
#pragma once

#include "plan/plan.h"

/* In the units of fh_threads_for. */
int64_t fh_cpu_cost(const struct fh_plan *plan);

/* Refuses a plan that needs a library which is missing. */
int fh_cpu_prepare(const struct fh_plan *plan, int64_t *scratch_bytes);

/* False after a fault, whose `call` and `launch` are left to the caller. */
bool fh_cpu_run(const struct fh_plan *plan, struct fh_fault *fault);

/* What fh_cpu_run chooses from. */
void fh_cpu_fill(const struct fh_plan *plan);
void fh_cpu_copy(const struct fh_plan *plan);
void fh_cpu_formula(const struct fh_plan *plan);
bool fh_cpu_put(const struct fh_plan *plan, bool allows_negative, struct fh_fault *fault);
bool fh_cpu_gather_or_scatter(const struct fh_plan *plan, struct fh_fault *fault);
void fh_cpu_list(const struct fh_plan *plan);
void fh_cpu_compact(const struct fh_plan *plan);
void fh_cpu_reduce(const struct fh_plan *plan);
void fh_cpu_scan(const struct fh_plan *plan);
void fh_cpu_normalise(const struct fh_plan *plan);
void fh_cpu_product(const struct fh_plan *plan);
