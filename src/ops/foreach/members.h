/* The Foreach operators do one thing to each member of their lists. */
#pragma once

#include "ops/core/pointwise.h"

/* Checks one member's inputs and output, and stores the result. fh_compute_promoted is one. */
typedef int (*fh_member_rule)(struct fh_call *call, enum fh_formula formula, struct fh_list inputs,
                              fh_value out);

/* A member's inputs are its item of each list, and then the scalar if there is one. The first list
 * holds tensors, and the others scalars or tensors of the same shapes. */
struct fh_members {
    struct fh_list lists[4];
    fh_value scalar;
};

#define FH_MEMBERS(...) ((struct fh_members){.lists = {__VA_ARGS__}})
#define FH_MEMBERS_WITH(shared, ...) ((struct fh_members){{__VA_ARGS__}, shared})

int fh_for_each(struct fh_call *call, fh_member_rule rule, enum fh_formula formula,
                struct fh_members members, struct fh_list out);
