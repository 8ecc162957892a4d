#include "ops/core/expressions.h"
#include "ops/core/reshape.h"
#include "ops/indexing/selections.h"

/* `table` becomes, for each of its rows, the sum of the values whose indices name it. */
static int store_sums(struct fh_call *call, fh_value table, fh_value indices, fh_value values)
{
    struct fh_selecting rows;
    FH_TRY(fh_select_slices(call, table, 0, indices, &rows));
    if (values->view.rank == 0)
        values = fh_broadcast(call, values, rows.dense.rank, rows.dense.dims);
    FH_TRY(fh_check_shape(values, rows.dense.rank, rows.dense.dims));
    fh_store_scattered(call, table, fh_zeros_like(call, table), &rows.selection, FH_ADDS, values,
                       &indices);
    return call->status;
}

/* A `paddingIdx` that is no row, such as -1, is none. */
FH_OPERATOR(aclnnEmbeddingDenseBackward, ("aclnn_embedding_dense_backward.h", FH_ON_FLOATS),
            FH_IN(grad), FH_IN(indices), FH_PLAIN(uint64_t, numWeights),
            FH_PLAIN(uint64_t, paddingIdx), FH_PLAIN(bool, scaleGradByFreq), FH_CONST_OUT(out))
{
    aclDataType dtype = fh_computing_dtype(grad->view.dtype);
    FH_TRY(fh_check_kept_dtype(call, grad, out));
    FH_TRY(fh_check_rank(grad, 1, FH_MAX_RANK));
    int64_t dims[] = {(int64_t)numWeights, grad->view.dims[grad->view.rank - 1]};
    FH_TRY(fh_check_shape(out, 2, dims));
    fh_value sums = scaleGradByFreq ? fh_temporary(call, dtype, 2, dims) : out;
    struct fh_value_data *terms = fh_derive(call, fh_cast(call, grad, sums->view.dtype));
    terms->name = grad->name;
    FH_TRY(call->status);
    FH_TRY(store_sums(call, sums, indices, terms));
    if (scaleGradByFreq) {
        fh_value counts = fh_temporary(call, ACL_INT64, 2, (int64_t[]){dims[0], 1});
        FH_TRY(call->status);
        FH_TRY(store_sums(call, counts, indices, fh_integer(call, 1)));
        fh_store(call, out, FH_OF(DIV, sums, FH_OF(MAXIMUM, counts, FH_NUMBER(1))));
    }
    if (paddingIdx < numWeights)
        fh_store(call, fh_slice(call, out, 0, (int64_t)paddingIdx, 1), FH_NUMBER(0));
    return 0;
}
