#pragma once

#include "plan/step.h"

/* As fh_cpu_step's `run_or_fault`. The step itself allows negative indices. */
bool fh_cpu_put(const struct fh_step *step, bool allows_negative, struct fh_fault *fault);
