/* All that one launch of an operator does: its tensors as given, and the plans that use them. */
#pragma once

#include "plan/plan.h"

struct fh_argument {
    /* Its access says whether it is an input, an output or both. An absent one is empty. */
    struct fh_operand operand;
    const void *handle; /* only compared, since the descriptor may be gone; NULL if absent */
    aclFormat format;
    int list_position; /* of its list among the tensor parameters, or -1 */
};

struct fh_work {
    const char *call; /* its address identifies the operator */
    int argument_count, step_count;
    struct fh_argument *arguments;
    struct fh_plan *steps;

    int64_t temporary_bytes; /* at the start of the workspace, for one step to pass to another */
    void *constants;         /* host data that the steps read */
    int64_t constant_bytes;
    /* An output whose first size the data decides, or NULL. A step leaves it in the constants. */
    const struct fh_argument *counted;
};
