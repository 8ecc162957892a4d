/* The rules that operators share. Each fails with 161002. */
#pragma once

#include "ops/operator.h"

#define FH_REFUSE(...) FH_FAIL(ACLNN_ERR_PARAM_INVALID, __VA_ARGS__)

/* `allowed` is the list for Atlas A2. `condition` ends the message, and may be empty. */
int fh_check_dtype(const struct fh_call *call, const char *name, aclDataType dtype,
                   fh_dtype_set allowed, const char *condition);

/* The tensor's dtype is in the operator's list. */
int fh_check_listed(const struct fh_call *call, const struct fh_operand *tensor);
int fh_check_index_dtype(const struct fh_call *call, const struct fh_operand *index);
int fh_check_same_dtype(const struct fh_operand *operand, const struct fh_operand *model);

int fh_check_same_shape(const struct fh_operand *operand, const struct fh_operand *model);
int fh_check_distinct_elements(const struct fh_operand *output);
