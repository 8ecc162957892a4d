/* Einsum, as a batched matrix product for each tensor after the first. */
#include "ops/core/declare.h"
#include "ops/core/reshape.h"
#include "ops/matmul/einsum_equation.h"

typedef uint64_t label_set;

/* A value with one axis for each of its labels, none of which has the size 1. */
struct factor {
    fh_value value;
    struct fh_labels labels;
};

static label_set set_of(const struct fh_labels *labels)
{
    label_set set = 0;
    for (int axis = 0; axis < labels->rank; axis++)
        set |= UINT64_C(1) << labels->of_axis[axis];
    return set;
}

/* Returns the product of their sizes. */
static int64_t append(struct fh_labels *labels, label_set set, const int64_t *sizes)
{
    int64_t count = 1;
    for (; set != 0; set &= set - 1) {
        int label = labels->of_axis[labels->rank++] = __builtin_ctzll(set);
        count *= sizes[label];
    }
    return count;
}

/* A view with other labels. One that it has twice gives a diagonal, and one it lacks repeats. */
static struct factor relabel(struct fh_call *call, struct factor factor, struct fh_labels labels,
                             const int64_t *sizes)
{
    struct fh_value_data *term = fh_derive(call, factor.value);
    struct fh_view own = term->view;
    term->view.rank = labels.rank;
    for (int axis = 0; axis < labels.rank; axis++) {
        term->view.dims[axis] = sizes[labels.of_axis[axis]];
        term->view.strides[axis] = 0;
        for (int i = 0; i < own.rank; i++)
            if (factor.labels.of_axis[i] == labels.of_axis[axis] && own.dims[i] > 1)
                term->view.strides[axis] += own.strides[i];
    }
    fh_remeasure(&term->view);
    return (struct factor){term, labels};
}

/* Sums over the labels that are not needed. */
static struct factor simplify(struct fh_call *call, struct factor factor, label_set needed,
                              const int64_t *sizes)
{
    struct fh_labels labels = {0};
    label_set own = 0;
    for (int axis = 0; axis < factor.labels.rank; axis++)
        own |= (label_set)(factor.value->view.dims[axis] > 1) << factor.labels.of_axis[axis];
    append(&labels, own & needed, sizes);
    struct fh_labels kept = labels;
    append(&labels, own & ~needed, sizes);
    factor = relabel(call, factor, labels, sizes);
    if (labels.rank == kept.rank)
        return factor;
    factor.value = fh_reduce(call, FH_SUM, fh_computing_dtype(factor.value->view.dtype),
                             factor.value, ~0U << kept.rank);
    return relabel(call, factor, kept, sizes);
}

/* The three groups of labels become the batch, the rows and the columns. */
static fh_value as_matrices(struct fh_call *call, struct factor factor, const label_set *groups,
                            const int64_t *sizes)
{
    struct fh_labels labels = {0};
    int64_t dims[3];
    for (int i = 0; i < 3; i++)
        dims[i] = append(&labels, groups[i], sizes);
    return fh_in_shape(call, relabel(call, factor, labels, sizes).value, 3, dims);
}

static int contract(struct fh_call *call, struct factor *left, struct factor right,
                    label_set needed, const int64_t *sizes)
{
    right = simplify(call, right, needed | set_of(&left->labels), sizes);
    *left = simplify(call, *left, needed | set_of(&right.labels), sizes);
    label_set of_left = set_of(&left->labels), of_right = set_of(&right.labels);
    label_set batch = of_left & of_right & needed, inner = of_left & of_right & ~needed;
    label_set rows = of_left & ~of_right, columns = of_right & ~of_left;
    if (__builtin_popcountll(batch | rows | columns) > FH_MAX_RANK)
        return FH_REFUSE("equation, from left to right, makes a tensor of rank %d; the limit is %d",
                         __builtin_popcountll(batch | rows | columns), FH_MAX_RANK);
    aclDataType dtype = left->value->view.dtype;
    fh_value a = as_matrices(call, *left, (label_set[]){batch, rows, inner}, sizes);
    fh_value b = as_matrices(call, right, (label_set[]){batch, inner, columns}, sizes);
    fh_value product =
        fh_matmul(call, dtype == b->view.dtype ? dtype : fh_computing_dtype(dtype), a, b);

    int64_t dims[FH_MAX_RANK];
    left->labels.rank = 0;
    append(&left->labels, batch, sizes);
    append(&left->labels, rows, sizes);
    append(&left->labels, columns, sizes);
    for (int axis = 0; axis < left->labels.rank; axis++)
        dims[axis] = sizes[left->labels.of_axis[axis]];
    left->value = fh_in_shape(call, product, left->labels.rank, dims);
    return call->status;
}

FH_OPERATOR(aclnnEinsum, ("aclnn_einsum.h", FH_INEXACT | FH_INT, .follows_pytorch = true),
            FH_LIST_IN(tensors), FH_CONST_STRING(equation), FH_OUT(output))
{
    struct fh_equation read;
    int64_t dims[FH_MAX_RANK];
    bool has_terms = true;
    for (int i = 0; i < tensors.size; i++) {
        FH_TRY(fh_check_kept_dtype(call, tensors.items[i], output));
        has_terms = has_terms && tensors.items[i]->view.count > 0;
    }
    FH_TRY(fh_read_equation(equation, tensors, &read));
    for (int axis = 0; axis < read.result.rank; axis++)
        dims[axis] = read.sizes[read.result.of_axis[axis]];
    FH_TRY(fh_check_shape(output, read.result.rank, dims));
    if (!has_terms) {
        fh_store(call, output, fh_integer(call, 0));
        return 0;
    }
    struct factor result = {tensors.items[0], read.factors[0]};
    for (int i = 1; i < tensors.size; i++) {
        label_set needed = set_of(&read.result);
        for (int later = i + 1; later < tensors.size; later++)
            needed |= set_of(&read.factors[later]);
        FH_TRY(contract(call, &result, (struct factor){tensors.items[i], read.factors[i]}, needed,
                        read.sizes));
    }
    result = simplify(call, result, set_of(&read.result), read.sizes);
    fh_store(call, output, relabel(call, result, read.result, read.sizes).value);
    return 0;
}
