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

/*
 * An operand that is staged: copied into the workspace before a step overwrites it, and read from
 * there.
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
    /* The output that has a data-dependent size, or -1, and where in the constants a step puts
     * that size. Unless it is the first size, the output ends up dense. */
    int counted_argument;
    int64_t count_offset;
    int counted_axis;
    int counted_alike; /* a later output with that first size too, or 0 */

    /* For the checker. */
    const struct fh_python_stack *origin;
    bool has_non_finite_scalar;
    /* The families of chips that compute this product in FLOAT16, and a bit for each argument that
     * they narrow to it. */
    unsigned narrowing, narrowed_factors;
};

/* A range of memory that a host task reads or writes. */
struct fh_buffer {
    const char *name;
    unsigned access;
    char *data;
    int64_t bytes;
};
