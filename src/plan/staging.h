/* What a step reads is copied aside if it would be overwritten first, so kernels never meet
 * overlap. */
#pragma once

#include "base/integers.h"
#include "plan/plan.h"

/* Each part of a workspace starts at a multiple of this from its start. */
enum { FH_WORKSPACE_ALIGNMENT = 256 };

/* The room that a part takes. No machine has the memory for the cap, which keeps sums in range. */
static inline int64_t fh_workspace_part(int64_t bytes)
{
    return fh_round_up(fh_min(bytes, INT64_C(1) << 46), FH_WORKSPACE_ALIGNMENT);
}

/* Sets the plan's stagings and its scratch_offset. False for lack of host memory. */
bool fh_find_stagings(struct fh_plan *plan);

/* Writes the steps of a launch, one for each step and each staging, with every address set. Their
 * payloads follow them, and all of it takes fh_placed_bytes. */
size_t fh_placed_bytes(const struct fh_plan *plan);
void fh_place_plan(const struct fh_plan *plan, char *workspace, char *constants,
                   struct fh_step *steps);
