/* Holding a call to the rules of card/table.c. A confirmed rule of the chosen chip refuses it,
 * unless FOOTHILL_KEEP_GOING is set. Under `foothill check` the verdict hears of every chip. */
#pragma once

#include "ops/core/call.h"

/* The rules that need only the tensors. They are applied before the operator's body runs. */
int fh_apply_rules(struct fh_call *call);

/* A body passes these what only it can tell, in the words of the table's subject. An operator that
 * has no such rule passes. `tensor` is named in the message, and may be NULL. */
int fh_check_quantity(struct fh_call *call, const char *subject, int64_t number);
int fh_check_case(struct fh_call *call, const char *subject, bool is_so, fh_value tensor);

/* Checks cubeMathType, which may be `least` to 3. It lowers the precision of FLOAT `factors` on a
 * card, though never here. */
int fh_check_math_type(struct fh_call *call, int8_t math_type, int least, struct fh_list factors);

/* Whether one of the operator's lists for this parameter has the dtype. */
bool fh_card_lists(const struct fh_call *call, const char *name, aclDataType dtype);

/* Refuses a dtype that is not among those that Foothill computes, `computed`. */
int fh_refuse_uncomputed(const struct fh_call *call, const char *name, aclDataType dtype,
                         fh_dtype_set computed);

/* At the end of a first phase, tells the verdict how far it can trust the outcome. */
void fh_remark_on_call(const struct fh_call *call);
