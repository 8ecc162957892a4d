/* The rules of one operator, picked from the table. */
#pragma once

#include "card/rule.h"

struct fh_applied_rule {
    const struct fh_rule *rule;
    enum fh_evidence evidence;
    /* More than the rule's own for a confirmed list of Atlas A2's, since the older chips take no
     * dtype that it refuses. */
    unsigned families;
    /* An in-place variant's first parameter, if the rule names it as its sibling does. */
    const char *also;
};

struct fh_operator_rules {
    /* For each family, the dtypes that a confirmed rule may refuse. It has every bit if one may
     * refuse a call for another reason, before the operator's body runs. */
    fh_dtype_set suspects[FH_FAMILY_COUNT];
    unsigned confirmed, dated; /* the families for which the operator has such a list of dtypes */
    unsigned lacking;          /* and those that are confirmed to lack the operator */
    int count;
    struct fh_applied_rule items[]; /* in the table's order, with the confirmed ones first */
};

/* `parameters` ends with NULL. The caller frees the result, which is NULL for lack of memory. */
FH_SHARED struct fh_operator_rules *fh_look_up_rules(const char *name,
                                                     const char *const *parameters);

/* `parameter` may also be a member of a list, such as "tensors[2]". */
FH_SHARED bool fh_rule_covers(const struct fh_applied_rule *applied, const char *parameter);

/* What the confirmed rules leave a parameter on a chip. */
FH_SHARED fh_dtype_set fh_dtypes_left(const struct fh_operator_rules *rules, enum fh_family family,
                                      const char *parameter);
