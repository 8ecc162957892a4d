/* One instruction on one contiguous row: convert the inputs, run the formula's kernel, and convert
 * the result. */
#pragma once

#include <stdalign.h>

#include "cpu/strided/conversion.h"

struct fh_pipeline {
    enum fh_formula formula;
    fh_formula_kernel kernel; /* NULL for the identity */
    int input_count;
    struct fh_conversion inputs[FH_MAX_INPUTS], output;
    bool is_uniform[FH_MAX_INPUTS];
    bool is_in_place, streams, prefetches, converts;
    int64_t block; /* in elements */
};

/* A uniform input, as the kernel takes it. */
struct fh_uniform {
    alignas(FH_CACHE_LINE) char group[FH_GROUP * FH_MAX_WIDTH];
};

/* The caller has set `is_uniform`, `is_in_place`, `streams` and `prefetches`. */
void fh_prepare_pipeline(struct fh_pipeline *pipeline, const struct fh_instruction *instruction);

void fh_broadcast_uniform(const struct fh_pipeline *pipeline, int input, const void *element,
                          struct fh_uniform *uniform);

/* `from` has the groups of the uniform inputs, and the rows of the others. */
void fh_run_pipeline(const struct fh_pipeline *pipeline, char *to, const char *const *from,
                     int64_t count);
