/* Finding where values belong: among sorted boundaries, or in bins. */
#include "ops/core/declare.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"

struct search {
    bool is_narrow, counts_equals;
    fh_value sorter; /* may be absent */
};

static int search(struct fh_call *call, fh_value sorted, fh_value sought, struct search how,
                  fh_value out)
{
    aclDataType dtype;
    FH_TRY(fh_check_dtype(call, sought, call->info->dtypes | FH_BOOL));
    FH_TRY(fh_check_listed(call, sorted));
    FH_TRY(fh_promote(call, FH_VALUES(sorted, sought), &dtype));
    FH_TRY(fh_check_rank(sorted, 1, FH_MAX_RANK));
    int axis = sorted->view.rank - 1;
    FH_TRY(fh_check_dtype(call, out, how.is_narrow ? FH_I32 : FH_I64));
    FH_TRY(fh_check_positions_dtype(call, out, sorted, axis));
    FH_TRY(fh_check_same_shape(out, sought));
    FH_TRY(fh_check_dtype(call, how.sorter, FH_I64));
    FH_TRY(fh_check_same_shape(how.sorter, sorted));
    if (axis > 0 && (sought->view.rank != axis + 1 ||
                     memcmp(sought->view.dims, sorted->view.dims, axis * sizeof(int64_t)) != 0))
        return FH_REFUSE("%s has shape %s; all but its last size must be those of %s, %s",
                         sought->name, fh_shape_text(sought).chars, sorted->name,
                         fh_shape_text(sorted).chars);
    if (how.sorter)
        sorted = fh_take_along(call, sorted, axis, how.sorter);
    if (axis == 0)
        sought = fh_as_vector(call, sought);
    fh_store_in_order(call, out, fh_count_before(call, dtype, sorted, sought, how.counts_equals));
    return 0;
}

FH_OPERATOR(aclnnSearchSorted, ("aclnn_searchsorted.h", FH_FLT | FH_F64 | FH_INT),
            FH_IN(sortedSequence), FH_IN(self), FH_PLAIN(bool, outInt32), FH_PLAIN(bool, right),
            FH_OPTIONAL_IN(sorterOptional), FH_OUT(out))
{
    return search(call, sortedSequence, self, (struct search){outInt32, right, sorterOptional},
                  out);
}

FH_OPERATOR(aclnnSearchSorteds, ("aclnn_searchsorted.h", FH_FLT | FH_F64 | FH_INT),
            FH_IN(sortedSequence), FH_SCALAR(self), FH_PLAIN(bool, outInt32), FH_PLAIN(bool, right),
            FH_OPTIONAL_IN(sorterOptional), FH_OUT(out))
{
    return search(call, sortedSequence, self, (struct search){outInt32, right, sorterOptional},
                  out);
}

FH_OPERATOR(aclnnBucketize, ("aclnn_bucketize.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self),
            FH_IN(boundaries), FH_PLAIN(bool, outInt32), FH_PLAIN(bool, right), FH_OUT(out))
{
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_rank(boundaries, 1, 1));
    return search(call, boundaries, self, (struct search){outInt32, right, NULL}, out);
}

/* The caller sizes `out`, and a number beyond it is a bad index. */
FH_OPERATOR(aclnnBincount, ("aclnn_bincount.h", FH_INT), FH_IN(self),
            FH_OPTIONAL_IN(weightsOptional), FH_PLAIN(int64_t, minlength), FH_OUT(out))
{
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_dtype(call, weightsOptional, FH_REAL_OR_BOOL));
    FH_TRY(fh_check_dtype(call, out, FH_I32 | FH_I64 | FH_F32 | FH_F64));
    FH_TRY(fh_check_rank(self, 1, 1));
    FH_TRY(fh_check_same_shape(weightsOptional, self));
    FH_TRY(fh_check_choice("minlength", minlength, 0, INT64_MAX, "0 or more"));
    if (out->view.rank != 1 || out->view.count < minlength ||
        (out->view.count == 0 && self->view.count > 0))
        return FH_REFUSE("out has shape %s; it must be a vector with a place for each number of "
                         "self, and at least minlength, %" PRId64,
                         fh_shape_text(out).chars, minlength);
    fh_store_along(call, out, fh_integer(call, 0), 0,
                   self->view.width < 4 ? fh_cast(call, self, ACL_INT32) : self, FH_ADDS,
                   weightsOptional ? fh_cast(call, weightsOptional, out->view.dtype)
                                   : fh_integer(call, 1));
    return 0;
}

FH_OPERATOR(aclnnHistc, ("aclnn_histc.h", FH_FLT | FH_F64 | FH_INT), FH_IN(self),
            FH_PLAIN(int64_t, bins), FH_SCALAR(min), FH_SCALAR(max), FH_OUT(out))
{
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_listed(call, out));
    FH_TRY(fh_check_dtype(call, min, FH_REAL_OR_BOOL));
    FH_TRY(fh_check_dtype(call, max, FH_REAL_OR_BOOL));
    FH_TRY(fh_check_choice("bins", bins, 1, INT64_MAX, "1 or more"));
    FH_TRY(fh_check_shape(out, 1, &bins));
    double least = fh_scalar_number(min).real, most = fh_scalar_number(max).real;
    if (!(least < most && isfinite(most - least)))
        return FH_REFUSE_AS_GAP("min is %g and max is %g; max must be greater, by a finite amount",
                                least, most);

    aclDataType dtype = fh_dtype_in(self->view.dtype, FH_FLT) ? ACL_FLOAT : ACL_DOUBLE;
    fh_value x = fh_as_vector(call, self);
    fh_value is_inside = fh_map(call, FH_EQ, dtype, x, fh_map(call, FH_CLAMP, dtype, x, min, max));
    fh_value places =
        fh_map(call, FH_MUL, dtype, fh_map(call, FH_SUB, dtype, x, min), fh_integer(call, bins));
    places = fh_map(call, FH_DIV, dtype, places, fh_map(call, FH_SUB, dtype, max, min));
    /* A first bin takes the elements that lie outside. */
    aclDataType index = bins < INT32_MAX / 2 ? ACL_INT32 : ACL_INT64;
    places = fh_dense_copy(
        call, fh_map(call, FH_SELECT, dtype, is_inside, places, fh_integer(call, -1)), index);
    fh_value bin =
        fh_map(call, FH_CLAMP, index, places, fh_integer(call, -1), fh_integer(call, bins - 1));
    fh_store(call, places, fh_map(call, FH_ADD, index, bin, fh_integer(call, 1)));
    fh_value counts = fh_temporary(call, ACL_INT64, 1, (int64_t[]){bins + 1});
    fh_store_along(call, counts, fh_integer(call, 0), 0, places, FH_ADDS, fh_integer(call, 1));
    fh_store(call, out, fh_slice(call, counts, 0, 1, bins));
    return 0;
}
