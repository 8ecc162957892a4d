/* Reads of unwritten memory by steps that pass on only some elements of an input. The steps have
 * their masks and indices in host memory. */
#pragma once

#include "check/written.h"

/* Whether the operand says which elements are passed on. */
bool fh_makes_choices(const struct fh_step *step, int operand);

/* The address of an unwritten byte that a partly used input passes on to the output, or 0. */
int64_t fh_find_unwritten_choice(struct fh_written *written, const struct fh_step *step,
                                 int operand);

/* For a select with the output as its input `kept`: marks the elements that the other gives. */
void fh_mark_replaced(struct fh_written *written, const struct fh_step *step, int kept);
