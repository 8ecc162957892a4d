/* The rules that operators share. Each fails with 161002. */
#pragma once

#include "ops/operator.h"

#define FH_REFUSE(...) FH_FAIL(ACLNN_ERR_PARAM_INVALID, __VA_ARGS__)

/* `allowed` is the list for Atlas A2. `condition` ends the message, and may be empty. */
int fh_check_dtype(const struct fh_call *call, const char *name, aclDataType dtype,
                   fh_dtype_set allowed, const char *condition);

/* The tensor's dtype is in the operator's list. */
int fh_check_listed(const struct fh_call *call, const struct fh_operand *tensor);
/* The first input's dtype is, and the output has the same. */
int fh_check_kept_dtype(const struct fh_call *call);
int fh_check_index_dtype(const struct fh_call *call, const struct fh_operand *index);
int fh_check_same_dtype(const struct fh_operand *operand, const struct fh_operand *model);

/* The operand has the dtype that a parameter names. */
int fh_check_named_dtype(const struct fh_operand *operand, const struct fh_given *dtype);

int fh_check_same_shape(const struct fh_operand *operand, const struct fh_operand *model);
int fh_check_shape(const struct fh_operand *operand, int rank, const int64_t *dims);
/* Measures a view that a planner made up, whose size may not fit. */
int fh_check_size(struct fh_view *view);
int fh_check_rank(const struct fh_operand *operand, int least, int most);

/* Widens a shape to what it and the operand broadcast to. */
int fh_broadcast_with(const struct fh_operand *operand, int *rank, int64_t *dims);
int fh_check_broadcasts_to(const struct fh_operand *operand, const char *target, int rank,
                           const int64_t *dims);

/* The tensors among `count` arguments broadcast, and the output has that shape. */
int fh_check_broadcast(const struct fh_call *call, const struct fh_given *given, int count);

/* Turns a number in [-rank, rank) into an axis. Rank 0 counts as 1. */
int fh_find_axis(const char *name, int64_t number, int rank, int *axis);
/* The same for each item of an array, as bits. None may repeat. */
int fh_find_axes(const struct fh_given *array, int rank, unsigned *axes);

int fh_check_choice(const struct fh_given *given, int64_t least, int64_t most,
                    const char *meanings);

int fh_check_distinct_elements(const struct fh_operand *output);
