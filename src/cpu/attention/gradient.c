/* The gradient of attention. A group is one sequence's query heads that share a head of keys. One
 * thread makes all the sums of an element, so there are no atomics.
 *
 * If the groups share out evenly, a thread takes a whole one, and all three gradients come from one
 * pass. Otherwise blocks of rows make the queries' gradient, and blocks of keys the other two. That
 * takes seven matmuls instead of five, and gives the same bits. */
#include "cpu/attention/block.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"
#include "cpu/step.h"

/* The keys whose totals a thread has at once in the second of two passes. */
enum { KEY_BLOCK = 2 * FH_ATTENTION_KEYS };

enum {
    KERNEL_BYTES =
        (3 * (FH_GRADIENT_ROWS + FH_ATTENTION_KEYS) + 32) * FH_MAX_HEAD_SIZE * sizeof(float)
};
_Static_assert(KERNEL_BYTES + 2 * KEY_BLOCK * FH_MAX_HEAD_SIZE * sizeof(float) <= FH_SCRATCH_BYTES,
               "the kernel's buffers and the totals of a block of keys are in the scratch memory");

struct job {
    const struct fh_step *step;
    struct fh_attention_rows operands; /* whose `out` is the queries' gradient */
    struct fh_head_rows out, out_gradient, key_gradient, value_gradient, dropout_mask;
    int64_t groups, rows, keys; /* the last two of one group */
    int64_t pitch, value_pitch;
    int threads;
};

static int64_t cost(const struct fh_step *step)
{
    return fh_cost_of(3 * (fh_step_count(step) + step->operands[FH_OUT_GRADIENT].view.count),
                      step->attention.whole.keys + FH_STRIDED_COST);
}

/* Without the addresses, which a step lacks until its launch. */
static struct job job_of(const struct fh_step *step)
{
    const int64_t *dims = fh_step_output(step)->dims;
    return (struct job){step,
                        .groups = dims[FH_BATCH_AXIS] * dims[FH_KEY_HEAD_AXIS],
                        dims[FH_HEAD_AXIS] * dims[FH_ROW_AXIS],
                        step->attention.whole.keys,
                        fh_totals_pitch(dims[FH_COLUMN_AXIS]),
                        fh_totals_pitch(step->operands[FH_VALUE].view.dims[FH_COLUMN_AXIS]),
                        fh_threads_for(cost(step))};
}

static bool has_one_pass(const struct job *job)
{
    return 5 * fh_round_up(job->groups, job->threads) <= 7 * job->groups;
}

static int64_t totals_bytes(const struct job *job, int64_t keys)
{
    return fh_cost_of(keys, (job->pitch + job->value_pitch) * (int64_t)sizeof(float));
}

static float statistic_at(const struct fh_head_rows *rows, struct fh_row_place at)
{
    return *(const fh_f32 *)fh_row_at(rows, at);
}

static struct fh_row_place place_of_group(const struct job *job, int64_t group)
{
    int64_t each = fh_step_output(job->step)->dims[FH_KEY_HEAD_AXIS];
    return (struct fh_row_place){group / each, .group = group % each};
}

/* As in the forward step, all of a position's heads come before the next position's. */
static void differentiate_rows(const struct job *job, int64_t group, int64_t first,
                               const struct fh_attention_totals *totals, char *scratch)
{
    const struct fh_attention_rows *own = &job->operands;
    struct fh_sequence sequence = job->step->attention.whole;
    int64_t heads = fh_step_output(job->step)->dims[FH_HEAD_AXIS];
    struct fh_attention_block block;
    fh_begin_attention_block(&block, job->step, own);
    block.out_dtype = job->out.dtype;
    block.out_gradient_dtype = job->out_gradient.dtype;
    block.key_count = job->keys;
    block.row_count = (int)fh_min(FH_GRADIENT_ROWS, job->rows - first);
    struct fh_row_place at = block.place = place_of_group(job, group);
    for (int i = 0; i < block.row_count; i++) {
        at.head = (first + i) % heads;
        at.row = (first + i) / heads;
        block.rows[i] = (struct fh_attention_row){fh_row_at(&own->query, at),
                                                  fh_row_at(&own->bias, at),
                                                  fh_row_at(&own->mask, at),
                                                  fh_row_at(&job->dropout_mask, at),
                                                  fh_band_of(sequence, at.row, at.row),
                                                  fh_row_at(&job->out, at),
                                                  statistic_at(&own->row_max, at),
                                                  statistic_at(&own->sum, at),
                                                  fh_row_at(&job->out_gradient, at),
                                                  fh_row_at(&own->out, at)};
    }
    fh_machine.kernels->attention->differentiate(&block, totals, (float *)scratch);
}

static void store_rows(const struct fh_head_rows *rows, struct fh_row_place at, const float *totals,
                       int64_t count, float scale)
{
    fh_machine.kernels->attention->store_totals(
        rows->dtype, fh_row_at(rows, at), rows->strides[FH_COLUMN_AXIS], totals, (int)count, scale);
}

/* Takes every row of the group past some keys, whose totals are kept at `memory`. */
static void differentiate_keys(const struct job *job, int64_t group, struct fh_range keys,
                               bool stores_queries, char *memory, char *scratch)
{
    const struct fh_step *step = job->step;
    int64_t count = keys.end - keys.begin;
    float *of_keys = memset(memory, 0, (size_t)totals_bytes(job, count));
    struct fh_attention_totals totals = {keys, of_keys, of_keys + count * job->pitch,
                                         stores_queries};
    for (int64_t first = 0; first < job->rows; first += FH_GRADIENT_ROWS)
        differentiate_rows(job, group, first, &totals, scratch);
    struct fh_row_place at = place_of_group(job, group);
    for (int64_t i = 0; i < count; i++) {
        at.row = keys.begin + i;
        store_rows(&job->key_gradient, at, totals.of_keys + i * job->pitch,
                   step->operands[FH_KEY].view.dims[FH_COLUMN_AXIS], step->attention.scale);
        store_rows(&job->value_gradient, at, totals.of_values + i * job->value_pitch,
                   step->operands[FH_VALUE].view.dims[FH_COLUMN_AXIS], 1);
    }
}

/* Each of the job's threads has a share of the groups, and a part of the workspace. */
static void take_groups(void *data, int64_t begin, int64_t end)
{
    const struct job *job = data;
    char *scratch = fh_borrow_scratch(), *workspace = job->step->scratch;
    workspace += -(uintptr_t)workspace % FH_CACHE_LINE + begin * totals_bytes(job, job->keys);
    for (int64_t group = job->groups * begin / job->threads;
         group < job->groups * end / job->threads; group++)
        differentiate_keys(job, group, (struct fh_range){0, job->keys}, true, workspace, scratch);
    fh_return_scratch(scratch);
}

static void take_rows(void *data, int64_t begin, int64_t end)
{
    const struct job *job = data;
    const struct fh_attention_totals only_queries = {{0, job->keys}, .stores_queries = true};
    int64_t blocks = fh_divide_up(job->rows, FH_GRADIENT_ROWS);
    char *scratch = fh_borrow_scratch();
    for (int64_t i = begin; i < end; i++)
        differentiate_rows(job, i / blocks,
                           fh_from_both_ends(i % blocks, blocks) * FH_GRADIENT_ROWS, &only_queries,
                           scratch);
    fh_return_scratch(scratch);
}

static void take_keys(void *data, int64_t begin, int64_t end)
{
    const struct job *job = data;
    int64_t blocks = fh_divide_up(job->keys, KEY_BLOCK);
    char *scratch = fh_borrow_scratch();
    for (int64_t i = begin; i < end; i++) {
        int64_t first = fh_from_both_ends(i % blocks, blocks) * KEY_BLOCK;
        differentiate_keys(job, i / blocks,
                           (struct fh_range){first, fh_min(first + KEY_BLOCK, job->keys)}, false,
                           scratch + KERNEL_BYTES, scratch);
    }
    fh_return_scratch(scratch);
}

static void differentiate(const struct fh_step *step)
{
    struct job job = job_of(step);
    job.operands = fh_attention_rows_of(step);
    job.out = fh_head_rows_of(step, FH_ATTENTION_OUT, true);
    job.out_gradient = fh_head_rows_of(step, FH_OUT_GRADIENT, true);
    job.key_gradient = fh_head_rows_of(step, FH_KEY_GRADIENT, true);
    job.value_gradient = fh_head_rows_of(step, FH_VALUE_GRADIENT, true);
    job.dropout_mask = fh_dropout_rows_of(step);
    if (has_one_pass(&job)) {
        fh_parallel_for(job.threads, job.threads, take_groups, &job);
        return;
    }
    fh_parallel_for(job.groups * fh_divide_up(job.rows, FH_GRADIENT_ROWS), job.threads, take_rows,
                    &job);
    fh_parallel_for(job.groups * fh_divide_up(job.keys, KEY_BLOCK), job.threads, take_keys, &job);
}

static int64_t scratch_bytes(const struct fh_step *step)
{
    struct job job = job_of(step);
    return has_one_pass(&job)
               ? FH_CACHE_LINE + fh_cost_of(totals_bytes(&job, job.keys), job.threads)
               : 0;
}

/* The gradient of a bias is summed over groups, which threads do not share. */
static bool takes(const struct fh_step *step)
{
    return !step->attention.bias_gradient && step->operands[FH_VALUE].view.count > 0;
}

const struct fh_cpu_step fh_cpu_attention_gradient_step = {
    differentiate, .cost = cost, .scratch_bytes = scratch_bytes, .takes = takes};
