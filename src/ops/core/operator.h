/* What the library knows of an operator without calling it. */
#pragma once

#include <stdatomic.h>

#include "card/lookup.h"

/* What Foothill computes. What a card takes is in card/table.c. An in-place variant shares these
 * with its sibling. */
struct fh_op_info {
    const char *header;
    fh_dtype_set dtypes;  /* of the main input */
    fh_dtype_set results; /* of the output, or 0 for no list */
    bool only_fills;      /* so its output may overlap itself */
    /* If not 0, the first phase asks for no more workspace than this, and a launch takes any
     * larger one from the library's own memory. */
    uint64_t most_workspace;
};

struct fh_operator {
    const char *name; /* of the second phase */
    const struct fh_op_info *info;
    const char *const *parameters; /* ends with NULL */
    bool is_in_place;
    _Atomic(struct fh_operator_rules *) *rules; /* looked up at first use */
};

/* NULL for lack of memory. */
FH_SHARED const struct fh_operator_rules *fh_rules_of(const struct fh_operator *op);

/* Every operator, in no order. Returns how many there are. */
FH_SHARED int fh_list_operators(const struct fh_operator *const **operators);
