/* A scatter that adds FLOAT16 or BF16 in FLOAT, and rounds each sum once. */
#pragma once

#include "backend/sort_keys.h"
#include "cpu/elementwise/pipeline.h"

/* The workspace has a table with a sum for each element of the target's span, or else the updates
 * as items to sort, so that each sum can be finished before the next begins. */
struct fh_float_sums {
    char *target;
    const char *values;
    aclDataType dtype, values_dtype;
    int64_t span; /* of the target, in elements */
    struct fh_listed_rows rows;

    uint32_t *table;            /* the bits of floats, or NULL */
    struct fh_sort_item *items; /* an element of the target, and a byte offset in the values */
    int64_t item_count;

    bool has_long_rows;
    struct fh_conversion widening, narrowing;
    struct fh_pipeline adding;
};

/* Whether an update is a whole row. One that an index repeats along is added element by element. */
bool fh_float_sums_take_rows(const struct fh_step *step);

int64_t fh_float_sums_bytes(const struct fh_step *step);

/* `rows` has the length and the steps of every update. */
void fh_begin_float_sums(struct fh_float_sums *sums, const struct fh_step *step,
                         const struct fh_listed_rows *rows, int threads);

/* Takes updates in their order. With a table, threads may bring those of different elements. */
void fh_add_to_float_sums(struct fh_float_sums *sums, const char *values,
                          const struct fh_listed_rows *rows);

/* Writes the elements that had an update, and no others. */
void fh_finish_float_sums(struct fh_float_sums *sums, int threads);
