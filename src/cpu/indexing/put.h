#pragma once

#include "plan/plan.h"

/* As fh_cpu_step's `run_with_indices`. The step itself allows negative indices. */
bool fh_cpu_put(const struct fh_plan *plan, bool allows_negative, struct fh_fault *fault);
