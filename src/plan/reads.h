/* Which elements a step reads of an input that a mask covers. See fh_step_info.visit_reads. */
#pragma once

#include "plan/step.h"

void fh_visit_select_reads(const struct fh_step *step, int operand, fh_range_visitor visit,
                           void *data);
void fh_visit_masked_select_reads(const struct fh_step *step, int operand, fh_range_visitor visit,
                                  void *data);
void fh_visit_grouped_reads(const struct fh_step *step, int operand, fh_range_visitor visit,
                            void *data);
void fh_visit_attention_reads(const struct fh_step *step, int operand, fh_range_visitor visit,
                              void *data);

/* The elements of a select's output that do not come from its input `operand`. */
void fh_visit_select_replaced(const struct fh_step *step, int operand, fh_range_visitor visit,
                              void *data);
