/* An operator, as a row of operators.txt describes it, and a call of its first phase. */
#pragma once

#include "base/chip.h"
#include "base/error.h"
#include "meta/descriptors.h"
#include "meta/executor.h"

enum { FH_MAX_PARAMETERS = 8 };

struct fh_parameter {
    const char *name;
    enum {
        FH_INPUT,
        FH_INPUT_OF_ANY_RANK,
        FH_OUTPUT,
        FH_LIST,
        FH_SCALAR,
        FH_ARRAY,
        FH_NUMBER
    } kind;
    bool is_optional;
};

struct fh_call;

struct fh_operator {
    const char *name; /* of the second phase */
    const char *header;
    struct fh_parameter parameters[FH_MAX_PARAMETERS];
    int parameter_count;
    fh_dtype_set dtypes, result_dtypes; /* on Atlas A2; the second may be 0, for no list */

    /* Checks what is particular to the operator, and adds its steps. */
    int (*plan)(struct fh_call *call);
    int variant;
    bool is_in_place;
    bool is_unconfirmed;
    unsigned missing_families; /* which do not have the operator at all */
};

/* Ends with NULL. */
FH_SHARED extern const struct fh_operator *const fh_operators[];

union fh_raw_argument {
    const void *handle;
    int64_t integer;
    double real;
};

/* What was given for a parameter. Both pointers are NULL for an absent one. */
struct fh_given {
    const char *name;
    const struct fh_operand *tensor;
    const struct fh_scalar *scalar;
    int64_t size; /* of an array or a list */
    union {
        const int64_t *items;
        const struct fh_argument *members;
        union fh_raw_argument number;
    };
};

/* When a planner gets it, every required argument exists, and each tensor has a plain format and
 * a rank within the limit. A twin's parameters have the positions of its sibling's. */
struct fh_call {
    const struct fh_operator *op;
    const struct fh_chip *chip;
    struct fh_work *work;
    struct fh_given given[FH_MAX_PARAMETERS];
    const struct fh_operand *out; /* the first output */
    bool may_overlap_itself;      /* the planner's answer, of that output */
};

int fh_first_phase(const char *name, const struct fh_operator *op,
                   const union fh_raw_argument *arguments, uint64_t *workspace_bytes,
                   aclOpExecutor **executor);

/* More than one step needs fh_reserve_steps first. */
static inline struct fh_plan *fh_add_step(struct fh_call *call, enum fh_step_kind kind)
{
    struct fh_plan *step = &call->work->steps[call->work->step_count++];
    fh_plan_begin(step, call->op->name, kind);
    return step;
}

/* Adds an operand, the output first. The planner may then narrow or reorder its view. */
static inline struct fh_view *fh_add_operand(struct fh_plan *step, const struct fh_operand *tensor,
                                             unsigned access)
{
    struct fh_operand *operand = &step->operands[step->operand_count++];
    *operand = *tensor;
    operand->access = access;
    return &operand->view;
}
