/* Random numbers. Each depends on the seed, the offset and its position alone. */
#pragma once

#include "ops/core/declare.h"

/* INT64 values of rank 0. They are scalars, or in memory so that a graph's replays differ. */
struct fh_generator {
    fh_value seed, offset;
};

struct fh_generator fh_generator_of(struct fh_call *call, uint64_t seed, uint64_t offset);
/* From the two tensors of an operator's Tensor form, and what it adds to the second. */
int fh_find_generator(struct fh_call *call, fh_value seed, fh_value offset, uint64_t more,
                      struct fh_generator *generator);

/* An iota of INT64 for row-major order. */
struct fh_value_data *fh_positions_in(struct fh_call *call, const struct fh_view *shape);

/* In [first, first + span) at each position, with 0 for a span of 2^64. */
fh_value fh_random_integers(struct fh_call *call, struct fh_generator generator, fh_value positions,
                            int64_t first, uint64_t span);

/* In [0, 1) at each position, as FLOAT or DOUBLE. */
fh_value fh_random_fractions(struct fh_call *call, struct fh_generator generator,
                             fh_value positions, aclDataType dtype);
