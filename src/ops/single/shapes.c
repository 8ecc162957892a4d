/* Single operators that move elements or make them from nothing. */
#include "base/integers.h"
#include "ops/single/table.h"

static int copy_elements(struct fh_call *call, fh_value out, fh_value input)
{
    FH_TRY(call->status);
    FH_TRY(fh_check_listed(call, input));
    FH_TRY(fh_check_listed(call, out));
    if (fh_is_dense(&out->view) && !fh_same_shape(&out->view, &input->view))
        return fh_deliver(call, out, input);
    fh_store(call, out, fh_shaped_like(call, input, out));
    return 0;
}

static int move_elements(struct fh_call *call, fh_value out, fh_value input)
{
    FH_TRY(call->status);
    FH_TRY(fh_check_same_dtype(out, input));
    return copy_elements(call, out, input);
}

/* A cast of the format is an Identity between two descriptions. */
FH_SINGLE(Identity)
{
    return move_elements(call, OUT(0), IN(0));
}

FH_SINGLE(TransData)
{
    return move_elements(call, OUT(0), IN(0));
}

FH_SINGLE(Cast)
{
    return copy_elements(call, OUT(0), IN(0));
}

/* The sizes, the strides and the offset are three inputs in a row. */
static struct fh_strided view_at(struct fh_call *call, int first)
{
    return (struct fh_strided){HOST_INTEGERS(first), HOST_INTEGERS(first + 1),
                               HOST_INTEGER(first + 2)};
}

FH_SINGLE(AsStrided)
{
    return move_elements(call, OUT(0), fh_single_part(call, 0, FH_READ, view_at(call, 1)));
}

/* The first input is the output's own buffer. */
FH_SINGLE(ViewCopy)
{
    fh_value out = fh_single_part(call, 0, FH_WRITE, view_at(call, 1));
    return move_elements(call, out, fh_single_part(call, 4, FH_READ, view_at(call, 5)));
}

FH_ROW(BroadcastTo, aclnnInplaceCopy, OUT(0), IN(0))
FH_ROW(Transpose, aclnnPermute, IN(0), HOST_INTEGERS(1), OUT(0))
FH_ROW(ConcatD, aclnnCat, fh_single_inputs(call, 0), INTEGER("concat_dim", 0), OUT(0))
FH_ROW(Pack, aclnnStack, fh_single_inputs(call, 0), INTEGER("axis", 0), OUT(0))
FH_ROW(Tile, aclnnRepeat, IN(0), HOST_INTEGERS(1), OUT(0))
FH_ROW(ReverseV2, aclnnFlip, IN(0), HOST_INTEGERS(1), OUT(0))
FH_ROW(Roll, aclnnRoll, IN(0), INTEGERS("shifts"), INTEGERS("dims"), OUT(0))
FH_ROW(ShuffleChannel, aclnnChannelShuffle, IN(0), INTEGER("group", 1), OUT(0))
FH_ROW(Tril, aclnnTril, IN(0), INTEGER("diagonal", 0), OUT(0))
FH_ROW(Triu, aclnnTriu, IN(0), INTEGER("diagonal", 0), OUT(0))

FH_SINGLE(RepeatInterleave)
{
    int64_t dim = INTEGER("axis", 0);
    int axis;
    FH_TRY(fh_find_axis("axis", dim, OUT(0)->view.rank, &axis));
    return aclnnRepeatInterleaveWithDim_steps(call, IN(0), IN(1), dim, OUT(0)->view.dims[axis],
                                              OUT(0));
}

FH_SINGLE(ConfusionTransposeD)
{
    struct fh_items order = INTEGERS("perm"), shape = INTEGERS("shape");
    fh_value input = IN(0);
    if (!INTEGER("transpose_first", 0))
        input = fh_reshaped(call, input, (int)shape.size, shape.integers);
    unsigned axes;
    int64_t dims[FH_MAX_RANK];
    int rank = input->view.rank;
    FH_TRY(fh_find_axes(fh_pick_items(call, order, rank, 0, 1, rank), rank, &axes));
    FH_TRY(call->status);
    for (int axis = 0; axis < rank; axis++)
        dims[axis] = input->view.dims[(order.integers[axis] + rank) % rank];
    return aclnnPermute_steps(call, input, order, fh_reshaped(call, OUT(0), rank, dims));
}

/* A size of -1 takes the rest of its axis. */
FH_SINGLE(Slice)
{
    fh_value part = IN(0);
    int rank = part->view.rank;
    const int64_t *starts = fh_pick_items(call, HOST_INTEGERS(1), rank, 0, 1, rank).integers,
                  *sizes = fh_pick_items(call, HOST_INTEGERS(2), rank, 0, 1, rank).integers;
    for (int axis = 0; axis < rank && call->status == 0; axis++) {
        int64_t whole = part->view.dims[axis], start = starts[axis];
        if (start < 0 || start > whole || sizes[axis] < -1 || sizes[axis] > whole - start)
            return FH_REFUSE("axis %d has %" PRId64 " elements, and no %" PRId64 " from %" PRId64,
                             axis, whole, sizes[axis], start);
        part = fh_slice(call, part, axis, start, sizes[axis] < 0 ? whole - start : sizes[axis]);
    }
    return move_elements(call, OUT(0), part);
}

/* As Python clamps the end of a slice. */
static int64_t bound(int64_t position, int64_t size, int64_t step)
{
    position += position < 0 ? size : 0;
    return step > 0 ? fh_max(0, fh_min(position, size)) : fh_max(-1, fh_min(position, size - 1));
}

FH_SINGLE(StridedSlice)
{
    fh_value part = IN(0);
    struct fh_items begins = HOST_INTEGERS(1);
    int count = (int)fh_min(begins.size, part->view.rank);
    begins = fh_pick_items(call, begins, count, 0, 1, count);
    const int64_t *ends = fh_pick_items(call, HOST_INTEGERS(2), count, 0, 1, count).integers,
                  *steps = fh_pick_items(call, HOST_INTEGERS(3), count, 0, 1, count).integers;
    uint64_t from_start = (uint64_t)INTEGER("begin_mask", 0),
             to_end = (uint64_t)INTEGER("end_mask", 0),
             shrinks = (uint64_t)INTEGER("shrink_axis_mask", 0);
    if (INTEGER("ellipsis_mask", 0) || INTEGER("new_axis_mask", 0))
        return FH_REFUSE_AS_GAP("the attributes ellipsis_mask and new_axis_mask must be 0");
    for (int axis = 0; axis < count && call->status == 0; axis++) {
        int64_t size = part->view.dims[axis], step = fh_max(steps[axis], -INT64_MAX);
        if (step == 0)
            return FH_REFUSE("the stride of axis %d is 0; it must not be", axis);
        int64_t first = from_start >> axis & 1 ? (step > 0 ? 0 : size - 1)
                                               : bound(begins.integers[axis], size, step),
                end = to_end >> axis & 1 ? (step > 0 ? size : -1) : bound(ends[axis], size, step),
                span = step > 0 ? end - first : first - end,
                length = span > 0 ? (span - 1) / (step > 0 ? step : -step) + 1 : 0;
        if (step < 0)
            part = fh_flipped(call, part, 1U << axis);
        part = fh_every_nth(call, part, axis, step > 0 ? first : size - 1 - first,
                            step > 0 ? step : -step, shrinks >> axis & 1 ? first < size : length);
    }
    return move_elements(call, OUT(0), part);
}

/* The paddings come as a pair for each axis from the first. aclnn wants them from the last, and
 * only as far as the axes that are padded, or `least` of them. */
static struct fh_items paddings_of(struct fh_call *call, int rank, int least)
{
    const int64_t *pairs = fh_pick_items(call, HOST_INTEGERS(1), 2 * rank, 0, 1, 2 * rank).integers;
    int64_t *own = fh_call_memory(call, (2 * (size_t)rank + 1) * sizeof *own), size = 0;
    if (INTEGER("paddings_contiguous", 1) == 0 && call->status == 0)
        fh_succeeds(call, FH_REFUSE_AS_GAP("the attribute paddings_contiguous must be true"));
    for (int64_t i = 0; own && i < rank; i++) {
        memcpy(own + 2 * i, pairs + 2 * (rank - 1 - i), 2 * sizeof *own);
        size = i < least || own[2 * i] || own[2 * i + 1] ? 2 * i + 2 : size;
    }
    return (struct fh_items){"the paddings", size, {own}};
}

enum padding { CONSTANT, EDGE, REFLECT };

static int pad(struct fh_call *call, enum padding mode, fh_value value)
{
    static int (*const steps[][3])(struct fh_call *, fh_value, struct fh_items, fh_value) = {
        [EDGE] = {aclnnReplicationPad1d_steps, aclnnReplicationPad2d_steps,
                  aclnnReplicationPad3d_steps},
        [REFLECT] = {aclnnReflectionPad1d_steps, aclnnReflectionPad2d_steps,
                     aclnnReflectionPad3d_steps}};
    int rank = IN(0)->view.rank;
    struct fh_items paddings = paddings_of(call, rank, rank > 3 ? rank - 2 : 1);
    if (mode == CONSTANT)
        return aclnnConstantPadNd_steps(call, IN(0), paddings, value, OUT(0));
    return steps[mode][fh_max(1, fh_min(paddings.size / 2, 3)) - 1](call, IN(0), paddings, OUT(0));
}

FH_SINGLE(Pad)
{
    return pad(call, CONSTANT, fh_integer(call, 0));
}

FH_SINGLE(MirrorPad)
{
    CHOICE("mode", "REFLECT");
    return pad(call, REFLECT, NULL);
}

FH_SINGLE(PadV3)
{
    enum padding mode = CHOICE("mode", "constant", "edge", "reflect");
    if (mode != CONSTANT || fh_is_host_input(call, 2) || !OPTIONAL(2))
        return pad(call, mode, fh_is_host_input(call, 2) ? HOST_SCALAR(2) : fh_integer(call, 0));
    /* The value is on the device, so a padded mask selects it. */
    struct fh_items paddings = paddings_of(call, IN(0)->view.rank, 0);
    fh_value zero = fh_integer(call, 0), out = OUT(0),
             padded = fh_temporary_like(call, out, out->view.dtype),
             is_inside = fh_temporary_like(call, out, ACL_BOOL),
             ones = fh_store(call, fh_temporary_like(call, IN(0), ACL_BOOL), ONE);
    FH_TRY(aclnnConstantPadNd_steps(call, IN(0), paddings, zero, padded));
    FH_TRY(aclnnConstantPadNd_steps(call, ones, paddings, zero, is_inside));
    return aclnnSWhere_steps(call, is_inside, padded, fh_as_one_element(call, IN(2)), out);
}

FH_SINGLE(PadV3Grad)
{
    static int (*const steps[][3])(struct fh_call *, fh_value, fh_value, struct fh_items,
                                   fh_value) = {
        {aclnnReflectionPad1dBackward_steps, aclnnReflectionPad2dBackward_steps,
         aclnnReflectionPad3dBackward_steps},
        {aclnnReplicationPad1dBackward_steps, aclnnReplicationPad2dBackward_steps,
         aclnnReplicationPad3dBackward_steps}};
    int mode = CHOICE("mode", "reflect", "edge"), rank = IN(0)->view.rank;
    struct fh_items paddings = paddings_of(call, rank, rank > 3 ? rank - 2 : 1);
    fh_value out = fh_with_rank(call, OUT(0), rank);
    return steps[mode][fh_max(1, fh_min(paddings.size / 2, 3)) - 1](
        call, IN(0), fh_zeros_like(call, out), paddings, out);
}

FH_SINGLE(Diag)
{
    int64_t diagonal = INTEGER("diagonal", 0);
    FH_TRY(fh_check_rank(IN(0), 1, 2));
    if (IN(0)->view.rank == 2)
        return move_elements(call, OUT(0), fh_matrix_diagonal(call, IN(0), diagonal));
    FH_TRY(fh_check_rank(OUT(0), 2, 2));
    FH_TRY(aclnnInplaceZero_steps(call, OUT(0)));
    return move_elements(call, fh_matrix_diagonal(call, OUT(0), diagonal), IN(0));
}

FH_SINGLE(FillDiagonal)
{
    FH_TRY(move_elements(call, OUT(0), IN(0)));
    return aclnnInplaceFillDiagonal_steps(call, OUT(0), SCALAR("fill_value", 0),
                                          INTEGER("wrap", 0));
}

FH_SINGLE(Fill)
{
    return fh_is_host_input(call, 1) ? aclnnInplaceFillScalar_steps(call, OUT(0), HOST_SCALAR(1))
                                     : aclnnInplaceFillTensor_steps(call, OUT(0), IN(1));
}

FH_ROW(OnesLike, aclnnInplaceOne, OUT(0))
FH_ROW(ZerosLike, aclnnInplaceZero, OUT(0))
FH_ROW(Eye, aclnnEye, INTEGER("num_rows", 0), INTEGER("num_columns", INTEGER("num_rows", 0)),
       OUT(0))
FH_ROW(LinSpace, aclnnLinspace, HOST_SCALAR(0), HOST_SCALAR(1), HOST_INTEGER(2), OUT(0))
FH_ROW(LogSpaceD, aclnnLogSpace, SCALAR("start", 0), SCALAR("end", 0), INTEGER("steps", 100),
       REAL("base", 10), OUT(0))

/* The output's size says how many there are, since the limit has been rounded to its dtype. */
static int count_from(struct fh_call *call, fh_value start, fh_value step)
{
    fh_value out = OUT(0);
    FH_TRY(call->status);
    FH_TRY(fh_check_dtype(call, out, FH_ON_FLOATS | FH_INT));
    FH_TRY(fh_check_rank(out, 1, 1));
    aclDataType dtype = fh_is_inexact(out) || fh_is_inexact(step) ? ACL_DOUBLE : ACL_INT64;
    fh_store(call, out, FH_OF(ADD_SCALED, start, fh_positions_along(call, &out->view, 0), step));
    return 0;
}

FH_SINGLE(Range)
{
    return count_from(call, HOST_SCALAR(0), HOST_SCALAR(2));
}

FH_SINGLE(RangeD)
{
    return count_from(call, SCALAR("start", 0), SCALAR("delta", 1));
}
