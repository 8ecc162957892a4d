/* Operators whose result has a shape that the data decides. */
#include "ops/core/declare.h"

FH_OPERATOR(aclnnMaskedSelect, ("aclnn_masked_select.h", FH_COMMON, .follows_pytorch = true),
            FH_IN(self), FH_IN(mask), FH_OUT(out))
{
    int rank = 0;
    int64_t dims[FH_MAX_RANK];
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_dtype(call, mask, FH_BOOL | FH_U8));
    FH_TRY(fh_broadcast_with(self, &rank, dims));
    FH_TRY(fh_broadcast_with(mask, &rank, dims));
    self = fh_broadcast(call, self, rank, dims);
    mask = fh_broadcast(call, mask, rank, dims);
    FH_TRY(call->status);
    FH_TRY(fh_check_shape(out, 1, &mask->view.count));
    fh_store_selected(call, out, fh_decided_size(call, out), self, mask);
    return 0;
}
