#include "ops/core/spatial_axes.h"

FH_OPERATOR(aclnnChannelShuffle, ("aclnn_channel_shuffle.h", FH_COMMON), FH_IN(self),
            FH_PLAIN(int64_t, groups), FH_OUT(out))
{
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_rank(self, 3, FH_MAX_RANK - 1));
    FH_TRY(fh_check_same_shape(out, self));
    int64_t channels = self->view.dims[1];
    if (groups < 1 || channels % groups != 0)
        return FH_REFUSE("groups is %" PRId64 "; it must be positive and divide the %" PRId64
                         " channels of self",
                         groups, channels);
    fh_store(
        call, fh_split_axis(call, out, 1, channels / groups, groups),
        fh_with_axes_swapped(call, fh_split_axis(call, self, 1, groups, channels / groups), 1, 2));
    return 0;
}
