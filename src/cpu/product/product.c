/* Matrix products: one BLAS call for each tile of the output, on our threads. The tiles depend on
 * the shapes and layouts alone. A matrix that BLAS cannot take as it is goes through a buffer. */
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"
#include "cpu/product/blas.h"
#include "cpu/reduction/lines.h"
#include "cpu/step.h"
#include "plan/matrices.h"

static int64_t cost(const struct fh_plan *plan)
{
    const struct fh_view *a = &plan->operands[1].view, *b = &plan->operands[2].view;
    return fh_cost_of(fh_plan_count(plan), a->dims[a->rank - 1]) + fh_cost_of(a->count, a->width) +
           fh_cost_of(b->count, b->width);
}

enum {
    BUFFER_BYTES = FH_SCRATCH_BYTES / 4,
    LARGEST_SIDE = 512,
    /* Each tile packs its parts of both inputs, which costs more the smaller it is. */
    SMALLEST_SIDE = 96,
    WANTED_TILES = 8,
};

struct operand {
    struct fh_matrix matrix;
    struct fh_blas_form form; /* with a lead of 0 if it goes through a buffer */
    int64_t width;
    struct fh_conversion conversion;
};

struct product_job {
    const struct fh_plan *plan;
    struct fh_layout batch;
    struct operand c, a, b;
    aclDataType dtype;
    int64_t width;
    int64_t rows, columns, inner; /* of a tile */
};

struct block {
    int64_t row, column, rows, columns;
};

/* Between a block and a dense buffer, which is transposed if the matrix lies that way. */
static struct fh_blas_matrix exchange(const struct product_job *job, const struct operand *operand,
                                      char *corner, struct block block, char *buffer, bool writes)
{
    const struct fh_matrix *matrix = &operand->matrix;
    bool flips = operand != &job->c && matrix->row_stride == 1 && matrix->column_stride != 1;
    int64_t lines = flips ? block.columns : block.rows, length = flips ? block.rows : block.columns;
    struct fh_layout layout = {
        1, {length}, {{(flips ? matrix->row_stride : matrix->column_stride) * operand->width}}};
    struct fh_line access;
    fh_open_reader(&access.reader, &layout, 1, 0, (int)operand->width);
    access.conversion = operand->conversion;
    for (int64_t line = 0; line < lines; line++) {
        char *own =
            corner + line * (flips ? matrix->column_stride : matrix->row_stride) * operand->width;
        char *dense = buffer + line * length * job->width;
        const char *read = writes ? dense : fh_read_line(&access, own, 0, length, dense);
        if (writes)
            fh_write_line(&access, own, 0, length, dense);
        else if (read != dense)
            memcpy(dense, read, (size_t)(length * job->width));
    }
    return (struct fh_blas_matrix){buffer, (int)length, flips};
}

static char *corner_of(const struct product_job *job, const struct operand *operand, int64_t number,
                       struct block block)
{
    const struct fh_matrix *matrix = &operand->matrix;
    return fh_view_data(&job->plan->operands[matrix->operand].view) +
           fh_offset_at(&job->batch, matrix->operand, number) +
           (block.row * matrix->row_stride + block.column * matrix->column_stride) * operand->width;
}

static struct fh_blas_matrix take(const struct product_job *job, const struct operand *operand,
                                  int64_t number, struct block block, char *buffer)
{
    char *corner = corner_of(job, operand, number, block);
    if (operand->form.lead > 0)
        return (struct fh_blas_matrix){corner, operand->form.lead, operand->form.is_transposed};
    return operand == &job->c ? (struct fh_blas_matrix){buffer, (int)block.columns, false}
                              : exchange(job, operand, corner, block, buffer, false);
}

static void multiply_tiles(void *data, int64_t begin, int64_t end)
{
    const struct product_job *job = data;
    const struct fh_matrix *whole = &job->c.matrix;
    int64_t down = fh_divide_up(whole->rows, job->rows),
            across = fh_divide_up(whole->columns, job->columns), depth = job->a.matrix.columns;
    char *scratch = fh_borrow_scratch();
    for (int64_t tile = begin; tile < end; tile++) {
        int64_t number = tile / (down * across), row = tile / across % down * job->rows,
                column = tile % across * job->columns;
        struct block block = {row, column, fh_min(job->rows, whole->rows - row),
                              fh_min(job->columns, whole->columns - column)};
        struct fh_blas_matrix c = take(job, &job->c, number, block, scratch);
        for (int64_t done = 0; done < depth; done += job->inner) {
            int64_t inner = fh_min(job->inner, depth - done);
            struct fh_blas_matrix a =
                take(job, &job->a, number, (struct block){row, done, block.rows, inner},
                     scratch + BUFFER_BYTES + FH_BUFFER_SLACK);
            struct fh_blas_matrix b =
                take(job, &job->b, number, (struct block){done, column, inner, block.columns},
                     scratch + 2 * (BUFFER_BYTES + FH_BUFFER_SLACK));
            fh_blas_product(job->dtype, c, a, b, (int)block.rows, (int)block.columns, (int)inner,
                            done > 0);
        }
        if (job->c.form.lead == 0)
            exchange(job, &job->c, corner_of(job, &job->c, number, block), block, scratch, true);
    }
    fh_return_scratch(scratch);
}

static void prepare(struct product_job *job, struct operand *operand, struct fh_matrix matrix)
{
    const struct fh_view *view = &job->plan->operands[matrix.operand].view;
    bool is_output = operand == &job->c;
    aclDataType promoted = job->plan->reduction.dtype;
    operand->matrix = matrix;
    operand->width = view->width;
    fh_begin_conversion(&operand->conversion, is_output ? job->dtype : view->dtype);
    if (!is_output || !fh_dtype_in(promoted, FH_FLT))
        fh_extend_conversion(&operand->conversion, promoted);
    fh_extend_conversion(&operand->conversion, is_output ? view->dtype : job->dtype);
    operand->form = fh_blas_form_of(job->plan, &matrix);
    if (view->dtype != job->dtype || (is_output && operand->form.is_transposed))
        operand->form.lead = 0;
}

/* Even tiles, whose sides are multiples of what BLAS kernels take at once. */
static int64_t side_for(int64_t size, int64_t tiles)
{
    return fh_min(size, fh_round_up(fh_divide_up(size, tiles), 16));
}

/* Returns how many there are. */
static int64_t cut_tiles(struct product_job *job)
{
    int64_t rows = job->c.matrix.rows, columns = job->c.matrix.columns,
            count = fh_layout_count(&job->batch);
    bool is_direct = job->a.form.lead > 0 && job->b.form.lead > 0 && job->c.form.lead > 0;
    int64_t largest = is_direct                     ? 2 * LARGEST_SIDE
                      : job->width == sizeof(float) ? LARGEST_SIDE
                                                    : LARGEST_SIDE / 2;
    int64_t down = fh_divide_up(rows, largest), across = fh_divide_up(columns, largest);
    while (count * down * across < WANTED_TILES &&
           fh_max(rows / down, columns / across) >= 2 * SMALLEST_SIDE)
        *(rows / down > columns / across ? &down : &across) *= 2;
    job->rows = side_for(rows, down);
    job->columns = side_for(columns, across);
    job->inner = is_direct ? INT32_MAX : largest;
    return count * fh_divide_up(rows, job->rows) * fh_divide_up(columns, job->columns);
}

static void multiply(const struct fh_plan *plan)
{
    struct fh_matrices matrices;
    fh_find_matrices(plan, &matrices);
    struct product_job job = {plan, matrices.batch,
                              .dtype = fh_summed_as(plan->reduction.dtype).dtype};
    job.width = fh_dtype_width(job.dtype);
    prepare(&job, &job.c, matrices.c);
    prepare(&job, &job.a, matrices.a);
    prepare(&job, &job.b, matrices.b);
    fh_parallel_for(cut_tiles(&job), fh_threads_for(cost(plan)), multiply_tiles, &job);
}

const struct fh_cpu_step fh_cpu_product_step = {multiply, .cost = cost,
                                                .open_library = fh_open_blas};
