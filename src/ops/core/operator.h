/* What the library knows of an operator without calling it. */
#pragma once

#include "base/chip.h"

/* An in-place variant shares these with its sibling. */
struct fh_op_info {
    const char *header;
    fh_dtype_set dtypes;  /* of the main input, on Atlas A2 */
    fh_dtype_set results; /* of the output, or 0 for no list */
    /* No current page of the vendor's confirms the list of dtypes. So it also has those that
     * PyTorch accepts, and as in PyTorch a bool input may be promoted by another input. */
    bool follows_pytorch;
    bool only_fills;           /* so its output may overlap itself */
    unsigned missing_families; /* the families of chips that lack the operator */
};

struct fh_operator {
    const char *name; /* of the second phase */
    const struct fh_op_info *info;
    const char *const *parameters; /* ends with NULL */
    bool is_in_place;
};

/* Every operator, in no order. Returns how many there are. */
FH_SHARED int fh_list_operators(const struct fh_operator *const **operators);
