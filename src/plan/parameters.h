/* The parameters of the kinds of step, beside their operands. */
#pragma once

#include "math/update.h"
#include "plan/view.h"

/* A gather or a scatter goes through the elements of its dense operand, which is the gather's
 * output or the scatter's values, and pairs each with an element of its indexed operand.
 *
 * Operands: the output; the gather's source or the scatter's values; the indices; and last, for a
 * scatter that is not in place, what the output starts as. */
enum { FH_SCATTER_TARGET, FH_SCATTER_VALUES, FH_FIRST_INDEX };

struct fh_selection {
    enum fh_update update;
    union fh_element value; /* for values that are not in memory */
    int index_count;
    int index_end; /* the indices broadcast to the dense axes before this one */
    bool allows_negative;
    unsigned lists; /* a bit for each index that a nonzero step made from a mask */
    /* For each dense axis, the indexed operand's axis that moves with it, or -1. */
    int own_axes[FH_MAX_RANK];
    /* For each index, the axis that it counts along, or -1 for all of them, as put's does. */
    int indexed_axes[FH_MAX_RANK];
};

/*
 * A nonzero step turns masks into indices, as PyTorch's indexing does. Its operands are the lists
 * of indices, one row for each axis of a mask, and then the masks. The count is not known in phase
 * one, so a list has room for the most, and is padded with FH_NO_INDEX. If the masks' counts do not
 * broadcast, the list is filled with its bound plus its count. The step that uses it then faults on
 * that index, and the message recovers the count.
 */
enum { FH_NO_INDEX = -1 };

struct fh_nonzero {
    bool is_full; /* the count is known, and is the length of a list */
};

/* The count that masks broadcast to, taking one more mask's count each time. */
FH_ELEMENT int64_t fh_common_count(int64_t so_far, int64_t count)
{
    return so_far == 1 ? count : so_far;
}

/* How many of the `count` indices of a mask stay in its list: none if they do not broadcast. */
FH_ELEMENT int64_t fh_listed_count(int64_t count, int64_t common)
{
    return count == common || (count == 1 && common > 0) ? count : 0;
}

/* The padding of a list whose first index is `first`. A single index is repeated to broadcast. */
FH_ELEMENT int64_t fh_list_filler(int64_t place, int64_t count, int64_t common, int64_t first,
                                  int64_t bound)
{
    if (count != common && count != 1)
        return bound + count;
    return place < common ? first : (int64_t)FH_NO_INDEX;
}

/* A stable sort of each line along one axis. NaN is the greatest number, and the zeros are equal.
 * The output is INT64: where each element was. It may be shorter than the line, and then has the
 * first few. The elements themselves are an optional second output, of that shape. */
enum { FH_SORTED_POSITIONS, FH_SORTED_INPUT, FH_SORTED_VALUES };

struct fh_sorting {
    bool descends;
};

/* A routine of linear algebra that changes its target matrices in place. Its operands are in the
 * workspace, are DOUBLE or COMPLEX128, and have the shape [matrices, rows, columns] with contiguous
 * rows. The auxiliary row has LAPACK's pivots or tau. Some routines have only the first one or two
 * operands. */
enum { FH_LINALG_TARGET, FH_LINALG_FACTORS, FH_LINALG_AUX };

enum fh_linalg_routine {
    /* LU with partial pivoting (getrf), which writes the pivots' rows. Each swap negates one of its
     * rows, so U has the determinant of the matrix. */
    FH_LU,
    /* QR (geqrf), which leaves R above the reflectors, and writes their tau. */
    FH_HOUSEHOLDER_QR,
    /* Multiplies by the Q of the reflectors in the factors and their tau (unmqr). */
    FH_APPLY_Q,
    /* These solve with the factors' lower or upper triangle (trsm). */
    FH_TRSM_LOWER,
    FH_TRSM_UPPER,
    /* The cumulative product down each column. */
    FH_CUMPROD_ROWS,
    /* One-sided Jacobi SVD: rotates pairs of real rows until they are orthogonal. The square block
     * at the right only accumulates the rotations. It writes the number of passes. */
    FH_JACOBI_SVD,
};

struct fh_linalg {
    enum fh_linalg_routine routine;
    bool has_unit_diagonal; /* of a triangle to solve with */
    bool skips_pivoting;    /* an LU takes its pivots from the diagonal */
};

/* The following work along some axes of their input, the second operand. The other operands have
 * its rank, and broadcast to it. */

/* FH_SQUARES is the sum of squares, and FH_NANSUM a sum that takes NaN as 0. Both are of floats. */
enum fh_reducer {
    FH_SUM,
    FH_PRODUCT,
    FH_MAX,
    FH_MIN,
    FH_MEAN,
    FH_SQUARES,
    FH_NANSUM,
    FH_ARGMAX,
    FH_ARGMIN
};

/* The input is converted to `dtype`, and the result is rounded to it. A scan is a sum. */
struct fh_reduction {
    enum fh_reducer reducer;
    aclDataType dtype;
};

static inline bool fh_order_shows(const struct fh_reduction *reduction)
{
    return reduction->reducer >= FH_ARGMAX ||
           (reduction->reducer != FH_MAX && reduction->reducer != FH_MIN &&
            fh_dtype_in(reduction->dtype, FH_INEXACT));
}

/* Weights of four bits come two to a byte, the first in its low half. */
enum fh_pairing { FH_WHOLE_BYTES, FH_PAIRED_ROWS, FH_PAIRED_COLUMNS };

/* A quantised B is (integer + offset) * scale, computed in FLOAT, and its operand holds the
 * integers' bytes. The scales and offsets have a row for each `group` rows of B, or one for all. */
struct fh_quantisation {
    int scales, offsets; /* positions among the operands, or 0 */
    enum fh_pairing pairing;
    int64_t group;
};

/* C = A B, with A and B converted to `dtype` and summed in its computing dtype. Where that is
 * FLOAT there may be a bias of C's shape, and then C = bias + scale * A B. */
enum { FH_MATMUL_B = 2, FH_MATMUL_BIAS };

struct fh_matmul {
    aclDataType dtype;
    float scale;
    struct fh_quantisation quantisation;
};

/* Rows offsets[g] to offsets[g + 1] of C are (A B[g] + bias[g]) * column_scales[g] * row_scales,
 * and the rows after the last group are 0. C is [1, M, N], A is [1, M, K], B is [groups, K, N], the
 * row scales are [1, M, 1], and the bias and the column scales are [groups, 1, N]. The offsets are
 * contiguous INT64 that rise from 0 to at most M. Only a matmul of integers has scales.
 *
 * With `splits_k` the offsets cut K instead, as for the weights' gradient: C[g] is the product of
 * group g's columns of A and rows of B. C is [groups, M, N] and B is [1, K, N]. It has no bias. */
enum { FH_GROUP_OFFSETS = FH_MATMUL_B + 1 };

struct fh_grouped_matmul {
    aclDataType dtype;                   /* as in fh_matmul */
    int bias, column_scales, row_scales; /* positions among the operands, or 0 */
    bool splits_k;
};

/* A sequence's numbers of query rows and keys. Row i sees the keys from i - before to i + after. */
struct fh_sequence {
    int64_t rows, keys, before, after;
};

/* softmax(scale * Q K' + bias_scale * bias) V, in FLOAT, with the axes of plan/attention.h. A key
 * is hidden outside the row's band, where the mask is not 0, and where the bias is -inf. A row that
 * sees no key is 0. `row_max` is a row's greatest score, at least -FLT_MAX, and `sum` is its sum of
 * exp(score - row_max). The forward step writes those two. The inputs have contiguous rows. */
enum { FH_QUERY = 1, FH_KEY, FH_VALUE, FH_MAX_HEAD_SIZE = 1024, FH_KV_BLOCK_UNIT = 16 };

/* The gradient's step writes the query's gradient, and has these operands too. */
enum { FH_ATTENTION_OUT = FH_VALUE + 1, FH_OUT_GRADIENT, FH_KEY_GRADIENT, FH_VALUE_GRADIENT };

struct fh_attention {
    float scale, bias_scale;
    double keep_probability;  /* of dropout */
    struct fh_sequence whole; /* a sequence that is not shortened by `lengths` */
    bool aligns_ends;         /* so a shorter sequence's band moves with its keys less its rows */
    /* The rest are positions among the operands, or 0. */
    int bias, mask, row_max, sum, bias_gradient;
    int dropout_mask; /* a byte for each score, which is 0 to drop it */
    int lengths;      /* each sequence's rows and keys, as two INT64; its later rows are 0 */
    /* With a paged KV cache, the first axis of K and V counts blocks of keys, whose size is a
     * multiple of FH_KV_BLOCK_UNIT. The table has a row of valid INT32 blocks for each sequence. */
    int block_table;
    /* The last columns of K, where they lie apart from the others, as MLA's rotary part does. Q has
     * the columns of both. */
    int key_tail;
};

enum fh_normaliser { FH_SOFTMAX, FH_LOG_SOFTMAX, FH_LAYER_NORM, FH_RMS_NORM };

struct fh_normalisation {
    enum fh_normaliser normaliser;
    double epsilon;
    int weight, bias, mean, rstd; /* positions among the operands, or 0 */
};

/* The mean and the variance of a line, by the shifted-data algorithm. */
struct fh_variance {
    double correction, rstd;
};

FH_ELEMENT struct fh_variance fh_variance_of(const struct fh_normalisation *norm, double sum,
                                             double squares, int64_t count, double epsilon)
{
    struct fh_variance moments;
    moments.correction = norm->normaliser == FH_LAYER_NORM ? sum / (double)count : 0;
    double variance = squares / (double)count - moments.correction * moments.correction;
    moments.rstd = 1 / sqrt((variance < 0 ? 0 : variance) + epsilon);
    return moments;
}
