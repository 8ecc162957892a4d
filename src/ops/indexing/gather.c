#include "ops/indexing/selections.h"

FH_OPERATOR(aclnnTake, ("aclnn_take.h", FH_ALL),
            FH_TENSOR(self, const aclTensor *, FH_READ | FH_OF_ANY_RANK), FH_IN(index), FH_OUT(out))
{
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_index_dtype(call, index));
    FH_TRY(fh_check_same_shape(out, index));
    if (self->view.count == 0 && index->view.count > 0)
        return FH_REFUSE("index has %" PRId64 " elements; it must be empty, since self is",
                         index->view.count);
    struct fh_selection selection = {.index_count = 1,
                                     .index_end = index->view.rank,
                                     .allows_negative = true,
                                     .indexed_axes = {-1}};
    memset(selection.own_axes, -1, sizeof selection.own_axes);
    fh_store(call, out, fh_gather(call, &selection, &index->view, self, &index));
    return 0;
}

static void store_selection(struct fh_call *call, fh_value out,
                            const struct fh_selecting *selecting)
{
    fh_store(call, out,
             fh_gather(call, &selecting->selection, &selecting->dense, selecting->indexed,
                       &selecting->index));
}

FH_OPERATOR(aclnnGather, ("aclnn_gather.h", FH_COMMON), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_IN(index), FH_OUT(out))
{
    struct fh_selecting selecting;
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_select_elements(call, self, dim, index, &selecting));
    FH_TRY(fh_check_same_shape(out, index));
    store_selection(call, fh_with_an_axis(call, out), &selecting);
    return 0;
}

static int gather_slices(struct fh_call *call, fh_value self, int64_t dim, fh_value index,
                         fh_value out)
{
    struct fh_selecting selecting;
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_select_slices(call, self, dim, index, &selecting));
    FH_TRY(fh_check_shape(out, selecting.dense.rank, selecting.dense.dims));
    store_selection(call, out, &selecting);
    return 0;
}

FH_OPERATOR(aclnnGatherV2, ("aclnn_gather_v2.h", FH_COMMON), FH_IN(self), FH_PLAIN(int64_t, dim),
            FH_IN(index), FH_OUT(out))
{
    return gather_slices(call, self, dim, index, out);
}

FH_OPERATOR(aclnnIndexSelect, ("aclnn_index_select.h", FH_COMMON), FH_IN(self),
            FH_PLAIN(int64_t, dim), FH_IN(index), FH_OUT(out))
{
    FH_TRY(fh_check_rank(index, 0, 1));
    return gather_slices(call, self, dim, fh_with_an_axis(call, index),
                         self->view.rank == 0 ? fh_with_an_axis(call, out) : out);
}

FH_OPERATOR(aclnnEmbedding, ("aclnn_embedding.h", FH_ALL), FH_IN(weight), FH_IN(indices),
            FH_OUT(out))
{
    FH_TRY(fh_check_rank(weight, 2, 2));
    return gather_slices(call, weight, 0, indices, out);
}
