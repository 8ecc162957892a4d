/* The planners that operators.txt names. */
#pragma once

#include "ops/checks.h"

int fh_plan_fill(struct fh_call *call);
int fh_plan_frac(struct fh_call *call);
int fh_plan_put(struct fh_call *call);
