#include "cpu/matmul/tiny.h"

#include "cpu/kernels/matmul.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/matmul/blocks.h"
#include "cpu/step.h"

/* With this few rows and this short a K, the other kernels have one accumulator and use no BF16
 * instructions either, so the bits are the same. */
enum { MOST_PRODUCTS = 256, MOST_ROWS = FH_MOST_DOT_ROWS };
_Static_assert((int)MOST_PRODUCTS < FH_MIN_INTERLEAVED_K, "one accumulator");

static void multiply_run(void *data, int64_t begin, int64_t end)
{
    struct fh_matmul_block block = *(const struct fh_matmul_block *)data;
    const struct fh_matrices *m = block.matrices;
    const struct fh_layout *batch = &m->batch;
    struct fh_tiny_batch run = {.a_pitch = batch->stride_bytes[m->a.operand][0],
                                .b_pitch = batch->stride_bytes[m->b.operand][0],
                                .out_pitch = batch->stride_bytes[m->c.operand][0],
                                .bias_pitch = batch->stride_bytes[m->bias.operand][0],
                                m->c.rows,
                                m->c.columns,
                                m->a.columns};
    for (block.number = begin; block.number < end; block.number += run.count) {
        run.count = fh_min(end - block.number, batch->dims[0] - block.number % batch->dims[0]);
        run.a = fh_cells_of(&block, &m->a);
        run.b = fh_cells_of(&block, &m->b);
        run.epilogue = fh_epilogue_of(&block);
        fh_machine.kernels->matmul->multiply_tiny(&run);
    }
}

bool fh_multiply_tiny(const struct fh_step *step, const struct fh_matrices *matrices)
{
    const struct fh_matrix *c = &matrices->c;
    int64_t products = fh_cost_of(c->rows * c->columns, matrices->a.columns);
    if (products > MOST_PRODUCTS || c->rows > MOST_ROWS || !fh_dtype_in(step->matmul.dtype, FH_FLT))
        return false;
    for (int i = 0; i < step->operand_count; i++)
        if (step->operands[i].view.dtype != step->matmul.dtype)
            return false;
    int64_t count = fh_layout_count(&matrices->batch);
    fh_parallel_for(count, fh_threads_for(fh_cost_of(count, products * FH_STRIDED_COST)),
                    multiply_run, &(struct fh_matmul_block){.step = step, matrices});
    return true;
}
