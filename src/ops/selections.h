/* What the planners of put, the gathers and the scatters share. */
#pragma once

#include "ops/operator.h"

/* As the `reduce` parameter numbers them. */
enum fh_combination { FH_REPLACES, FH_ADDS, FH_MULTIPLIES };

enum fh_update fh_update_for(const struct fh_view *target, enum fh_combination combination);

/* A copy of a tensor, with rank 0 as one axis of size 1. */
struct fh_operand fh_with_an_axis(const struct fh_operand *tensor);

/* The two ways in which one index selects along `axis`. Each checks the index, and gives the
 * dense operand's shape in `dense`. Slices: the index's shape takes the place of the axis. */
int fh_select_slices(const struct fh_call *call, const struct fh_operand *indexed, int axis,
                     const struct fh_operand *index, struct fh_selection *selection,
                     struct fh_view *dense);
/* Elements: the index has the tensor's rank, and the dense operand its shape. */
int fh_select_elements(const struct fh_call *call, const struct fh_operand *indexed, int axis,
                       const struct fh_operand *index, struct fh_selection *selection,
                       struct fh_view *dense);

/* Adds the scatter into call->out, which starts as the first argument. `values` is in the dense
 * shape, and has no access if it stands for the selection's value. */
void fh_add_scatter(struct fh_call *call, const struct fh_selection *selection,
                    enum fh_combination combination, const struct fh_operand *values,
                    const struct fh_operand *indices);

/* A dense tensor of this shape in the workspace. */
int fh_add_temporary(struct fh_call *call, aclDataType dtype, int rank, const int64_t *dims,
                     struct fh_operand *temporary);
