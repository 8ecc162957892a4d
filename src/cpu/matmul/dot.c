#include "cpu/matmul/dot.h"

#include <stdalign.h>

#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/matmul/inputs.h"
#include "cpu/step.h"

enum { MOST_ELEMENTS = 4, LEAST_K = 16 * FH_MAX_K_BLOCK, BLOCKS_AT_ONCE = 512 };

/* Each K block's accumulators are kept, so that they join the total in the usual order. */
struct dot {
    aclDataType dtype;
    const char *a, *b;
    int64_t k_size;
    int k_block_size;
    float (*accumulators)[FH_ACCUMULATORS];
};

static void multiply_k_blocks(void *data, int64_t begin, int64_t end)
{
    const struct dot *own = data;
    int64_t first = begin * own->k_block_size, offset = first * fh_dtype_width(own->dtype);
    fh_machine.kernels->matmul->dot(
        own->accumulators + begin, own->dtype, own->a + offset, own->b + offset,
        fh_min(end * own->k_block_size, own->k_size) - first, own->k_block_size);
}

static float dot_of(aclDataType dtype, const char *a, const char *b, int64_t k_size)
{
    alignas(FH_CACHE_LINE) float accumulators[BLOCKS_AT_ONCE][FH_ACCUMULATORS];
    int size = fh_k_block_size(k_size, FH_MAX_K_BLOCK), width = fh_dtype_width(dtype);
    float total = 0;
    for (int64_t k = 0, span = (int64_t)BLOCKS_AT_ONCE * size; k < k_size; k += span) {
        struct dot part = {dtype, a + k * width, b + k * width, fh_min(span, k_size - k),
                           size,  accumulators};
        int64_t blocks = fh_divide_up(part.k_size, size);
        fh_parallel_for(blocks, fh_threads_for(2 * part.k_size * width), multiply_k_blocks, &part);
        for (int64_t block = 0; block < blocks; block++)
            for (int i = 0; i < FH_ACCUMULATORS; i++)
                total += accumulators[block][i]; // NOLINT(clang-analyzer-core.uninitialized.Assign)
    }
    return total;
}

bool fh_multiply_as_dots(const struct fh_step *step, const struct fh_matrices *m)
{
    aclDataType dtype = step->operands[m->a.operand].view.dtype;
    if (m->a.columns < LEAST_K || fh_step_count(step) > MOST_ELEMENTS ||
        !fh_dtype_in(step->matmul.dtype, FH_FLT) ||
        step->operands[m->b.operand].view.dtype != dtype || !fh_has_plain_rows(step, m->a) ||
        !fh_has_plain_rows(step, fh_transposed(m->b)))
        return false;
    struct fh_matmul_block block = {.step = step, m};
    for (; block.number < fh_layout_count(&m->batch); block.number++)
        for (block.row = 0; block.row < m->c.rows; block.row++)
            for (block.column = 0; block.column < m->c.columns; block.column++) {
                /* The epilogue reads a whole vector. */
                float totals[FH_ACCUMULATORS] = {
                    dot_of(dtype, fh_cell_of(&block, &m->a, block.row, 0),
                           fh_cell_of(&block, &m->b, 0, block.column), m->a.columns)};
                struct fh_epilogue epilogue = fh_epilogue_of(&block);
                fh_machine.kernels->matmul->apply_epilogue(
                    &epilogue, (struct fh_totals){.data = totals}, 1, 1);
            }
    return true;
}
