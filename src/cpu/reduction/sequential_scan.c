/* Running products and extremes, in DOUBLE or INT64, which hold every real dtype exactly. */
#include <stdalign.h>

#include "cpu/machine/parallel.h"
#include "cpu/reduction/lines.h"
#include "cpu/step.h"
#include "cpu/strided/tiles.h"

enum { BLOCK = 512, POSITIONS = 2 };

typedef float loose_float __attribute__((aligned(1), may_alias));

union number {
    double real;
    int64_t integer;
};

/* How far a line has got. A union would be kept in an integer register, and slow the chain. */
struct state {
    double real;
    int64_t integer, position;
};

struct scan_job {
    const struct fh_step *step;
    struct fh_line in, out, positions;
    bool is_real;
};

/* A block of results, along one line or across several. */
struct block {
    alignas(FH_CACHE_LINE) union number values[BLOCK + FH_BUFFER_SLACK / sizeof(union number)];
    int64_t positions[BLOCK];
};

FH_TEMPLATE void advance(enum fh_reducer reducer, bool is_real, struct state *state, union number x,
                         int64_t position)
{
    if (reducer == FH_PRODUCT) {
        if (is_real)
            state->real *= x.real;
        else
            state->integer = (int64_t)((uint64_t)state->integer * (uint64_t)x.integer);
        return;
    }
    bool leads = reducer == FH_MAX ? x.integer >= state->integer : x.integer <= state->integer;
    if (is_real)
        leads =
            isnan(x.real) || (reducer == FH_MAX ? x.real >= state->real : x.real <= state->real);
    /* A branch keeps the comparison out of the chain from one element to the next. */
    if (__builtin_expect_with_probability(leads, false, 0.999))
        *state = (struct state){is_real ? x.real : 0, is_real ? 0 : x.integer, position};
}

FH_TEMPLATE void scan_block_by(enum fh_reducer reducer, bool is_real, bool goes_across,
                               struct state *states, const char *from, int64_t count,
                               int64_t position, struct block *block)
{
    struct state only = states[0];
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; i++) {
        struct state *state = goes_across ? &states[i] : &only;
        union number x;
        memcpy(&x, from + i * sizeof x, sizeof x);
        advance(reducer, is_real, state, x, goes_across ? position : position + i);
        if (is_real)
            block->values[i].real = state->real;
        else
            block->values[i].integer = state->integer;
        if (reducer != FH_PRODUCT)
            block->positions[i] = state->position;
    }
    if (!goes_across)
        states[0] = only;
}

FH_TEMPLATE void scan_block_of(bool is_real, bool goes_across, enum fh_reducer reducer,
                               struct state *states, const char *from, int64_t count,
                               int64_t position, struct block *block)
{
    if (reducer == FH_PRODUCT)
        scan_block_by(FH_PRODUCT, is_real, goes_across, states, from, count, position, block);
    else if (reducer == FH_MAX)
        scan_block_by(FH_MAX, is_real, goes_across, states, from, count, position, block);
    else
        scan_block_by(FH_MIN, is_real, goes_across, states, from, count, position, block);
}

/* Takes `count` elements from `position` on, of the tile's line `line` or across all its lines. */
FH_TEMPLATE void scan_block(const struct scan_job *job, bool goes_across,
                            const struct fh_tile *tile, struct state *states, int64_t line,
                            int64_t position, int64_t count)
{
    const struct fh_step *step = job->step;
    const struct fh_layout *outer = &step->layouts[FH_OUTER], *along = &step->layouts[FH_ALONG];
    enum fh_reducer reducer = step->reduction.reducer;
    int64_t offsets[POSITIONS + 1] = {0};
    for (int i = 0; i < step->operand_count; i++)
        offsets[i] = line * outer->stride_bytes[i][0] + position * along->stride_bytes[i][0];
    struct block block;
    const char *from =
        fh_read_line(&job->in, tile->from + offsets[1], 0, count, (char *)block.values);
    if (job->is_real)
        scan_block_of(true, goes_across, reducer, states, from, count, position, &block);
    else
        scan_block_of(false, goes_across, reducer, states, from, count, position, &block);
    fh_write_line(&job->out, tile->to + offsets[0], 0, count, (char *)block.values);
    if (reducer != FH_PRODUCT)
        fh_write_line(&job->positions,
                      fh_view_data(&step->operands[POSITIONS].view) +
                          fh_tile_offset(outer, POSITIONS, tile) + offsets[POSITIONS],
                      0, count, (char *)block.positions);
}

static struct state first_state(const struct scan_job *job)
{
    enum fh_reducer reducer = job->step->reduction.reducer;
    struct state state = {.position = 0};
    if (job->is_real)
        state.real = reducer == FH_PRODUCT ? 1 : reducer == FH_MAX ? -INFINITY : INFINITY;
    else
        state.integer = reducer == FH_PRODUCT ? 1 : reducer == FH_MAX ? INT64_MIN : INT64_MAX;
    return state;
}

static void scan_along(const void *data, const struct fh_tile *tile)
{
    const struct scan_job *job = data;
    int64_t length = job->step->layouts[FH_ALONG].dims[0];
    for (int64_t line = 0; line < tile->extents[0]; line++) {
        struct state state = first_state(job);
        for (int64_t done = 0; done < length; done += BLOCK)
            scan_block(job, false, tile, &state, line, done, fh_min(BLOCK, length - done));
    }
}

FH_TEMPLATE void scan_floats_by(enum fh_reducer reducer, const struct scan_job *job,
                                const struct fh_tile *tile)
{
    const struct fh_step *step = job->step;
    const struct fh_layout *outer = &step->layouts[FH_OUTER];
    int64_t length = step->layouts[FH_ALONG].dims[0];
    char *positions = reducer == FH_PRODUCT ? NULL
                                            : fh_view_data(&step->operands[POSITIONS].view) +
                                                  fh_tile_offset(outer, POSITIONS, tile);
    for (int64_t line = 0; line < tile->extents[0]; line++) {
        const loose_float *from = (const void *)(tile->from + line * outer->stride_bytes[1][0]);
        loose_float *to = (void *)(tile->to + line * outer->stride_bytes[0][0]);
        char *places =
            reducer == FH_PRODUCT ? NULL : positions + line * outer->stride_bytes[POSITIONS][0];
        struct state state = first_state(job);
        for (int64_t i = 0; i < length; i++) {
            advance(reducer, true, &state, (union number){.real = from[i]}, i);
            to[i] = (float)state.real;
            if (reducer != FH_PRODUCT)
                memcpy(places + i * sizeof i, &state.position, sizeof i);
        }
    }
}

/* Contiguous FLOAT is widened in registers, since passes over a buffer would take most of the time.
 */
static void scan_floats(const void *data, const struct fh_tile *tile)
{
    const struct scan_job *job = data;
    if (job->step->reduction.reducer == FH_PRODUCT)
        scan_floats_by(FH_PRODUCT, job, tile);
    else if (job->step->reduction.reducer == FH_MAX)
        scan_floats_by(FH_MAX, job, tile);
    else
        scan_floats_by(FH_MIN, job, tile);
}

static bool has_contiguous_floats(const struct fh_step *step)
{
    for (int i = 0; i < step->operand_count; i++) {
        const struct fh_view *view = &step->operands[i].view;
        if (view->dtype != (i == POSITIONS ? ACL_INT64 : ACL_FLOAT) ||
            step->layouts[FH_ALONG].stride_bytes[i][0] != view->width)
            return false;
    }
    return true;
}

static void scan_across(const void *data, const struct fh_tile *tile)
{
    const struct scan_job *job = data;
    struct state states[BLOCK];
    for (int line = 0; line < BLOCK; line++)
        states[line] = first_state(job);
    for (int64_t row = 0; row < job->step->layouts[FH_ALONG].dims[0]; row++)
        scan_block(job, true, tile, states, 0, row, tile->extents[0]);
}

static void scan(const struct fh_step *step)
{
    const struct fh_layout *outer = &step->layouts[FH_OUTER];
    aclDataType dtype = step->reduction.dtype;
    bool is_direct = has_contiguous_floats(step);
    /* A short line costs more to begin than to scan. */
    bool goes_across = !is_direct && outer->dims[0] >= FH_SCAN_BLOCK &&
                       (fh_goes_across(step) || step->layouts[FH_ALONG].dims[0] < FH_SCAN_BLOCK);
    struct scan_job job = {step, .is_real = fh_dtype_in(dtype, FH_INEXACT)};
    aclDataType computed = job.is_real ? ACL_DOUBLE : ACL_INT64;
    const struct fh_layout *inner = &step->layouts[goes_across ? FH_OUTER : FH_ALONG];
    fh_open_line(&job.in, step, 1, inner, 1, dtype, computed);
    fh_open_line(&job.out, step, 0, inner, 1, dtype, computed);
    if (step->operand_count > POSITIONS)
        fh_open_line(&job.positions, step, POSITIONS, inner, 1, ACL_INT64, ACL_INT64);

    int threads = fh_threads_for(fh_cost_of_passes(step));
    struct fh_tiling tiling = {outer, fh_view_data(fh_step_output(step)),
                               fh_view_data(&step->operands[1].view),
                               .visit = is_direct     ? scan_floats
                                        : goes_across ? scan_across
                                                      : scan_along,
                               .job = &job};
    fh_choose_tiles(&tiling, 0, 1);
    tiling.tile[0] = goes_across ? fh_lines_at_once(step, BLOCK, threads)
                                 : fh_divide_up(outer->dims[0], 8 * (int64_t)threads);
    fh_visit_tiles(&tiling, threads);
}

static bool takes(const struct fh_step *step)
{
    return !fh_dtype_in(step->reduction.dtype, FH_CPLX);
}

const struct fh_cpu_step fh_cpu_sequential_scan_step = {scan, .cost = fh_cost_of_passes,
                                                        .takes = takes};
