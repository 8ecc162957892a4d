/* Matmuls. `cubeMathType` never lowers their precision.
 *
 * None is complex: PyTorch leaves the conjugation of A or B to mm, bmm, addmm and baddbmm, and
 * the torch-npu wheel passes a conjugated view as its plain memory. */
#include "ops/core/declare.h"

static int check_matrices(const struct fh_call *call, struct fh_list operands, int least_rank,
                          int most_rank, fh_value out, aclDataType *dtype)
{
    FH_TRY(fh_promote(call, operands, dtype));
    FH_TRY(fh_check_listed(call, out));
    FH_TRY(fh_check_result(call, out, *dtype));
    for (int i = 0; i < operands.size; i++)
        FH_TRY(fh_check_rank(operands.items[i], least_rank, most_rank));
    return fh_check_inner_sizes(operands.items[0], operands.items[1]);
}

/* A vector becomes a matrix, and the output lacks the axis that this adds. */
static int store_matmul(struct fh_call *call, aclDataType dtype, fh_value a, fh_value b,
                        fh_value out)
{
    bool has_rows = a->view.rank > 1, has_columns = b->view.rank > 1;
    fh_value matmul = fh_matmul(call, dtype, has_rows ? a : fh_with_axis_at(call, a, 0),
                                has_columns ? b : fh_with_axis_at(call, b, 1));
    FH_TRY(call->status);
    struct fh_view shape = matmul->view;
    int batch_rank = shape.rank - 2;
    if (!has_rows)
        shape.dims[batch_rank] = shape.dims[batch_rank + 1];
    FH_TRY(fh_check_shape(out, batch_rank + has_rows + has_columns, shape.dims));
    out = has_rows ? out : fh_with_axis_at(call, out, batch_rank);
    fh_store(call, has_columns ? out : fh_with_axis_at(call, out, batch_rank + 1), matmul);
    return 0;
}

FH_OPERATOR(aclnnMatmul, ("aclnn_matmul.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self), FH_WEIGHT(mat2),
            FH_OUT(out), FH_PLAIN(int8_t, cubeMathType))
{
    aclDataType dtype;
    FH_TRY(fh_promote(call, FH_VALUES(self, mat2), &dtype));
    FH_TRY(fh_check_dtype(call, out, FH_DTYPE(dtype) | (dtype == ACL_FLOAT16 ? FH_F32 : 0)));
    FH_TRY(fh_check_math_type(call, cubeMathType, 0, FH_VALUES(self, mat2)));
    FH_TRY(check_matrices(call, FH_VALUES(self, mat2), 1, FH_MAX_RANK, out, &dtype));
    return store_matmul(call, dtype, self, mat2, out);
}

FH_OPERATOR(aclnnMm, ("aclnn_mm.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self), FH_WEIGHT(mat2),
            FH_OUT(out), FH_PLAIN(int8_t, cubeMathType))
{
    aclDataType dtype;
    FH_TRY(fh_check_math_type(call, cubeMathType, -1, FH_VALUES(self, mat2)));
    FH_TRY(check_matrices(call, FH_VALUES(self, mat2), 2, 2, out, &dtype));
    return store_matmul(call, dtype, self, mat2, out);
}

FH_OPERATOR(aclnnBatchMatMul, ("aclnn_batch_matmul.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self),
            FH_WEIGHT(mat2), FH_OUT(out), FH_PLAIN(int8_t, cubeMathType))
{
    aclDataType dtype;
    FH_TRY(fh_check_math_type(call, cubeMathType, 0, FH_VALUES(self, mat2)));
    FH_TRY(check_matrices(call, FH_VALUES(self, mat2), 3, 3, out, &dtype));
    return store_matmul(call, dtype, self, mat2, out);
}
