/* Resampling along one axis. Neighbouring lines have the same taps, so they are a vector's
 * lanes. */
#include <string.h>

#include "cpu/kernels/resample.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"
#include "cpu/step.h"

enum { LANES = 8, OPERANDS = FH_EARLIER_INDICES + 1, MOST_LINES = 512, MOST_ELEMENTS = 1024 };

/* Lines that lie along memory are transposed into rows this long, so many elements at a time. */
enum { TURNED_BYTES = 256, TURNED_ELEMENTS = 64, MOST_TURNED_SOURCES = 8192 };

/* The outputs are at an element, and the inputs at the start of a line. Strides are in bytes. */
struct lines {
    char *data[OPERANDS];
    int64_t along[OPERANDS], across[OPERANDS];
    const char *bounds, *sources, *weights;
    int32_t index_scale;
};

FH_TEMPLATE int64_t entry_of(const char *table, int64_t number)
{
    int64_t entry;
    memcpy(&entry, table + number * (int64_t)sizeof entry, sizeof entry);
    return entry;
}

FH_TEMPLATE int32_t index_at(const char *from)
{
    int32_t index;
    memcpy(&index, from, sizeof index);
    return index;
}

FH_TEMPLATE const char *source_of(const struct lines *lines, int operand, int64_t tap)
{
    return lines->data[operand] + entry_of(lines->sources, tap) * lines->along[operand];
}

#define T float
#define WORD int32_t
#define TYPED(name) name##_f32
#include "cpu/interpolation/typed_resample.h"
#define T double
#define WORD int64_t
#define TYPED(name) name##_f64
#include "cpu/interpolation/typed_resample.h"

enum mode { WEIGHTED_SUM, FIRST_MAX, LATER_MAX };

struct job {
    const struct fh_step *step;
    struct lines lines;
    enum mode mode;
    bool is_double;
    bool is_dense, turns; /* neighbours in memory are across the lines, or else along them */
    int64_t length;       /* of an output's line */
    int64_t part_lines;   /* how many lines a part has */
    int64_t parts_along, parts_across;
};

FH_TEMPLATE void make_elements(enum mode mode, bool is_double, int lanes, const struct lines *first,
                               int64_t line, int64_t element)
{
    struct lines lines = *first;
    struct fh_range taps = {entry_of(lines.bounds, element), entry_of(lines.bounds, element + 1)};
    lines.data[0] += line * lines.across[0] + element * lines.along[0];
    lines.data[FH_RESAMPLE_INPUT] += line * lines.across[FH_RESAMPLE_INPUT];
    if (mode != WEIGHTED_SUM)
        lines.data[FH_MAX_INDICES] +=
            line * lines.across[FH_MAX_INDICES] + element * lines.along[FH_MAX_INDICES];
    if (mode == LATER_MAX)
        lines.data[FH_EARLIER_INDICES] += line * lines.across[FH_EARLIER_INDICES];
    if (mode == WEIGHTED_SUM && is_double)
        weighted_sum_f64(lanes, &lines, taps);
    else if (mode == WEIGHTED_SUM)
        weighted_sum_f32(lanes, &lines, taps);
    else if (is_double)
        find_max_f64(lanes, &lines, taps, mode == LATER_MAX);
    else
        find_max_f32(lanes, &lines, taps, mode == LATER_MAX);
}

FH_TEMPLATE void make_part(enum mode mode, bool is_double, const struct lines *lines, int64_t count,
                           struct fh_range elements)
{
    for (int64_t element = elements.begin; element < elements.end; element++) {
        /* The last vector overlaps the one before it, which does no harm. */
        for (int64_t line = 0; count >= LANES && line < count; line += LANES)
            make_elements(mode, is_double, LANES, lines, fh_min(line, count - LANES), element);
        for (int64_t line = 0; count < LANES && line < count; line++)
            make_elements(mode, is_double, 1, lines, line, element);
    }
}

FH_TEMPLATE void make_part_by(enum mode mode, const struct job *job, struct lines lines,
                              int64_t count, struct fh_range elements)
{
    if (job->is_double) {
        make_part(mode, true, &lines, count, elements);
    } else if (job->is_dense) {
        for (int i = 0; i < OPERANDS; i++)
            lines.across[i] = sizeof(float); /* now the compiler knows it */
        make_part(mode, false, &lines, count, elements);
    } else {
        make_part(mode, false, &lines, count, elements);
    }
}

static struct fh_weighted_rows rows_of(const struct lines *lines, int64_t count,
                                       struct fh_range elements)
{
    return (struct fh_weighted_rows){lines->data[0] + elements.begin * lines->along[0],
                                     lines->data[FH_RESAMPLE_INPUT],
                                     lines->along[0],
                                     lines->along[FH_RESAMPLE_INPUT],
                                     0,
                                     count,
                                     elements,
                                     lines->bounds,
                                     lines->sources,
                                     lines->weights};
}

static struct fh_range sources_of(const struct lines *lines, struct fh_range elements)
{
    struct fh_range sources = {INT64_MAX, 0};
    int64_t end = entry_of(lines->bounds, elements.end);
    for (int64_t tap = entry_of(lines->bounds, elements.begin); tap < end; tap++) {
        sources.begin = fh_min(sources.begin, entry_of(lines->sources, tap));
        sources.end = fh_max(sources.end, entry_of(lines->sources, tap) + 1);
    }
    sources.begin = fh_min(sources.begin, sources.end);
    return sources;
}

/* False if the elements are too few to transpose, or their sources too many. */
static bool add_turned(const struct job *job, const struct lines *lines, int64_t count,
                       struct fh_range elements, char *scratch)
{
    const struct fh_kernels *kernels = fh_machine.kernels;
    struct fh_range sources = sources_of(lines, elements);
    int64_t width = lines->along[0], length = elements.end - elements.begin,
            source_count = sources.end - sources.begin;
    if (length * width < 16 || source_count > MOST_TURNED_SOURCES)
        return false;
    struct fh_weighted_rows rows = rows_of(lines, 0, elements);
    char *to = rows.to, *turned = scratch + TURNED_ELEMENTS * TURNED_BYTES;
    const char *from = rows.from + sources.begin * width;
    int64_t to_pitch = lines->across[0], from_pitch = lines->across[FH_RESAMPLE_INPUT];
    rows.to = scratch;
    rows.from = turned;
    rows.to_pitch = rows.from_pitch = TURNED_BYTES;
    rows.first_source = sources.begin;
    for (int64_t line = 0; line < count; line += rows.length) {
        rows.length = fh_min(TURNED_BYTES / width, count - line);
        if (source_count > 0)
            kernels->transpose[fh_width_rank(width)](
                turned, from + line * from_pitch,
                &(struct fh_transposition){source_count, rows.length, TURNED_BYTES, from_pitch,
                                           fh_is_far_pitch(from_pitch)});
        kernels->resampling->add_rows[job->is_double](&rows);
        kernels->transpose[fh_width_rank(width)](
            to + line * to_pitch, scratch,
            &(struct fh_transposition){rows.length, length, to_pitch, TURNED_BYTES, false});
    }
    return true;
}

static void make_weighted_part(const struct job *job, const struct lines *lines, int64_t count,
                               struct fh_range elements)
{
    if (job->is_dense && count >= LANES) {
        struct fh_weighted_rows rows = rows_of(lines, count, elements);
        fh_machine.kernels->resampling->add_rows[job->is_double](&rows);
        return;
    }
    char *scratch = fh_borrow_scratch();
    for (int64_t first = elements.begin; first < elements.end; first += TURNED_ELEMENTS) {
        struct fh_range some = {first, fh_min(first + TURNED_ELEMENTS, elements.end)};
        if (!job->turns || !add_turned(job, lines, count, some, scratch))
            make_part_by(WEIGHTED_SUM, job, *lines, count, some);
    }
    fh_return_scratch(scratch);
}

static bool has_lines(const struct fh_step *step, int operand)
{
    return operand <= FH_RESAMPLE_INPUT ||
           (step->resampling.takes_max && operand >= FH_MAX_INDICES &&
            operand < step->operand_count);
}

static void make_parts(void *data, int64_t begin, int64_t end)
{
    const struct job *job = data;
    const struct fh_layout *layout = job->step->layouts;
    for (int64_t part = begin; part < end; part++) {
        int64_t first = part % job->parts_along * MOST_ELEMENTS, rest = part / job->parts_along,
                line = rest % job->parts_across * job->part_lines,
                count = fh_min(job->part_lines, layout->dims[0] - line);
        struct fh_range elements = {first, fh_min(first + MOST_ELEMENTS, job->length)};
        struct lines lines = job->lines;
        for (int i = 0; i < OPERANDS; i++)
            if (has_lines(job->step, i))
                lines.data[i] +=
                    fh_offset_at(layout, i, rest / job->parts_across * layout->dims[0] + line);
        if (job->mode == WEIGHTED_SUM)
            make_weighted_part(job, &lines, count, elements);
        else if (job->mode == FIRST_MAX)
            make_part_by(FIRST_MAX, job, lines, count, elements);
        else
            make_part_by(LATER_MAX, job, lines, count, elements);
    }
}

static int64_t cost(const struct fh_step *step)
{
    return fh_cost_of(fh_layout_count(step->layouts),
                      fh_cost_of(step->operands[FH_TAP_SOURCES].view.count, FH_STRIDED_COST));
}

static void resample(const struct fh_step *step)
{
    const struct fh_layout *layout = step->layouts;
    const struct fh_operand *operands = step->operands;
    int axis = step->resampling.axis;
    struct job job = {step,
                      {.bounds = fh_view_data(&operands[FH_TAP_BOUNDS].view),
                       .sources = fh_view_data(&operands[FH_TAP_SOURCES].view),
                       .weights = fh_view_data(&operands[FH_TAP_WEIGHTS].view),
                       .index_scale = step->resampling.index_scale},
                      !step->resampling.takes_max           ? WEIGHTED_SUM
                      : has_lines(step, FH_EARLIER_INDICES) ? LATER_MAX
                                                            : FIRST_MAX,
                      operands[0].view.dtype == ACL_DOUBLE,
                      true,
                      .length = operands[0].view.dims[axis]};
    for (int i = 0; i < OPERANDS; i++)
        if (has_lines(step, i)) {
            const struct fh_view *view = &operands[i].view;
            job.lines.data[i] = fh_view_data(view);
            job.lines.along[i] = view->dims[axis] > 1 ? view->strides[axis] * view->width : 0;
            job.lines.across[i] = layout->stride_bytes[i][0];
            job.is_dense &= job.lines.across[i] == view->width;
        }
    int width = operands[0].view.width;
    job.turns = job.mode == WEIGHTED_SUM && layout->dims[0] >= LANES &&
                job.lines.along[0] == width && job.lines.along[FH_RESAMPLE_INPUT] == width;
    job.part_lines = job.is_dense ? MOST_LINES : job.turns ? TURNED_BYTES / width : LANES;
    job.parts_along = fh_divide_up(job.length, MOST_ELEMENTS);
    job.parts_across = fh_divide_up(layout->dims[0], job.part_lines);
    fh_parallel_for(fh_layout_count(layout) / layout->dims[0] * job.parts_across * job.parts_along,
                    fh_threads_for(cost(step)), make_parts, &job);
}

const struct fh_cpu_step fh_cpu_resample_step = {resample, .cost = cost};
