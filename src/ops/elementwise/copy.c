/* Operators that move elements. Most are a store of another view. */
#include "base/integers.h"
#include "ops/core/pointwise.h"
#include "ops/core/reshape.h"

FH_OPERATOR(aclnnCast, ("aclnn_cast.h", FH_ALL), FH_IN(self), FH_PLAIN(aclDataType, dtype),
            FH_OUT(out))
{
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_listed(call, out));
    FH_TRY(fh_check_named_dtype(out, dtype));
    FH_TRY(fh_check_same_shape(out, self));
    if (out->format != self->format)
        return FH_REFUSE("out has format %d; it must have that of self, %d", (int)out->format,
                         (int)self->format);
    fh_store(call, out, self);
    return 0;
}

FH_OPERATOR(aclnnInplaceCopy, ("aclnn_copy.h", FH_ALL), FH_INOUT(selfRef), FH_IN(src))
{
    FH_TRY(fh_check_listed(call, selfRef));
    FH_TRY(fh_check_listed(call, src));
    src = fh_as_one_element(call, src); /* PyTorch copies the shape [1] to [] */
    FH_TRY(fh_check_broadcasts_to(src, selfRef->name, selfRef->view.rank, selfRef->view.dims));
    fh_store(call, selfRef, src);
    return 0;
}

FH_OPERATOR(aclnnPermute, ("aclnn_permute.h", FH_ALL), FH_IN(self), FH_INTEGERS(dims), FH_OUT(out))
{
    int rank = self->view.rank;
    unsigned axes;
    FH_TRY(fh_check_kept_dtype(call, self, out));
    if (dims.size != rank)
        return FH_REFUSE("dims is %s; it must give each of self's %d axes",
                         fh_list_text(dims.integers, dims.size).chars, rank);
    FH_TRY(fh_find_axes(dims, rank, &axes));
    struct fh_value_data *permuted = fh_derive(call, self);
    for (int axis = 0; axis < rank; axis++) {
        int64_t from = dims.integers[axis] + (dims.integers[axis] < 0 ? rank : 0);
        permuted->view.dims[axis] = self->view.dims[from];
        permuted->view.strides[axis] = self->view.strides[from];
    }
    FH_TRY(fh_check_shape(out, rank, permuted->view.dims));
    fh_store(call, out, permuted);
    return 0;
}

FH_OPERATOR(aclnnFlip, ("aclnn_flip.h", FH_COMMON), FH_IN(self), FH_INTEGERS(dims), FH_OUT(out))
{
    unsigned axes;
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_find_axes(dims, self->view.rank, &axes));
    FH_TRY(fh_check_same_shape(out, self));
    fh_store(call, out, fh_flipped(call, self, axes));
    return 0;
}

/* Keeps (i, j) where side * (diagonal + i - j) is not negative. */
static int keep_triangle(struct fh_call *call, fh_value self, int64_t diagonal, int side,
                         fh_value out)
{
    int rank = self->view.rank;
    const int64_t *dims = self->view.dims;
    FH_TRY(fh_check_kept_dtype(call, self, out));
    FH_TRY(fh_check_same_shape(out, self));
    if (rank == 0) {
        fh_store(call, out, self);
        return 0;
    }
    FH_TRY(fh_check_rank(self, 2, FH_MAX_RANK));
    struct fh_value_data *keeps = fh_iota(call, ACL_BOOL, rank, dims);
    keeps->view.offset = side * fh_max(-dims[rank - 2], fh_min(diagonal, dims[rank - 1]));
    keeps->view.strides[rank - 2] = side;
    keeps->view.strides[rank - 1] = -side;
    fh_store(call, out,
             fh_map(call, FH_SELECT, self->view.dtype, keeps, self, fh_integer(call, 0)));
    return 0;
}

FH_OPERATOR(aclnnTril, ("aclnn_tril.h", FH_REAL_OR_BOOL | FH_WIDE_UINT), FH_IN(self),
            FH_PLAIN(int64_t, diagonal), FH_OUT(out))
{
    return keep_triangle(call, self, diagonal, 1, out);
}
FH_IN_PLACE(aclnnInplaceTril, aclnnTril, FH_CONST_INOUT(selfRef), FH_PLAIN(int64_t, diagonal))

FH_OPERATOR(aclnnTriu, ("aclnn_triu.h", FH_COMMON), FH_IN(self), FH_PLAIN(int64_t, diagonal),
            FH_OUT(out))
{
    return keep_triangle(call, self, diagonal, -1, out);
}
FH_IN_PLACE(aclnnInplaceTriu, aclnnTriu, FH_INOUT(selfRef), FH_PLAIN(int64_t, diagonal))

FH_OPERATOR(aclnnSWhere, ("aclnn_s_where.h", FH_ALL), FH_IN(condition), FH_IN(self), FH_IN(other),
            FH_OUT(out))
{
    aclDataType dtype;
    FH_TRY(fh_check_dtype(call, condition, FH_BOOL | FH_U8));
    FH_TRY(fh_promote(call, FH_VALUES(self, other), &dtype));
    return fh_compute(call, FH_SELECT, dtype, FH_VALUES(condition, self, other), out);
}
