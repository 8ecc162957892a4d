/* The steps that planners build on. Each returns its plan, whose views may then be changed. */
#pragma once

#include "ops/convert.h"
#include "ops/operator.h"

struct fh_plan *fh_add_fill(struct fh_call *call, const struct fh_operand *out,
                            struct fh_scalar value);

/* `from` broadcasts, and is converted to `dtype` on its way. */
struct fh_plan *fh_add_copy(struct fh_call *call, const struct fh_operand *out,
                            const struct fh_operand *from, aclDataType dtype);

struct fh_plan *fh_add_formula(struct fh_call *call, const struct fh_operand *out,
                               enum fh_formula formula, aclDataType dtype);

/* Each adds the formula's next input. */
void fh_add_input(struct fh_plan *step, const struct fh_operand *tensor, unsigned access);
/* Beside a 16-bit float, a constant keeps a float's precision unless it `is_rounded`. */
void fh_add_constant(struct fh_plan *step, struct fh_scalar value, bool is_rounded);
void fh_add_given(struct fh_plan *step, const struct fh_given *given, bool is_rounded);
/* In the output's shape, with strides of 0 for the planner to set. */
struct fh_view *fh_add_counter(struct fh_plan *step, aclDataType dtype);
