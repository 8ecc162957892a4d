/* Elementwise fusion. Builders add one step for each formula, with a temporary for each result.
 * This pass then merges neighbouring steps of one shape into one program, in which a temporary that
 * no later step uses is only a register. It changes no bit of any result. */
#pragma once

#include "ops/core/call.h"

void fh_fuse_steps(struct fh_call *call);
