/* A set of bytes: those of a view, or the runs of it that an index selects. */
#pragma once

#include "base/integers.h"
#include "plan/step.h"

struct fh_region {
    struct fh_range span; /* of addresses, as the runs are */
    struct fh_view view;
    struct fh_range *runs; /* sorted and apart; NULL for the whole view */
    int64_t run_count;
};

struct fh_region fh_region_of(const struct fh_view *view);

/* Narrows the region of a step's indexed operand, given the step with its indices in host memory.
 * The caller frees the runs. False if an index is bad or memory is short. */
bool fh_select_region(struct fh_region *region, const struct fh_step *step);

/* Stops at the first run for which `visit` returns true, and returns whether there was one. */
bool fh_any_run(const struct fh_region *region, bool (*visit)(void *data, struct fh_range run),
                void *data);

/* The run of a narrowed region that holds an address, or NULL. */
const struct fh_range *fh_run_at(const struct fh_region *region, int64_t address);

bool fh_regions_overlap(const struct fh_region *a, const struct fh_region *b);

/* May miss a containment, but never invents one. */
bool fh_region_contains(const struct fh_region *outer, const struct fh_region *inner);
