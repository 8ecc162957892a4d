/* Einsum, as a batched matmul for each tensor after the first. */
#include "ops/core/declare.h"
#include "ops/core/reshape.h"
#include "ops/matmul/einsum_equation.h"

typedef uint64_t label_set;

/* A value with one axis for each of its labels, none of which has the size 1. */
struct operand {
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

/* Appends a set of labels, and returns the product of their sizes. */
static int64_t append(struct fh_labels *labels, label_set set, const int64_t *sizes)
{
    int64_t count = 1;
    for (; set != 0; set &= set - 1) {
        int label = labels->of_axis[labels->rank++] = __builtin_ctzll(set);
        count *= sizes[label];
    }
    return count;
}

/* A view with other labels. A label that the operand has twice selects a diagonal, and one that
 * it lacks broadcasts. */
static struct operand relabel(struct fh_call *call, struct operand operand, struct fh_labels labels,
                              const int64_t *sizes)
{
    struct fh_value_data *derived = fh_derive(call, operand.value);
    struct fh_view own = derived->view;
    derived->view.rank = labels.rank;
    for (int axis = 0; axis < labels.rank; axis++) {
        derived->view.dims[axis] = sizes[labels.of_axis[axis]];
        derived->view.strides[axis] = 0;
        for (int i = 0; i < own.rank; i++)
            if (operand.labels.of_axis[i] == labels.of_axis[axis] && own.dims[i] > 1)
                derived->view.strides[axis] += own.strides[i];
    }
    fh_remeasure(&derived->view);
    return (struct operand){derived, labels};
}

/* Sums over the labels that are not needed. */
static struct operand simplify(struct fh_call *call, struct operand operand, label_set needed,
                               const int64_t *sizes)
{
    struct fh_labels labels = {0};
    label_set own = 0;
    for (int axis = 0; axis < operand.labels.rank; axis++)
        own |= (label_set)(operand.value->view.dims[axis] > 1) << operand.labels.of_axis[axis];
    append(&labels, own & needed, sizes);
    struct fh_labels kept = labels;
    append(&labels, own & ~needed, sizes);
    operand = relabel(call, operand, labels, sizes);
    if (labels.rank == kept.rank)
        return operand;
    operand.value = fh_reduce(call, FH_SUM, fh_computing_dtype(operand.value->view.dtype),
                              operand.value, ~0U << kept.rank);
    return relabel(call, operand, kept, sizes);
}

/* The three groups of labels become the batch, the rows and the columns. */
static fh_value as_matrices(struct fh_call *call, struct operand operand, const label_set *groups,
                            const int64_t *sizes)
{
    struct fh_labels labels = {0};
    int64_t dims[3];
    for (int i = 0; i < 3; i++)
        dims[i] = append(&labels, groups[i], sizes);
    return fh_in_shape(call, relabel(call, operand, labels, sizes).value, 3, dims);
}

static int contract(struct fh_call *call, struct operand *a, struct operand b, label_set needed,
                    const int64_t *sizes)
{
    b = simplify(call, b, needed | set_of(&a->labels), sizes);
    *a = simplify(call, *a, needed | set_of(&b.labels), sizes);
    label_set of_a = set_of(&a->labels), of_b = set_of(&b.labels);
    label_set batch = of_a & of_b & needed, inner = of_a & of_b & ~needed;
    label_set rows = of_a & ~of_b, columns = of_b & ~of_a;
    if (__builtin_popcountll(batch | rows | columns) > FH_MAX_RANK)
        return FH_REFUSE_AS_GAP(
            "equation, from left to right, makes a tensor of rank %d; the limit is %d",
            __builtin_popcountll(batch | rows | columns), FH_MAX_RANK);
    aclDataType dtype = a->value->view.dtype;
    fh_value a_matrices = as_matrices(call, *a, (label_set[]){batch, rows, inner}, sizes);
    fh_value b_matrices = as_matrices(call, b, (label_set[]){batch, inner, columns}, sizes);
    fh_value matmul =
        fh_matmul(call, dtype == b_matrices->view.dtype ? dtype : fh_computing_dtype(dtype),
                  a_matrices, b_matrices);

    int64_t dims[FH_MAX_RANK];
    a->labels.rank = 0;
    append(&a->labels, batch, sizes);
    append(&a->labels, rows, sizes);
    append(&a->labels, columns, sizes);
    for (int axis = 0; axis < a->labels.rank; axis++)
        dims[axis] = sizes[a->labels.of_axis[axis]];
    a->value = fh_in_shape(call, matmul, a->labels.rank, dims);
    return call->status;
}

FH_OPERATOR(aclnnEinsum, ("aclnn_einsum.h", FH_INEXACT | FH_INT | FH_WIDE_UINT),
            FH_LIST_IN(tensors), FH_CONST_STRING(equation), FH_OUT(output))
{
    struct fh_equation read;
    int64_t dims[FH_MAX_RANK];
    bool has_elements = true;
    for (int i = 0; i < tensors.size; i++) {
        FH_TRY(fh_check_kept_dtype(call, tensors.items[i], output));
        has_elements = has_elements && tensors.items[i]->view.count > 0;
    }
    FH_TRY(fh_read_equation(equation, tensors, &read));
    for (int axis = 0; axis < read.result.rank; axis++)
        dims[axis] = read.sizes[read.result.of_axis[axis]];
    FH_TRY(fh_check_shape(output, read.result.rank, dims));
    if (!has_elements) {
        fh_store(call, output, fh_integer(call, 0));
        return 0;
    }
    struct operand result = {tensors.items[0], read.operands[0]};
    for (int i = 1; i < tensors.size; i++) {
        label_set needed = set_of(&read.result);
        for (int later = i + 1; later < tensors.size; later++)
            needed |= set_of(&read.operands[later]);
        FH_TRY(contract(call, &result, (struct operand){tensors.items[i], read.operands[i]}, needed,
                        read.sizes));
    }
    result = simplify(call, result, set_of(&read.result), read.sizes);
    fh_store(call, output, relabel(call, result, read.result, read.sizes).value);
    return 0;
}
