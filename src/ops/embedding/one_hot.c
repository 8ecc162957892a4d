#include "ops/core/declare.h"
#include "ops/core/reshape.h"

/* A class outside [0, numClasses) is off everywhere. */
FH_OPERATOR(aclnnOneHot, ("aclnn_one_hot.h", FH_INT), FH_IN(self), FH_PLAIN(int64_t, numClasses),
            FH_IN(onValue), FH_IN(offValue), FH_PLAIN(int64_t, axis), FH_OUT(out))
{
    int place;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_dtype(call, out, FH_REAL_OR_BOOL));
    FH_TRY(fh_check_same_dtype(onValue, out));
    FH_TRY(fh_check_same_dtype(offValue, out));
    FH_TRY(fh_check_rank(self, 0, FH_MAX_RANK - 1));
    FH_TRY(fh_check_choice("numClasses", numClasses, 0, INT64_MAX, "0 or more"));
    FH_TRY(fh_find_axis("axis", axis, self->view.rank + 1, &place));
    onValue = fh_as_one_element(call, onValue);
    offValue = fh_as_one_element(call, offValue);
    self = fh_with_axis_at(call, self, place);
    FH_TRY(call->status);
    struct fh_view shape = self->view;
    shape.dims[place] = numClasses;
    FH_TRY(fh_check_shape(onValue, 0, shape.dims));
    FH_TRY(fh_check_shape(offValue, 0, shape.dims));
    FH_TRY(fh_check_shape(out, shape.rank, shape.dims));
    fh_value is_on = fh_map(call, FH_EQ, ACL_INT64, self, fh_positions_along(call, &shape, place));
    fh_store(call, out, fh_map(call, FH_SELECT, out->view.dtype, is_on, onValue, offValue));
    return 0;
}
