/* Single operators that gather, scatter, select or sort. */
#include "ops/indexing/scatter_nd.h"
#include "ops/single/table.h"

FH_ROW(Gather, aclnnGatherV2, IN(0), 0, IN(1), OUT(0))
FH_ROW(GatherV2D, aclnnGatherV2, IN(0), INTEGER("axis", 0), IN(1), OUT(0))
FH_ROW(GatherElements, aclnnGather, IN(0), INTEGER("dim", 0), IN(1), OUT(0))
FH_ROW(InplaceIndexAdd, aclnnIndexAdd, IN(0), INTEGER("axis", 0), IN(1), IN(2),
       fh_is_host_input(call, 3) ? HOST_SCALAR(3) : ONE, OUT(0))
FH_ROW(ScatterElements, aclnnScatter, IN(0), INTEGER("axis", 0), IN(1), IN(2),
       CHOICE("reduction", "none", "add", "mul"), OUT(0))
FH_ROW(MaskedSelect, aclnnMaskedSelect, IN(0), IN(1), OUT(0))
FH_ROW(NonZero, aclnnNonzero, IN(0), OUT(0))
FH_ROW(OneHot, aclnnOneHot, IN(0), HOST_INTEGER(1), IN(2), IN(3), INTEGER("axis", -1), OUT(0))
FH_ROW(OneHotD, aclnnOneHot, IN(0), INTEGER("depth", 0), IN(1), IN(2), INTEGER("axis", -1), OUT(0))
FH_ROW(EmbeddingDenseGrad, aclnnEmbeddingDenseBackward, IN(0), IN(1),
       (uint64_t)INTEGER("num_weights", 0), (uint64_t)INTEGER("padding_idx", -1),
       INTEGER("scale_grad_by_freq", 0), OUT(0))
FH_ROW(EmbeddingBag, aclnnEmbeddingBag, IN(0), IN(1), IN(2), INTEGER("scale_grad_by_freq", 0),
       CHOICE("mode", "sum", "mean", "max"), INTEGER("sparse", 0), OPTIONAL(3),
       INTEGER("include_last_offset", 0), INTEGER("padding_idx", -1), OUT(0), OUT(1), OUT(2),
       OUT(3))
FH_ROW(SearchSorted, aclnnSearchSorted, IN(0), IN(1), OUT(0)->view.dtype == ACL_INT32,
       INTEGER("right", 0), NULL, OUT(0))
FH_ROW(Histogram, aclnnHistc, IN(0), INTEGER("bins", 100), SCALAR("min", 0), SCALAR("max", 0),
       OUT(0))
FH_ROW(Bincount, aclnnBincount, IN(0), IN(2), HOST_INTEGER(1), OUT(0))
FH_ROW(Sort, aclnnSort, IN(0), true, INTEGER("axis", -1), INTEGER("descending", 0), OUT(0),
       OUT_AS(1, ACL_INT64))
FH_ROW(SortV2, aclnnSort, IN(0), true, INTEGER("axis", -1), INTEGER("descending", 0), OUT(0),
       fh_temporary_like(call, IN(0), ACL_INT64))
FH_ROW(TopKV2, aclnnTopk, IN(0), HOST_INTEGER(1), INTEGER("dim", -1), INTEGER("largest", 1),
       INTEGER("sorted", 1), OUT(0), OUT_AS(1, ACL_INT64))
FH_ROW(UniqueConsecutive, aclnnUniqueConsecutive, IN(0), INTEGER("return_idx", 0),
       INTEGER("return_counts", 0), INTEGER("axis", 1000), OUT(0), OUT(1), OUT(2))
FH_ROW(UniqueWithCountsAndSorting, aclnnUnique2, IN(0), true, INTEGER("return_inverse", 0),
       INTEGER("return_counts", 0), OUT(0), OUT(1), OUT(2))

FH_SINGLE(GatherV2)
{
    fh_value source = fh_with_an_axis(call, IN(0)), index = IN(1);
    struct fh_view shape = source->view;
    int axis;
    if (INTEGER("batch_dims", 0) != 0)
        return FH_REFUSE_AS_GAP("the attribute batch_dims must be 0");
    FH_TRY(fh_find_axis("the axis", HOST_INTEGER(2), shape.rank, &axis));
    shape.dims[axis] = index->view.count;
    return aclnnGatherV2_steps(call, source, axis, fh_flat(call, index),
                               fh_reshaped(call, OUT(0), shape.rank, shape.dims));
}

/* A mask on the host has a 1 for each axis that is indexed, and the indices follow from `first`. */
static struct fh_list indices_of(struct fh_call *call, int mask, int first)
{
    struct fh_items is_indexed = HOST_INTEGERS(mask);
    fh_value *items = fh_call_memory(call, (size_t)(is_indexed.size + 1) * sizeof(fh_value));
    int64_t size = 0;
    for (int64_t axis = 0; items && axis < is_indexed.size; axis++) {
        items[axis] = is_indexed.integers[axis] ? IN(first++)
                                                : fh_temporary(call, ACL_INT64, 1, &(int64_t){0});
        size = is_indexed.integers[axis] ? axis + 1 : size;
    }
    if (size == 0 && call->status == 0)
        fh_succeeds(call, FH_REFUSE("%s marks no axis; it must mark one", is_indexed.name));
    return (struct fh_list){"indices", size, items};
}

FH_ROW(Index, aclnnIndex, IN(0), indices_of(call, 1, 3), OUT(0))

/* The output of an operator that updates its first input, holding that input. PyTorch gives both
 * one buffer, and then there is nothing to copy. */
static fh_value updated(struct fh_call *call)
{
    if (fh_updates_in_place(call))
        return fh_single_output(call, 0, FH_READ | FH_WRITE);
    fh_value copy = fh_temporary_like(call, IN(0), IN(0)->view.dtype);
    if (call->status == 0 && fh_succeeds(call, fh_check_kept_dtype(call, IN(0), OUT(0))))
        fh_store(call, copy, IN(0));
    return copy;
}

static int finish_update(struct fh_call *call, fh_value target)
{
    return fh_updates_in_place(call) ? 0 : fh_deliver(call, OUT(0), target);
}

FH_SINGLE(IndexPutV2)
{
    fh_value target = updated(call);
    FH_TRY(aclnnIndexPutImpl_steps(call, target, indices_of(call, 2, 4), IN(1),
                                   INTEGER("accumulate", 0), false));
    return finish_update(call, target);
}

FH_SINGLE(MaskedScatter)
{
    fh_value target = updated(call);
    FH_TRY(aclnnInplaceMaskedScatter_steps(call, target, IN(1), IN(2)));
    return finish_update(call, target);
}

FH_SINGLE(ScatterUpdate)
{
    fh_value target = updated(call);
    FH_TRY(aclnnIndexPutImpl_steps(call, target, FH_VALUES(IN(1)), IN(2), false, false));
    return finish_update(call, target);
}

static int scatter_nd(struct fh_call *call, bool adds)
{
    fh_value target = updated(call);
    FH_TRY(call->status);
    FH_TRY(fh_scatter_nd(call, target, IN(1), IN(2), adds));
    return finish_update(call, target);
}

FH_SINGLE(ScatterNdAdd)
{
    return scatter_nd(call, true);
}

FH_SINGLE(ScatterNdUpdate)
{
    return scatter_nd(call, false);
}

FH_SINGLE(Scatter)
{
    fh_value target = updated(call);
    CHOICE("reduce", "update");
    FH_TRY(aclnnInplaceScatterUpdate_steps(call, target, IN(1), IN(2), INTEGER("axis", 0)));
    return finish_update(call, target);
}

/* The indices and the updates lack the axis, as those of a maximum do. */
FH_SINGLE(ArgMaxGrad)
{
    struct fh_view shape = IN(0)->view;
    int axis;
    FH_TRY(fh_find_axis("dimension", INTEGER("dimension", 0), shape.rank, &axis));
    shape.dims[axis] = 1;
    return aclnnScatter_steps(call, IN(0), axis, fh_reshaped(call, IN(1), shape.rank, shape.dims),
                              fh_reshaped(call, IN(2), shape.rank, shape.dims), 0, OUT(0));
}
