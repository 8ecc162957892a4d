/* Inputs that the output overlaps are copied aside first, so that kernels never meet overlap. */
#pragma once

#include "plan/plan.h"

/* Each part of a workspace starts at a multiple of this from its start. */
enum { FH_WORKSPACE_ALIGNMENT = 256 };

/* The bytes that a copy of this operand takes, or 0 if it needs none. */
FH_SHARED int64_t fh_staging_bytes(const struct fh_plan *plan, int operand);

/* Plans the copy of an operand to `buffer`, and makes `plan` read it from there. */
FH_SHARED void fh_stage_operand(struct fh_plan *plan, int operand, char *buffer,
                                struct fh_plan *copy);
