/* Where values lie, and how they become the operands of steps. For builders, and for operators that
 * take another view of a tensor. */
#pragma once

#include "ops/core/call.h"

/*
 * A lazy value: the result of a builder whose steps have not been added yet. They are added where
 * it is first needed, and write straight into the output if that is a store, or else into a
 * temporary. Its inputs are in memory already.
 */
struct fh_lazy {
    void (*add_steps)(struct fh_call *call, const struct fh_lazy *lazy, fh_value out);
    bool broadcasts, converts; /* whether `out` may have a wider shape, and another dtype */
    fh_value materialised;
};

/*
 * Makes a lazy value with the shape of `shape`. `lazy` is the first member of a builder's own
 * struct of `bytes`, which is copied.
 */
fh_value fh_defer(struct fh_call *call, const struct fh_lazy *lazy, size_t bytes, aclDataType dtype,
                  const struct fh_view *shape);

/* A dense, uninitialised temporary in the workspace. */
fh_value fh_temporary(struct fh_call *call, aclDataType dtype, int rank, const int64_t *dims);

/* A vector whose elements are on the host now, and are kept with the plan. */
fh_value fh_host_vector(struct fh_call *call, const char *name, aclDataType dtype, int64_t count,
                        const void *elements);

/*
 * Adds the steps of a lazy value, and returns its temporary. Any other value is returned as it is.
 */
fh_value fh_materialise(struct fh_call *call, fh_value value);

/* A new value for the same memory, whose view the caller may change. */
struct fh_value_data *fh_derive(struct fh_call *call, fh_value value);

/* Other views of a value. */
fh_value fh_broadcast(struct fh_call *call, fh_value value, int rank, const int64_t *dims);
fh_value fh_slice(struct fh_call *call, fh_value value, int axis, int64_t start, int64_t length);
fh_value fh_as_one_element(struct fh_call *call, fh_value value); /* rank 0, if it has just one */
fh_value fh_with_an_axis(struct fh_call *call, fh_value value);   /* of size 1, for rank 0 */
fh_value fh_with_axis_at(struct fh_call *call, fh_value value, int axis);
fh_value fh_with_rank(struct fh_call *call, fh_value value,
                      int rank); /* by leading axes of size 1 */
fh_value fh_without_axis(struct fh_call *call, fh_value value, int axis); /* which has size 1 */

/* Adds a step: begin, add the operands (the output first), set its parameters, end. No builder may
 * run in between. After a failure the step is one that nothing reads. */
struct fh_step *fh_begin_step(struct fh_call *call, enum fh_step_kind kind);
/* Returns its position. */
int fh_add_operand(struct fh_step *step, fh_value value, unsigned access);
/* 0 for a value that is absent. */
static inline int fh_add_optional_operand(struct fh_step *step, fh_value value, unsigned access)
{
    return value ? fh_add_operand(step, value, access) : 0;
}
/* For a coarse step whose operands have fixed positions. A value that is absent keeps its position
 * with the access 0, and is NULL to the decomposition. */
void fh_add_operands(struct fh_step *step, struct fh_list values, unsigned access);
/* Drops the step if it has nothing to do. */
void fh_end_step(struct fh_call *call, struct fh_step *step);

/*
 * A decomposition adds simpler steps that do what a coarse one does. `operands` has a value for
 * each operand of `step`. Those two describe the whole problem. Outputs may be empty.
 */
typedef void (*fh_decomposition)(struct fh_call *call, const struct fh_step *step,
                                 const fh_value *operands);
/* Ends a step of a COARSE kind, whose operands are all in memory. It stays whole if the back end
 * takes it, and is otherwise replaced by its decomposition. */
void fh_end_coarse_step(struct fh_call *call, struct fh_step *step, fh_decomposition decompose);

/* What an output holds after the steps so far, as fh_store returns it. */
fh_value fh_as_written(struct fh_call *call, fh_value out);
