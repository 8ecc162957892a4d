/*
 * The short-time Fourier transform. With n = n1 n2, a frame's transform is two rounds of real
 * matmuls, as in Bailey's four-step FFT: one of length n1, and for each of its results one of
 * length n2.
 */
#include "base/integers.h"
#include "ops/core/expressions.h"
#include "ops/core/reshape.h"

enum { PARTS = 2 };
/* These bound the tables of twiddle factors. */
enum { MOST_LENGTH = 16384, MOST_FACTOR = 2048 };

/* Complex numbers in a temporary, with an axis for their parts. */
static fh_value as_reals(struct fh_call *call, fh_value numbers, aclDataType real)
{
    struct fh_value_data *reals = fh_derive(call, numbers);
    reals->view.dtype = real;
    reals->view.width /= PARTS;
    reals->view.dims[reals->view.rank++] = PARTS;
    fh_make_dense(&reals->view);
    fh_remeasure(&reals->view);
    return reals;
}

/* Matrices that multiply a row of `length` numbers, each of `parts` reals, by exp(-2 pi i j k / n),
 * where k = batch + batches * column. */
static fh_value twiddles(struct fh_call *call, aclDataType dtype, int64_t n, int64_t batches,
                         int64_t length, int64_t parts)
{
    int64_t dims[] = {batches, length * parts, length * PARTS}, count = dims[0] * dims[1] * dims[2];
    double(*roots)[PARTS] = fh_call_memory(call, (size_t)n * sizeof *roots),
    *table = fh_call_memory(call, (size_t)count * sizeof *table), *next = table;
    if (!table)
        return &call->spare;
    for (int64_t i = 0; i < n; i++)
        sincos(-2 * M_PI * (double)i / (double)n, &roots[i][1], &roots[i][0]);
    for (int64_t batch = 0; batch < batches; batch++)
        for (int64_t row = 0; row < dims[1]; row++)
            for (int64_t column = 0; column < length; column++) {
                const double *root = roots[row / parts * (batch + batches * column) % n];
                *next++ = row % parts ? -root[1] : root[0];
                *next++ = row % parts ? root[0] : root[1];
            }
    return fh_converted(
        call,
        fh_in_shape(call, fh_host_vector(call, "the twiddle factors", ACL_DOUBLE, count, table), 3,
                    dims),
        dtype);
}

static fh_value swapped(struct fh_call *call, fh_value value, const int64_t *dims, int one,
                        int other)
{
    return fh_with_axes_swapped(call, fh_in_shape(call, value, 4, dims), one, other);
}

/* From [frames, n, parts] to [n, frames, 2]. */
static fh_value transform(struct fh_call *call, fh_value frames, int64_t n1)
{
    aclDataType dtype = frames->view.dtype;
    int64_t count = frames->view.dims[0], n = frames->view.dims[1], n2 = n / n1,
            parts = frames->view.dims[2];
    fh_value rows =
                 fh_in_shape(call, swapped(call, frames, (int64_t[]){count, n1, n2, parts}, 1, 2),
                             3, (int64_t[]){1, count * n2, n1 * parts}),
             first = fh_matmul(call, dtype, rows, twiddles(call, dtype, n1, 1, n1, parts));
    rows = fh_in_shape(call, swapped(call, first, (int64_t[]){1, count * n2, n1, PARTS}, 1, 2), 3,
                       (int64_t[]){n1, count, n2 * PARTS});
    fh_value second = fh_matmul(call, dtype, rows, twiddles(call, dtype, n, n1, n2, PARTS));
    return fh_in_shape(
        call,
        fh_with_axes_swapped(call, swapped(call, second, (int64_t[]){n1, count, n2, PARTS}, 0, 2),
                             1, 2),
        3, (int64_t[]){n, count, PARTS});
}

/* The least factor whose square is at least n, so that the second round's table is small. */
static int64_t first_length(int64_t n)
{
    int64_t n2 = (int64_t)sqrt((double)n);
    while (n % n2 != 0)
        n2--;
    return n / n2;
}

/* A window that is shorter than a frame lies in its middle. */
static fh_value padded_window(struct fh_call *call, fh_value window, int64_t length, int64_t n,
                              aclDataType dtype, double scale)
{
    fh_value padded = fh_store(call, fh_temporary(call, dtype, 1, &n), FH_NUMBER(0));
    fh_store(call, fh_slice(call, padded, 0, (n - length) / 2, length),
             window ? FH_OF(MUL, window, FH_NUMBER(scale)) : FH_NUMBER(scale));
    return padded;
}

FH_OPERATOR(aclStft, ("acl_stft.h", FH_F32 | FH_F64 | FH_CPLX), FH_IN(self),
            FH_OPTIONAL_IN(windowOptional), FH_OUT(out), FH_PLAIN(int64_t, nFft),
            FH_PLAIN(int64_t, hopLength), FH_PLAIN(int64_t, winLength), FH_PLAIN(bool, normalized),
            FH_PLAIN(bool, onesided), FH_PLAIN(bool, returnComplex))
{
    aclDataType dtype = self->view.dtype;
    bool is_complex = fh_dtype_in(dtype, FH_CPLX),
         is_wide = self->view.width == (is_complex ? 16 : 8);
    aclDataType real = is_wide ? ACL_DOUBLE : ACL_FLOAT,
                pair = is_wide ? ACL_COMPLEX128 : ACL_COMPLEX64;
    FH_TRY(fh_check_listed(call, self));
    FH_TRY(fh_check_rank(self, 1, 2));
    FH_TRY(fh_check_dtype(call, windowOptional, FH_DTYPE(dtype) | FH_F32 | FH_F64));
    FH_TRY(fh_check_dtype(call, out, FH_DTYPE(returnComplex ? pair : real)));
    int last = self->view.rank - 1;
    FH_TRY(fh_check_choice("nFft", nFft, 1, self->view.dims[last], "1 to the length of self"));
    FH_TRY(fh_check_choice("hopLength", hopLength, 1, INT64_MAX, "positive"));
    FH_TRY(fh_check_choice("winLength", winLength, 1, nFft, "1 to nFft"));
    FH_TRY(fh_check_choice("onesided", onesided, 0, !is_complex, "false for a complex input"));
    FH_TRY(fh_check_shape(windowOptional, 1, &winLength));
    int64_t n1 = nFft <= MOST_LENGTH ? first_length(nFft) : nFft;
    if (nFft > MOST_LENGTH || n1 > MOST_FACTOR)
        return FH_REFUSE_AS_GAP("nFft is %" PRId64
                                "; it must be a product of two numbers under 2049, "
                                "and at most 16384",
                                nFft);
    int64_t signals = last ? self->view.dims[0] : 1,
            count = (self->view.dims[last] - nFft) / hopLength + 1,
            dims[] = {signals, onesided ? nFft / 2 + 1 : nFft, count, PARTS};
    FH_TRY(fh_check_shape(out, last + 3 - returnComplex, dims + !last));
    if (signals == 0)
        return 0;

    struct fh_value_data *frames =
        fh_derive(call, fh_with_axis_at(call, fh_with_rank(call, self, 2), 1));
    frames->view.dims[1] = count;
    frames->view.dims[2] = nFft;
    frames->view.strides[1] = count > 1 ? hopLength * frames->view.strides[2] : 0;
    FH_TRY(fh_check_size(&frames->view));
    fh_value window = padded_window(call, windowOptional, winLength, nFft, dtype,
                                    normalized ? 1 / sqrt((double)nFft) : 1),
             windowed = fh_in_shape(call, FH_OF(MUL, frames, window), 2,
                                    (int64_t[]){signals * count, nFft}),
             bins = transform(call,
                              is_complex ? as_reals(call, windowed, real)
                                         : fh_with_axis_at(call, windowed, 2),
                              n1);
    bins = swapped(call, fh_slice(call, bins, 0, 0, dims[1]),
                   (int64_t[]){dims[1], signals, count, PARTS}, 0, 1);
    if (!returnComplex) {
        fh_store(call, fh_with_rank(call, out, 4), bins);
        return 0;
    }
    fh_value numbers = fh_temporary(call, pair, 3, dims);
    fh_store(call, as_reals(call, numbers, real), bins);
    fh_store(call, fh_with_rank(call, out, 3), numbers);
    return 0;
}
