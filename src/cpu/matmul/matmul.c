/* Matmul: choosing a method, and sharing blocks of C among threads. The order of summation does
 * not depend on the blocks. */
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"
#include "cpu/machine/work_stealing.h"
#include "cpu/matmul/dense.h"
#include "cpu/matmul/dot.h"
#include "cpu/matmul/floats.h"
#include "cpu/matmul/tiny.h"
#include "cpu/step.h"

struct matmul_job {
    const struct fh_step *step;
    struct fh_matrices matrices;
    struct fh_matmul_method method;
    int64_t down, across; /* blocks in a matrix */
};

static int64_t cost(const struct fh_step *step)
{
    const struct fh_view *a = &step->operands[1].view, *b = &step->operands[2].view;
    return fh_cost_of(fh_step_count(step), a->dims[a->rank - 1] + fh_step_output(step)->width) +
           fh_cost_of(a->count, a->width) + fh_cost_of(b->count, b->width);
}

/* Where a block starts, when they are as even as whole units allow. */
static int64_t start_of(int64_t block, int64_t blocks, int64_t size, int64_t unit)
{
    int64_t units = fh_divide_up(size, unit);
    return fh_min(size, (units / blocks * block + fh_min(block, units % blocks)) * unit);
}

static void multiply_blocks(void *data, struct fh_cursor *cursor)
{
    const struct matmul_job *job = data;
    const struct fh_matrix *c = &job->matrices.c;
    char *scratch = fh_borrow_scratch();
    for (int64_t i, previous = -1; fh_next_iteration(cursor, &i); previous = i / job->across) {
        int64_t down = i / job->across % job->down, across = i % job->across;
        struct fh_matmul_block block = {
            job->step,
            &job->matrices,
            i / job->across / job->down,
            .row = start_of(down, job->down, c->rows, job->method.row_unit),
            .column = start_of(across, job->across, c->columns, job->method.column_unit),
            .has_packed_a = job->method.keeps_a && previous == i / job->across};
        block.rows = start_of(down + 1, job->down, c->rows, job->method.row_unit) - block.row;
        block.columns =
            start_of(across + 1, job->across, c->columns, job->method.column_unit) - block.column;
        job->method.multiply(&block, scratch);
    }
    fh_return_scratch(scratch);
}

/* Cuts C until every thread has about as many blocks, and returns their number. Each block packs
 * its own parts of A and B, so the longer side is cut first. */
static int64_t cut_blocks(struct matmul_job *job, int threads)
{
    const struct fh_matrix *c = &job->matrices.c;
    const struct fh_matmul_method *method = &job->method;
    job->down = fh_divide_up(c->rows, method->most_rows);
    job->across = fh_divide_up(c->columns, method->most_columns);
    for (;;) {
        int64_t count = fh_layout_count(&job->matrices.batch) * job->down * job->across;
        bool cuts_rows = job->down < fh_divide_up(c->rows, method->row_unit),
             cuts_columns = job->across < fh_divide_up(c->columns, method->column_unit);
        if (-count % threads + threads <= count / 16 || count % threads == 0 ||
            (!cuts_rows && !cuts_columns))
            return count;
        int64_t columns =
            c->columns / (method->keeps_a ? fh_min(job->across, threads) : job->across);
        ++*(cuts_rows && (!cuts_columns || c->rows / job->down > columns) ? &job->down
                                                                          : &job->across);
    }
}

static void multiply(const struct fh_step *step)
{
    enum { FEW = 12 };
    struct matmul_job job; /* not cleared: it is large */
    struct fh_matrices *m = &job.matrices;
    job.step = step;
    fh_find_matrices(step, m);
    /* The kernels' vectors run along the columns, so transpose a C that has few. */
    if (m->c.columns <= FEW && m->c.columns < m->c.rows)
        fh_transpose_matrices(m);
    if (fh_multiply_tiny(step, m) || fh_multiply_as_dots(step, m))
        return;
    job.method =
        fh_dtype_in(step->matmul.dtype, FH_FLT) ? fh_method_for_floats(step, m) : fh_dense_method;
    int threads = fh_threads_for(cost(step));
    fh_steal_work(cut_blocks(&job, threads), threads, multiply_blocks, &job);
}

const struct fh_cpu_step fh_cpu_matmul_step = {multiply, .cost = cost};
