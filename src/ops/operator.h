/* What every operator's first phase is built from. Each check is one documented rule. */
#pragma once

#include "base/chip.h"
#include "base/error.h"
#include "meta/descriptors.h"
#include "meta/executor.h"

struct fh_operator {
    const char *name; /* of the second phase; its address identifies the operator */
    bool is_in_place;
    fh_dtype_set dtypes;       /* on Atlas A2 and A3; the older chips lack bfloat16 */
    unsigned missing_families; /* which do not have the operator at all */
};

/* A first phase under way. */
struct fh_call {
    const struct fh_operator *op;
    const struct fh_chip *chip;
    struct fh_plan plan;
    const aclTensor *handles[FH_MAX_OPERANDS];
    aclFormat formats[FH_MAX_OPERANDS];
    uint64_t *workspace_bytes;
    aclOpExecutor **executor;
};

int fh_begin_call(struct fh_call *call, const char *name, const struct fh_operator *op,
                  enum fh_kernel kernel, uint64_t *workspace_bytes, aclOpExecutor **executor);

/* Adds the next operand, the output first. Checks only that the tensor exists, so that a null
 * argument is reported before any other fault. */
int fh_add_tensor(struct fh_call *call, const char *name, unsigned access, const aclTensor *handle);

/* The chip has the operator, and every operand has a plain format and a rank within the limit. */
int fh_check_operands(const struct fh_call *call);

/* `allowed` is the list for Atlas A2. `condition` ends the message, and may be empty. */
int fh_check_dtype(const struct fh_call *call, const char *name, aclDataType dtype,
                   fh_dtype_set allowed, const char *condition);

int fh_check_same_dtype(const struct fh_operand *operand, const struct fh_operand *model);
int fh_check_distinct_elements(const struct fh_operand *output);

/* All the rules of an elementwise operator whose output is like its one input. */
int fh_check_unary(const struct fh_call *call);

int fh_end_call(struct fh_call *call);
