/* The rules that operators share. Each fails with 161002. */
#pragma once

#include "ops/core/call.h"

/* An array argument. The kind of its parameter says which member is valid. */
struct fh_items {
    const char *name;
    int64_t size;
    union {
        const int64_t *integers;
        const float *floats;
        const bool *bools;
    };
};

static inline struct fh_text fh_shape_text(fh_value value)
{
    return fh_list_text(value->view.dims, value->view.rank);
}

int fh_check_dtype_given(const struct fh_call *call, const char *name, aclDataType dtype,
                         fh_dtype_set allowed);
/* This check and the next two accept an optional value that is absent. */
int fh_check_dtype(const struct fh_call *call, fh_value value, fh_dtype_set allowed);
int fh_check_shape(fh_value value, int rank, const int64_t *dims);
int fh_check_same_shape(fh_value value, fh_value model);

/* The tensor's dtype is in the operator's list. */
int fh_check_listed(const struct fh_call *call, fh_value tensor);
/* The input's dtype is in the operator's list, and the output has the same. */
int fh_check_kept_dtype(const struct fh_call *call, fh_value input, fh_value out);
int fh_check_index_dtype(const struct fh_call *call, fh_value index);
int fh_check_same_dtype(fh_value value, fh_value model);
/* The value has the dtype that the parameter `dtype` gives. */
int fh_check_named_dtype(fh_value value, aclDataType dtype);

/* Measures a view that an operator made up, whose size may not fit. */
int fh_check_size(struct fh_view *view);
int fh_check_rank(fh_value value, int least, int most);
int fh_check_same_size(struct fh_list list, struct fh_list model);

/* Widens a shape to what it and the value broadcast to. */
int fh_broadcast_with(fh_value value, int *rank, int64_t *dims);
int fh_check_broadcasts_to(fh_value value, const char *target, int rank, const int64_t *dims);
/* The inputs broadcast, and the output has that shape. */
int fh_check_broadcast(struct fh_list inputs, fh_value out);
/* A and B of a matmul have the same K. Either may be a vector. */
int fh_check_inner_sizes(fh_value a, fh_value b);
/* The shape of A B, for values of rank 2 or more. Sets only the rank and the sizes. */
int fh_find_matmul_shape(fh_value a, fh_value b, struct fh_view *shape);

/* Wraps a `dim` argument in [-rank, rank) to an axis. Rank 0 counts as 1. */
int fh_find_axis(const char *name, int64_t number, int rank, int *axis);
/* The same for each item of an array, as bits. None may repeat. */
int fh_find_axes(struct fh_items array, int rank, unsigned *axes);

struct fh_masked_output {
    const char *name;
    fh_value *value;
};
#define FH_MASKED(parameter) ((struct fh_masked_output){#parameter, &(parameter)})

/* For the optional outputs of a gradient. Those that the mask asks for must exist, and the others
 * become NULL. */
int fh_apply_output_mask(struct fh_items mask, int count, const struct fh_masked_output *outputs);

/*
 * Refuses optional tensors that ask for a feature that Foothill lacks. An empty one counts as
 * absent.
 */
int fh_check_absent(struct fh_list tensors, const char *feature);

int fh_check_choice(const char *name, int64_t number, int64_t least, int64_t most,
                    const char *meanings);
/* The same, where a card has more choices than Foothill. */
int fh_check_supported(const char *name, int64_t number, int64_t least, int64_t most,
                       const char *meanings);
/* The position of a string among `words`, which end with NULL. */
int fh_find_word(const char *name, const char *given, const char *const *words, int *position);
