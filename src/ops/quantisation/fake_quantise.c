/* Rounding floats as quantisation would, for training. The mask says where none was clamped. */
#include "ops/core/expressions.h"
#include "ops/core/reshape.h"

struct grid {
    fh_value scale, zero_point;
    int64_t least, most;
};

static int check_grid(struct fh_call *call, fh_value self, struct grid grid, fh_value out,
                      fh_value mask)
{
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_dtype(call, grid.scale, FH_FLT));
    FH_TRY(fh_check_dtype(call, grid.zero_point, FH_FLT | FH_I32));
    FH_TRY(fh_check_dtype(call, mask, FH_DTYPE(ACL_BOOL)));
    FH_TRY(fh_check_same_shape(out, self));
    FH_TRY(fh_check_same_shape(mask, self));
    FH_TRY(fh_check_outputs_apart(out, mask));
    return fh_check_choice("quantMax", grid.most, grid.least, INT64_MAX, "quantMin or more");
}

static void store_rounded(struct fh_call *call, fh_value self, struct grid grid, fh_value out,
                          fh_value mask)
{
    const aclDataType dtype = ACL_FLOAT;
    fh_value steps = FH_OF(ROUND, FH_OF(MUL, self, FH_OF(RECIPROCAL, grid.scale))),
             levels = FH_OF(ADD, steps, grid.zero_point),
             kept = FH_OF(CLAMP, levels, fh_integer(call, grid.least), fh_integer(call, grid.most));
    fh_store(call, mask, FH_OF(EQ, kept, levels));
    fh_store(call, out, FH_OF(MUL, FH_OF(SUB, kept, grid.zero_point), grid.scale));
}

FH_OPERATOR(aclnnFakeQuantPerTensorAffineCachemask,
            ("aclnn_fake_quant_per_tensor_affine_cachemask.h", FH_FLT), FH_IN(self), FH_IN(scale),
            FH_IN(zeroPoint), FH_PLAIN(float, fakeQuantEnabled), FH_PLAIN(int64_t, quantMin),
            FH_PLAIN(int64_t, quantMax), FH_OUT(out), FH_OUT(mask))
{
    struct grid grid = {scale, zeroPoint, quantMin, quantMax};
    FH_TRY(check_grid(call, self, grid, out, mask));
    FH_TRY(fh_find_number(call, &grid.scale, FH_ALL));
    FH_TRY(fh_find_number(call, &grid.zero_point, FH_ALL));
    if (fakeQuantEnabled >= 1) {
        store_rounded(call, self, grid, out, mask);
        return 0;
    }
    fh_store(call, out, self);
    fh_store(call, mask, fh_integer(call, 1));
    return 0;
}

FH_OPERATOR(aclnnFakeQuantPerChannelAffineCachemask,
            ("aclnn_fake_quant_per_channel_affine_cachemask.h", FH_FLT), FH_IN(self), FH_IN(scale),
            FH_IN(zeroPoint), FH_PLAIN(int64_t, axis), FH_PLAIN(int64_t, quantMin),
            FH_PLAIN(int64_t, quantMax), FH_OUT(out), FH_OUT(mask))
{
    int channels;
    struct grid grid = {scale, zeroPoint, quantMin, quantMax};
    FH_TRY(check_grid(call, self, grid, out, mask));
    FH_TRY(fh_check_rank(self, 1, FH_MAX_RANK));
    FH_TRY(fh_find_axis("axis", axis, self->view.rank, &channels));
    FH_TRY(fh_check_shape(scale, 1, &self->view.dims[channels]));
    FH_TRY(fh_check_same_shape(zeroPoint, scale));
    for (int later = channels + 1; later < self->view.rank; later++) {
        grid.scale = fh_with_axis_at(call, grid.scale, 1);
        grid.zero_point = fh_with_axis_at(call, grid.zero_point, 1);
    }
    store_rounded(call, self, grid, out, mask);
    return 0;
}
