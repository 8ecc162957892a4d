/* Cumulative sums. Floats are summed in double precision, in the order that kernels/lines.h gives.
 */
#include <stdalign.h>

#include "cpu/machine/parallel.h"
#include "cpu/reduction/lines.h"
#include "cpu/step.h"
#include "cpu/strided/tiles.h"

enum { PANEL_BYTES = 4 * FH_KIB };

struct scan_job {
    const struct fh_step *step;
    const struct fh_reduce_kernels *sum;
    struct fh_line in, out;
    int64_t width;
};

static void scan_along(const void *data, const struct fh_tile *tile)
{
    const struct scan_job *job = data;
    const struct fh_layout *outer = &job->step->layouts[FH_OUTER];
    int64_t length = job->step->layouts[FH_ALONG].dims[0], block = PANEL_BYTES / job->width;
    alignas(FH_CACHE_LINE) char buffer[PANEL_BYTES + FH_BUFFER_SLACK];
    for (int64_t line = 0; line < tile->extents[0]; line++) {
        union fh_element total = {.x64 = {0, 0}};
        char *to = tile->to + line * outer->stride_bytes[0][0];
        for (int64_t done = 0; done < length; done += block) {
            int64_t count = fh_min(block, length - done);
            const char *from = fh_read_line(&job->in, tile->from + line * outer->stride_bytes[1][0],
                                            done, count, buffer);
            job->sum->scan(fh_line_is_plain(&job->out) ? to + done * job->width : buffer, from,
                           count, (char *)&total);
            if (!fh_line_is_plain(&job->out))
                fh_write_line(&job->out, to, done, count, buffer);
        }
    }
}

static void scan_across(const void *data, const struct fh_tile *tile)
{
    const struct scan_job *job = data;
    const struct fh_layout *along = &job->step->layouts[FH_ALONG];
    int64_t lines = tile->extents[0];
    alignas(FH_CACHE_LINE) char buffer[PANEL_BYTES + FH_BUFFER_SLACK], within[PANEL_BYTES],
        before[PANEL_BYTES];
    memset(before, 0, (size_t)(lines * job->width));
    for (int64_t row = 0; row < along->dims[0]; row++) {
        const char *from =
            fh_read_line(&job->in, tile->from + row * along->stride_bytes[1][0], 0, lines, buffer);
        bool starts = row % FH_SCAN_BLOCK == 0;
        char *result = (row + 1) % FH_SCAN_BLOCK == 0 ? before : buffer;
        job->sum->across(within, (const char *[]){starts ? from : within, from}, starts ? 1 : 2,
                         lines);
        job->sum->across(result, (const char *[]){before, within}, 2, lines);
        fh_write_line(&job->out, tile->to + row * along->stride_bytes[0][0], 0, lines, result);
    }
}

static void scan(const struct fh_step *step)
{
    aclDataType dtype = step->reduction.dtype;
    struct fh_line_dtype computed = fh_summed_as(fh_dtype_in(dtype, FH_FLT) ? ACL_DOUBLE : dtype);
    bool goes_across = fh_goes_across(step) && step->layouts[FH_OUTER].dims[0] >= FH_SCAN_BLOCK;
    const struct fh_layout *inner = &step->layouts[goes_across ? FH_OUTER : FH_ALONG];
    struct scan_job job = {step, &fh_machine.kernels->lines->reductions[computed.type][FH_SUM],
                           .width = fh_dtype_width(computed.dtype)};
    fh_open_line(&job.in, step, 1, inner, 1, dtype, computed.dtype);
    fh_open_line(&job.out, step, 0, inner, 1, dtype, computed.dtype);

    int threads = fh_threads_for(fh_cost_of_passes(step));
    struct fh_tiling tiling = {&step->layouts[FH_OUTER], fh_view_data(fh_step_output(step)),
                               fh_view_data(fh_step_input(step)),
                               .visit = goes_across ? scan_across : scan_along, .job = &job};
    fh_choose_tiles(&tiling, 0, 1);
    if (goes_across)
        tiling.tile[0] = fh_lines_at_once(step, PANEL_BYTES / job.width, threads);
    else
        tiling.tile[0] = fh_divide_up(tiling.layout->dims[0], 8 * (int64_t)threads);
    fh_visit_tiles(&tiling, threads);
}

const struct fh_cpu_step fh_cpu_scan_step = {scan, .cost = fh_cost_of_passes};
