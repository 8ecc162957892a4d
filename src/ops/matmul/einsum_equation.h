/* The equation of an einsum, such as "bij,bjk->bik". */
#pragma once

#include "ops/core/call.h"

/* The axes of an ellipsis are the first labels, and the letters follow in ASCII's order. */
enum { FH_LABEL_COUNT = FH_MAX_RANK + 2 * 26, FH_MOST_FACTORS = 16 };

struct fh_labels {
    int rank;
    int of_axis[FH_MAX_RANK];
};

struct fh_equation {
    struct fh_labels operands[FH_MOST_FACTORS], result;
    int64_t sizes[FH_LABEL_COUNT];
};

/* Also checks the tensors' ranks and sizes against it. A size of 1 broadcasts. */
int fh_read_equation(const char *text, struct fh_list tensors, struct fh_equation *equation);
