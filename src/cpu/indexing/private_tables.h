/*
 * Privatisation, for a flat scatter with many more updates than elements, such as a histogram. Each
 * thread condenses a stretch of the updates into a table of its own: the sum for each element, or
 * the position of its last store. That changes nothing yet, so the same pass checks the indices.
 * Floating sums cannot go this way, since their order changes the result.
 */
#pragma once

#include "plan/step.h"

/* False, with nothing done, if the scatter is of another kind or has a bad index. */
bool fh_scatter_by_private_tables(const struct fh_step *step, int threads);
