/* Inputs that an output overlaps are copied aside first, so that kernels never meet overlap. */
#pragma once

#include "plan/work.h"

/* Each part of a workspace starts at a multiple of this from its start. */
enum { FH_WORKSPACE_ALIGNMENT = 256 };

/* The bytes that a copy of a step's operand takes, or 0 if it needs none. */
int64_t fh_staging_bytes(const struct fh_work *work, const struct fh_plan *step, int operand);

/* Plans the copy of an operand to `buffer`, and makes `plan` read it from there. */
void fh_stage_operand(struct fh_plan *plan, int operand, char *buffer, struct fh_plan *copy);
