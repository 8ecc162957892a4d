/* Whole factorisations and solves, by LAPACK, on a column-major copy in double precision. Threads
 * share the matrices of a batch if there are enough, and else the tiles of each. */
#include <float.h>
#include <stdatomic.h>

#include "cpu/kernels/kernels.h"
#include "cpu/linalg/tiled.h"
#include "cpu/machine/parallel.h"
#include "cpu/step.h"
#include "math/number.h"

/* An SVD is U S V' of a matrix that is not wide. That of a tall one starts with a QR, and goes on
 * with R. */
struct svd {
    struct fh_columns input, u, vt;
    double *values, *work;
    int *integers;
    int work_size;
};

/* One matrix of the batch, and the memory in which it is factored. */
struct problem {
    const struct fh_step *step;
    int64_t number;
    bool is_transposed; /* then so are the copy and the results */
    struct fh_factors factors;
    struct fh_columns tiles; /* one for each thread, of a result that is made tile by tile */
    struct svd svd;
};

struct batch {
    struct problem model; /* with no memory yet */
    int64_t count, slot_bytes;
    int threads; /* that share the matrices */
    atomic_llong failures;
};

static const int64_t *sizes_of(const struct fh_step *step, int operand)
{
    const struct fh_view *view = &step->operands[operand].view;
    return view->dims + view->rank - 2;
}

static bool is_present(const struct fh_step *step, int operand)
{
    return step->operands[operand].access;
}

/* Where an operand's part of this problem starts. Every operand begins with the axes of the batch.
 */
static char *start_of(const struct problem *own, int operand)
{
    const struct fh_view *view = &own->step->operands[operand].view;
    int64_t offset = 0, number = own->number;
    for (int axis = own->step->operands[FH_MATRIX_A].view.rank - 3; axis > 0; axis--) {
        offset += number % view->dims[axis] * view->strides[axis];
        number /= view->dims[axis];
    }
    return fh_view_data(view) + (offset + number * view->strides[0]) * view->width;
}

static struct fh_strided_matrix matrix_of(const struct problem *own, int operand)
{
    const struct fh_view *view = &own->step->operands[operand].view;
    const int64_t *strides = view->strides + view->rank - 2, *sizes = sizes_of(own->step, operand);
    return (struct fh_strided_matrix){start_of(own, operand), view->dtype,
                                      sizes[0] > 1 ? strides[0] * view->width : 0,
                                      sizes[1] > 1 ? strides[1] * view->width : 0};
}

static struct fh_columns columns_of_a(const struct problem *own, int first, int count)
{
    return fh_block_of(own->factors.a, 0, first, own->factors.a.rows, count);
}

static struct fh_columns tile_of(const struct problem *own, int thread, int count)
{
    return fh_block_of(own->tiles, 0, thread * own->factors.width, own->tiles.rows, count);
}

static void load_tile(const void *job, int thread, int first, int count)
{
    (void)thread;
    const struct problem *own = job;
    struct fh_strided_matrix a = matrix_of(own, FH_MATRIX_A);
    fh_load_columns(columns_of_a(own, first, count),
                    fh_from_column(own->is_transposed ? fh_strided_transpose(a) : a, first));
}

static void store_solution(const void *job, int thread, int first, int count)
{
    const struct problem *own = job;
    const struct fh_factorisation *trsm = &own->step->factorisation;
    struct fh_columns tile = tile_of(own, thread, count);
    fh_load_columns(tile, fh_from_column(matrix_of(own, FH_MATRIX_B), first));
    fh_solve_triangle(own->factors.lapack, trsm->is_upper ? "U" : "L",
                      trsm->has_unit_diagonal ? "U" : "N", own->factors.a, tile);
    fh_store_columns(fh_from_column(matrix_of(own, 0), first), tile);
}

/* The row of A that the pivots have moved to `row`. */
static int original_row(const int *pivots, int row)
{
    for (int stage = row; stage >= 0; stage--)
        row = row == stage ? pivots[stage] - 1 : row == pivots[stage] - 1 ? stage : row;
    return row;
}

/* The columns are permuted last, so that the solve with L can skip the identity's leading zeros. */
static void store_inverse(const void *job, int thread, int first, int count)
{
    const struct problem *own = job;
    const struct fh_factors *lu = &own->factors;
    struct fh_columns tile = tile_of(own, thread, count);
    struct fh_strided_matrix out = matrix_of(own, 0);
    int rest = tile.rows - first;
    fh_set_identity(tile, first);
    fh_solve_triangle(lu->lapack, "L", "U", fh_block_of(lu->a, first, first, rest, rest),
                      fh_block_of(tile, first, 0, rest, count));
    fh_solve_triangle(lu->lapack, "U", "N", lu->a, tile);
    /* This is the inverse of the transpose, so the scattered columns are rows of the result. */
    for (int i = 0; i < count; i++)
        fh_store_columns(
            fh_from_column(fh_strided_transpose(out), original_row(lu->pivots, first + i)),
            fh_block_of(tile, 0, i, tile.rows, 1));
}

static void store_number(const struct problem *own, int operand, double real, double imaginary)
{
    fh_store_number(own->step->operands[operand].view.dtype, start_of(own, operand),
                    fh_load_number(ACL_COMPLEX128, (double[]){real, imaginary}));
}

static void store_slogdet(const struct problem *own)
{
    struct fh_columns lu = own->factors.a;
    double real = 1, imaginary = 0, log_size = 0;
    for (int i = 0; i < lu.rows; i++) {
        const double *pivot = fh_element_at(lu, i, i);
        double x = pivot[0], y = lu.parts == 2 ? pivot[1] : 0,
               size = y == 0 ? fabs(x) : hypot(x, y);
        double divisor = own->factors.pivots[i] == i + 1 ? size : -size, earlier = real;
        log_size += log(size);
        if (lu.parts == 1) {
            real *= ((x > 0) - (x < 0)) * copysign(1, divisor);
        } else if (size == 0) {
            real = imaginary = 0;
        } else {
            real = earlier * (x / divisor) - imaginary * (y / divisor);
            imaginary = earlier * (y / divisor) + imaginary * (x / divisor);
        }
    }
    store_number(own, 0, real + 0, imaginary);
    store_number(own, 1, log_size, 0);
}

static void store_cholesky(const void *job, int thread, int first, int count)
{
    (void)thread;
    const struct problem *own = job;
    fh_clear_above_diagonal(columns_of_a(own, first, count), first);
    fh_store_columns(fh_from_column(fh_strided_transpose(matrix_of(own, 0)), first),
                     columns_of_a(own, first, count));
}

/* Later reflectors leave these columns of the identity as they are. */
static void store_q(const void *job, int thread, int first, int count)
{
    const struct problem *own = job;
    struct fh_columns tile = tile_of(own, thread, count);
    fh_set_identity(tile, first);
    fh_apply_q(&own->factors, thread, (int)fh_min(first + count, own->factors.a.count), tile);
    fh_store_columns(fh_from_column(matrix_of(own, 0), first), tile);
}

/* This overwrites the reflectors. */
static void store_r(const void *job, int thread, int first, int count)
{
    (void)thread;
    const struct problem *own = job;
    struct fh_columns r =
        fh_block_of(own->factors.a, 0, first, (int)sizes_of(own->step, 1)[0], count);
    fh_clear_below_diagonal(r, first);
    fh_store_columns(fh_from_column(matrix_of(own, 1), first), r);
}

static bool starts_with_qr(struct fh_columns a)
{
    return a.rows > a.count;
}

/* The operand that gets the left singular vectors of the copy. The other gets the right ones. */
static int left_operand(const struct problem *own)
{
    return own->is_transposed ? 2 : 1;
}

/* Q times the U of R, or times the identity in the columns that complete the basis. */
static void store_left_vectors(const void *job, int thread, int first, int count)
{
    const struct problem *own = job;
    struct fh_columns tile = tile_of(own, thread, count), u = own->svd.u;
    fh_set_identity(tile, first);
    for (int i = 0; i < fh_min(count, u.count - first); i++)
        memcpy(fh_element_at(tile, 0, i), fh_element_at(u, 0, first + i),
               (size_t)u.rows * sizeof(double));
    if (starts_with_qr(own->factors.a))
        fh_apply_q(&own->factors, thread, u.count, tile);
    fh_store_columns(fh_from_column(matrix_of(own, left_operand(own)), first), tile);
}

static bool lies_within(struct fh_columns matrix, double bound)
{
    bool is_so = true;
    for (int column = 0; column < matrix.count; column++)
        for (int row = 0; row < matrix.rows; row++)
            is_so &= fabs(*fh_element_at(matrix, row, column)) <= bound;
    return is_so;
}

static void fill_with_nan(struct fh_columns matrix)
{
    for (int column = 0; column < matrix.count; column++)
        for (int row = 0; row < matrix.rows; row++)
            *fh_element_at(matrix, row, column) = NAN;
}

/* With the size -1, it only writes to `work` what size it would like. Returns LAPACK's `info`. */
static int gesdd(const struct problem *own, bool is_single, double *work, int work_size)
{
    const struct svd *svd = &own->svd;
    int info = 0;
    own->factors.lapack->gesdd[is_single](is_present(own->step, 1) ? "S" : "N", &svd->input.rows,
                                          &svd->input.count, svd->input.data, &svd->input.lead,
                                          svd->values, svd->u.data, &svd->u.lead, svd->vt.data,
                                          &svd->vt.lead, work, &work_size, svd->integers, &info, 1);
    return info;
}

/* False if there is none. A large one is bound by memory, on one thread, so it is made in FLOAT, as
 * PyTorch's is. */
static bool find_svd(const struct problem *own, struct fh_columns values)
{
    enum { LEAST_SINGLE_SIZE = 192 };
    const struct svd *svd = &own->svd;
    bool is_single = values.rows >= LEAST_SINGLE_SIZE && lies_within(svd->input, FLT_MAX);
    /* LAPACK would print a complaint about a NaN or an infinity. A QR passes either on to R. */
    if (!is_single)
        return lies_within(svd->input, DBL_MAX) &&
               gesdd(own, false, svd->work, svd->work_size) == 0;
    fh_narrow_columns(svd->input);
    if (gesdd(own, true, svd->work, svd->work_size) != 0)
        return false;
    fh_widen_columns(values);
    fh_widen_columns(svd->u);
    fh_widen_columns(svd->vt);
    return true;
}

static void store_svd(const struct problem *own)
{
    const struct svd *svd = &own->svd;
    struct fh_columns a = own->factors.a, values = {svd->values, a.count, 1, a.count, 1};
    if (starts_with_qr(a)) {
        fh_factor_qr(&own->factors);
        for (int column = 0; column < a.count; column++)
            memcpy(fh_element_at(svd->input, 0, column), fh_element_at(a, 0, column),
                   (size_t)(column + 1) * sizeof(double));
        fh_clear_below_diagonal(svd->input, 0);
    }
    if (!find_svd(own, values)) {
        fill_with_nan(values);
        fill_with_nan(svd->u);
        fill_with_nan(svd->vt);
    }
    const struct fh_view *out = fh_step_output(own->step);
    fh_store_columns(
        (struct fh_strided_matrix){start_of(own, 0), out->dtype,
                                   a.count > 1 ? out->strides[out->rank - 1] * out->width : 0, 0},
        values);
    if (!is_present(own->step, 1))
        return;
    fh_share_tiles(&own->factors, 0, (int)sizes_of(own->step, left_operand(own))[1],
                   store_left_vectors, own);
    fh_store_columns(fh_strided_transpose(matrix_of(own, 3 - left_operand(own))), svd->vt);
}

/* All but the store of a Cholesky factor. False if there is none. */
static bool solve(const struct problem *own)
{
    const struct fh_factors *factors = &own->factors;
    const struct fh_step *step = own->step;
    fh_share_tiles(factors, 0, factors->a.count, load_tile, own);
    switch (step->factorisation.routine) {
    case FH_INVERSE:
        fh_factor_lu(factors);
        fh_share_tiles(factors, 0, factors->a.count, store_inverse, own);
        break;
    case FH_SLOGDET:
        fh_factor_lu(factors);
        store_slogdet(own);
        break;
    case FH_CHOLESKY:
        return fh_factor_cholesky(factors);
    case FH_QR:
        fh_factor_qr(factors);
        if (is_present(step, 0))
            fh_share_tiles(factors, 0, (int)sizes_of(step, 0)[1], store_q, own);
        fh_share_tiles(factors, 0, factors->a.count, store_r, own);
        break;
    case FH_SVD:
        store_svd(own);
        break;
    case FH_TRSM:
        fh_share_tiles(factors, 0, (int)sizes_of(step, 0)[1], store_solution, own);
        break;
    }
    return true;
}

/* Hands out the parts of a slot of the scratch memory. With no start, it only measures them. */
struct slot {
    char *start;
    int64_t bytes;
};

/* Parts start at cache lines, since the order of a sum in BLAS may depend on alignment. */
static void *take(struct slot *slot, int64_t count, size_t width)
{
    char *part = slot->start ? slot->start + slot->bytes : NULL;
    slot->bytes += fh_round_up(count * (int64_t)width, FH_CACHE_LINE);
    return part;
}

/* Long columns are an odd number of lines apart, so that a row is spread over the cache's sets. */
static struct fh_columns take_columns(struct slot *slot, int rows, int count, int parts)
{
    enum { LINE = FH_CACHE_LINE / sizeof(double) };
    int lead = rows < 8 * LINE ? rows : (int)fh_round_up(rows, LINE) | LINE;
    return (struct fh_columns){take(slot, (int64_t)lead * count * parts, sizeof(double)), rows,
                               count, lead, parts};
}

/* Returns the bytes that the slot takes. */
static int64_t place(struct problem *own, struct slot slot)
{
    enum fh_lapack_routine routine = own->step->factorisation.routine;
    struct fh_factors *factors = &own->factors;
    int rows = factors->a.rows, count = factors->a.count, parts = factors->a.parts;
    int width = factors->width, tile_columns = factors->threads * width;
    factors->a = take_columns(&slot, rows, count, parts);
    if (routine == FH_INVERSE || routine == FH_SLOGDET)
        factors->pivots = take(&slot, rows, sizeof(int));
    if (routine == FH_QR || routine == FH_SVD) {
        factors->t = take_columns(&slot, width, (int)fh_min(rows, count), parts);
        factors->work = take(&slot, (int64_t)tile_columns * width * parts, sizeof(double));
    }
    if (routine != FH_SLOGDET && routine != FH_CHOLESKY)
        own->tiles = take_columns(&slot, rows, tile_columns, parts);
    if (routine == FH_SVD) {
        struct svd *svd = &own->svd;
        int vectors = is_present(own->step, 1) ? count : 0;
        svd->input = starts_with_qr(factors->a) ? take_columns(&slot, count, count, 1) : factors->a;
        svd->u = take_columns(&slot, count, vectors, 1);
        svd->vt = take_columns(&slot, count, vectors, 1);
        svd->values = take(&slot, count, sizeof(double));
        svd->integers = take(&slot, 8 * (int64_t)count, sizeof(int));
        svd->work = take(&slot, svd->work_size, sizeof(double));
    }
    return slot.bytes;
}

static int64_t cost(const struct fh_step *step)
{
    const int64_t *sizes = sizes_of(step, FH_MATRIX_A);
    int64_t passes = fh_min(sizes[0], sizes[1]) + FH_UPDATE_COST;
    return fh_cost_of(fh_cost_of(fh_step_count(step) + fh_step_output(step)->count, passes),
                      step->factorisation.routine == FH_SVD ? 8 : 1);
}

/* Wide tiles suit gemm, and narrow ones leave more of them to share. */
static int tile_width(int64_t columns)
{
    return columns >= 1024 ? 128 : columns >= 256 ? 64 : 32;
}

static void plan_batch(const struct fh_step *step, struct batch *batch)
{
    enum fh_lapack_routine routine = step->factorisation.routine;
    const struct fh_view *a = &step->operands[FH_MATRIX_A].view;
    const int64_t *sizes = sizes_of(step, FH_MATRIX_A);
    bool is_complex = fh_dtype_in(a->dtype, FH_CPLX),
         is_transposed = routine == FH_CHOLESKY || routine == FH_INVERSE ||
                         (routine == FH_SVD && sizes[0] < sizes[1]);
    int rows = (int)sizes[is_transposed], columns = (int)sizes[!is_transposed];
    int threads = (int)fh_min(fh_threads_for(cost(step)), fh_open_lapack());
    int width = tile_width(routine == FH_TRSM ? sizes_of(step, 0)[1] : columns);
    batch->count = a->count / rows / columns;
    /* Most of an SVD is one call, which only one thread can make. */
    bool shares_tiles = routine == FH_SVD ? batch->count == 1 : batch->count < threads;
    batch->threads = shares_tiles ? 1 : (int)fh_min(threads, batch->count);
    batch->model = (struct problem){step, .is_transposed = is_transposed,
                                    .factors = {fh_lapack_for(is_complex),
                                                {NULL, rows, columns, .parts = 1 + is_complex},
                                                width,
                                                .threads = shares_tiles ? threads : 1}};
    batch->slot_bytes = place(&batch->model, (struct slot){NULL, 0});
    if (routine == FH_SVD) {
        double wanted = 0;
        gesdd(&batch->model, false, &wanted, -1);
        batch->model.svd.work_size = (int)wanted;
        batch->slot_bytes = place(&batch->model, (struct slot){NULL, 0});
    }
    batch->failures = 0;
}

/* No Cholesky factor is written unless all exist, so each keeps a slot until then. */
static bool keeps_every_matrix(const struct fh_step *step)
{
    return step->factorisation.routine == FH_CHOLESKY;
}

static int64_t scratch_bytes(const struct fh_step *step)
{
    struct batch batch;
    plan_batch(step, &batch);
    return FH_CACHE_LINE +
           fh_cost_of(batch.slot_bytes, keeps_every_matrix(step) ? batch.count : batch.threads);
}

/* Goes on to a matrix of the batch. Where every matrix is kept, that changes the slot too. */
static void move_to(const struct batch *batch, struct problem *own, int64_t number)
{
    if (keeps_every_matrix(own->step))
        own->factors.a.data += (number - own->number) * batch->slot_bytes / (int64_t)sizeof(double);
    own->number = number;
}

static struct problem problem_in(const struct batch *batch, int64_t slot)
{
    struct problem own = batch->model;
    char *start = own.step->scratch + -(uintptr_t)own.step->scratch % FH_CACHE_LINE;
    place(&own, (struct slot){start + slot * batch->slot_bytes, 0});
    return own;
}

static void solve_shares(void *data, int64_t begin, int64_t end)
{
    struct batch *batch = data;
    struct problem own = problem_in(batch, keeps_every_matrix(batch->model.step) ? 0 : begin);
    int64_t each = fh_divide_up(batch->count, batch->threads);
    for (int64_t number = begin * each; number < fh_min(end * each, batch->count); number++) {
        move_to(batch, &own, number);
        if (!solve(&own))
            batch->failures++;
    }
}

static void store_kept_matrices(void *data, int64_t begin, int64_t end)
{
    struct problem own = problem_in(data, 0);
    for (int64_t number = begin; number < end; number++) {
        move_to(data, &own, number);
        fh_share_tiles(&own.factors, 0, own.factors.a.count, store_cholesky, &own);
    }
}

static bool factorise(const struct fh_step *step, struct fh_fault *fault)
{
    struct batch batch;
    plan_batch(step, &batch);
    fh_lock_lapack();
    fh_parallel_for(batch.threads, batch.threads, solve_shares, &batch);
    fh_unlock_lapack();
    if (keeps_every_matrix(step) && batch.failures == 0)
        fh_parallel_for(batch.count, batch.threads, store_kept_matrices, &batch);
    *fault = (struct fh_fault){.index = batch.failures,
                               .assertion =
                                   "self is not positive definite: the number of such matrices"};
    return batch.failures == 0;
}

/* Below these sizes, LAPACK's calls take longer than the decomposition's arithmetic. The size of
 * the batch has no say, so that a matrix gives the same bits in any. */
static const int least_sizes[] = {[FH_INVERSE] = 12, [FH_SLOGDET] = 12, [FH_CHOLESKY] = 1,
                                  [FH_QR] = 12,      [FH_SVD] = 8,      [FH_TRSM] = 12};

static bool takes(const struct fh_step *step)
{
    /* LAPACK counts in 32 bits, and an SVD's work is a few times the square of the lesser size. */
    enum { MOST_SIZE = 1 << 30, MOST_SVD_SIZE = 20000 };
    enum fh_lapack_routine routine = step->factorisation.routine;
    const int64_t *sizes = sizes_of(step, FH_MATRIX_A);
    int64_t lesser = fh_min(sizes[0], sizes[1]), greater = fh_max(sizes[0], sizes[1]);
    if (routine == FH_TRSM && sizes_of(step, 0)[1] > MOST_SIZE)
        return false;
    return greater >= least_sizes[routine] && greater <= MOST_SIZE &&
           lesser <= (routine == FH_SVD ? MOST_SVD_SIZE : 1 << 20) && fh_open_lapack() > 0;
}

const struct fh_cpu_step fh_cpu_factorisation_step = {
    .run_or_fault = factorise, .cost = cost, .scratch_bytes = scratch_bytes, .takes = takes};
