/* Attention: shares blocks of query rows among threads. A block's rows have one head of keys,
 * or in generation several. */
#include "cpu/attention/block.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"
#include "cpu/step.h"

_Static_assert((2 * FH_MOST_ATTENTION_ROWS + 256) * FH_MAX_HEAD_SIZE * sizeof(float) <=
                   FH_SCRATCH_BYTES,
               "a block's queries, totals, keys and values are in the scratch memory");

struct attention_job {
    const struct fh_step *step;
    struct fh_attention_rows operands;
    struct fh_head_rows dropout_mask;
    int64_t rows, block_rows, blocks; /* of one group */
    int block_groups;
};

static int64_t cost(const struct fh_step *step)
{
    const struct fh_view *query = &step->operands[FH_QUERY].view;
    const int64_t *dims = query->dims;
    int64_t key_elements = dims[FH_BATCH_AXIS] * dims[FH_KEY_HEAD_AXIS] * dims[FH_COLUMN_AXIS];
    return fh_cost_of(fh_step_count(step) + query->count +
                          fh_cost_of(key_elements, 2 * query->width),
                      step->attention.whole.keys);
}

static void put_statistic(const struct fh_head_rows *rows, struct fh_row_place at, float value)
{
    if (rows->data)
        memcpy(fh_row_at(rows, at), &value, sizeof value);
}

/* A block takes all of a position's query heads before the next position's, so that under a
 * causal mask its rows see nearly the same keys. */
static void attend_rows(const struct attention_job *job, struct fh_attention_block *block,
                        struct fh_sequence sequence, struct fh_range rows, float *scratch)
{
    const struct fh_attention_rows *own = &job->operands;
    struct fh_row_place places[FH_MOST_ATTENTION_ROWS], at = block->place;
    int64_t heads = fh_step_output(job->step)->dims[FH_HEAD_AXIS];
    int each = (int)(rows.end - rows.begin), count = block->row_count = each * job->block_groups;
    if (count == 0)
        return;
    block->key_count = sequence.keys;
    for (int i = 0; i < count; i++) {
        at.group = block->place.group + i / each;
        at.head = (rows.begin + i % each) % heads;
        at.row = (rows.begin + i % each) / heads;
        places[i] = at;
        block->rows[i] = (struct fh_attention_row){fh_row_at(&own->query, at),
                                                   fh_row_at(&own->bias, at),
                                                   fh_row_at(&own->mask, at),
                                                   fh_row_at(&job->dropout_mask, at),
                                                   fh_band_of(sequence, at.row, at.row),
                                                   .out = fh_row_at(&own->out, at)};
    }
    fh_machine.kernels->attention->attend(block, scratch);
    for (int i = 0; i < count; i++) {
        put_statistic(&own->row_max, places[i], block->rows[i].row_max);
        put_statistic(&own->sum, places[i], block->rows[i].sum);
    }
}

static void attend_blocks(void *data, int64_t begin, int64_t end)
{
    const struct attention_job *job = data;
    const struct fh_attention_rows *own = &job->operands;
    const struct fh_view *out = fh_step_output(job->step);
    struct fh_attention_block block;
    fh_begin_attention_block(&block, job->step, own);
    block.group_count = job->block_groups;
    char *scratch = fh_borrow_scratch();
    for (int64_t i = begin; i < end; i++) {
        int64_t number = fh_from_both_ends(i % job->blocks, job->blocks);
        int64_t group = i / job->blocks * job->block_groups, groups = out->dims[FH_KEY_HEAD_AXIS];
        block.place = (struct fh_row_place){group / groups, .group = group % groups};
        struct fh_sequence sequence = fh_sequence_at(&job->step->attention, own, block.place.batch);
        int64_t first = number * job->block_rows, last = fh_min(first + job->block_rows, job->rows);
        /* Padding rows go apart, so that they are 0 even if some value is not finite. */
        int64_t padding = fh_max(first, fh_min(sequence.rows * out->dims[FH_HEAD_AXIS], last));
        attend_rows(job, &block, sequence, (struct fh_range){first, padding}, (float *)scratch);
        attend_rows(job, &block, sequence, (struct fh_range){padding, last}, (float *)scratch);
    }
    fh_return_scratch(scratch);
}

static void attend(const struct fh_step *step)
{
    enum { LEAST_ROWS = 24 };
    const int64_t *dims = fh_step_output(step)->dims;
    int64_t groups = dims[FH_BATCH_AXIS] * dims[FH_KEY_HEAD_AXIS];
    int threads = fh_threads_for(cost(step));
    struct attention_job job = {step, fh_attention_rows_of(step), fh_dropout_rows_of(step),
                                dims[FH_HEAD_AXIS] * dims[FH_ROW_AXIS],
                                .block_rows = FH_MOST_ATTENTION_ROWS};
    while (job.block_rows > LEAST_ROWS &&
           groups * fh_divide_up(job.rows, job.block_rows) < 4 * (threads - 1))
        job.block_rows /= 2;
    job.blocks = fh_divide_up(job.rows, job.block_rows);
    /* A cache interleaves its heads, so it is read fastest by a thread that has them all. */
    job.block_groups = (int)fh_min(dims[FH_KEY_HEAD_AXIS],
                                   job.rows <= LEAST_ROWS ? FH_MOST_ATTENTION_ROWS / job.rows : 1);
    while (job.block_groups > 1 && (dims[FH_KEY_HEAD_AXIS] % job.block_groups != 0 ||
                                    groups / job.block_groups < 4 * (threads - 1)))
        job.block_groups--;
    fh_parallel_for(groups / job.block_groups * job.blocks, threads, attend_blocks, &job);
}

const struct fh_cpu_step fh_cpu_attention_step = {attend, .cost = cost};
