/* All that one launch of an operator does: its tensors as given, and the steps that use them. */
#pragma once

#include "plan/step.h"

struct fh_argument {
    const char *name;
    unsigned access;      /* FH_READ for an input, FH_WRITE for an output, or both */
    struct fh_view *view; /* empty if it is absent */
    const void *handle;   /* only compared, since the descriptor may be gone; NULL if absent */
    int parameter;        /* which of the tensor parameters it is, or is a member of */
    bool is_member;
};

/* An operand that a step reads from a copy, made before an earlier step or that one writes over it.
 */
struct fh_staging {
    int before_step, step, operand;
    int64_t offset; /* in the workspace */
};

/* A workspace holds the temporaries, then the staged operands, then the back end's scratch. */
struct fh_plan {
    const char *call; /* its address identifies the operator */
    int argument_count, step_count, staging_count;
    struct fh_argument *arguments;
    struct fh_step *steps;
    struct fh_staging *stagings; /* by `before_step`, for the tensors where they are now */
    int64_t temporary_bytes, scratch_offset;

    void *constants; /* host data that the steps read */
    int64_t constant_bytes;
    /* An output of which the data decides one size, or -1, and where in the constants a step puts
     * it. Unless that is its first size, it ends up dense. */
    int counted_argument;
    int64_t count_offset;
    int counted_axis;
    int counted_alike; /* a later output that gets it as its first size, or 0 */

    /* For the checker. */
    const struct fh_python_stack *origin;
    bool has_non_finite_scalar;
};

/* Bytes that work with no step reads or writes. */
struct fh_buffer {
    const char *name;
    unsigned access;
    char *data;
    int64_t bytes;
};
