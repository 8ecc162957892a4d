#include "ops/core/declare.h"
#include "ops/core/reshape.h"

/* Into a matrix, whose rows are the axes before `axis`. */
FH_OPERATOR(aclnnFlatten, ("aclnn_flatten.h", FH_ALL), FH_IN(self), FH_PLAIN(int64_t, axis),
            FH_OUT(out))
{
    int rank = self->view.rank;
    int64_t dims[2] = {1, 1};
    FH_TRY(fh_check_kept_dtype(call, self, out));
    if (axis < -rank || axis > rank)
        return FH_REFUSE("axis is %" PRId64 "; it must be in [%d, %d]", axis, -rank, rank);
    for (int i = 0; i < rank; i++) {
        int64_t *size = &dims[i >= (axis < 0 ? axis + rank : axis)];
        if (__builtin_mul_overflow(*size, self->view.dims[i], size))
            return FH_REFUSE("self has shape %s; its merged sizes must fit 63 bits",
                             fh_shape_text(self).chars);
    }
    FH_TRY(fh_check_shape(out, 2, dims));
    fh_store_in_order(call, out, self);
    return 0;
}
