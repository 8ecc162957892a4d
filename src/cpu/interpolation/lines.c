/* Interpolation of a few long lines. The taps are found a tile at a time, and are summed as a
 * resampling sums them, so the bits are the decomposition's. */
#include "cpu/machine/parallel.h"
#include "cpu/step.h"
#include "math/number.h"

enum { TILE = 512 };

struct tile {
    int64_t first, count;
    struct fh_linear_taps taps[TILE];
};

/* The outputs of the interpolation, which are the inputs of its gradient. */
static int64_t outputs_of(const struct fh_step *step)
{
    const struct fh_view *view = &step->operands[step->line_interpolation.is_gradient].view;
    return view->dims[view->rank - 1];
}

static void find_taps(struct fh_line_interpolation own, struct tile *tile)
{
    for (int64_t i = 0, first = tile->first, count = tile->count; i < count; i++)
        if (own.interpolation == FH_LINEAR)
            tile->taps[i] = fh_linear_taps_of(own.scaling, first + i);
        else
            tile->taps[i].left =
                fh_nearest_input(own.scaling, own.interpolation == FH_NEAREST_EXACT, first + i);
}

FH_TEMPLATE double element_at(bool is_double, const char *line, int64_t i)
{
    return is_double ? ((const fh_f64 *)line)[i] : ((const fh_f32 *)line)[i];
}

FH_TEMPLATE void put_element(bool is_double, char *line, int64_t i, double x)
{
    if (is_double)
        ((fh_f64 *)line)[i] = x;
    else
        ((fh_f32 *)line)[i] = (float)x;
}

FH_TEMPLATE double add_product(bool is_double, double sum, double weight, double x)
{
    return is_double ? sum + weight * x : (float)sum + (float)weight * (float)x;
}

FH_TEMPLATE void add_to(bool is_double, char *line, int64_t i, double weight, double x)
{
    put_element(is_double, line, i,
                add_product(is_double, element_at(is_double, line, i), weight, x));
}

FH_TEMPLATE void make_line_of(bool is_double, bool is_gradient, bool is_linear,
                              const struct tile *tile, char *to, const char *from)
{
    for (int64_t i = 0, output = tile->first, count = tile->count; i < count; i++, output++) {
        struct fh_linear_taps taps = tile->taps[i];
        double x = element_at(is_double, from, is_gradient ? output : taps.left);
        if (is_gradient && is_linear) {
            add_to(is_double, to, taps.left, 1 - taps.fraction, x);
            add_to(is_double, to, taps.right, taps.fraction, x);
        } else if (is_gradient) {
            add_to(is_double, to, taps.left, 1, x);
        } else if (is_linear) {
            put_element(is_double, to, output,
                        add_product(is_double, add_product(is_double, 0, 1 - taps.fraction, x),
                                    taps.fraction, element_at(is_double, from, taps.right)));
        } else {
            put_element(is_double, to, output, x);
        }
    }
}

FH_TEMPLATE void make_line(bool is_double, struct fh_line_interpolation own,
                           const struct tile *tile, char *to, const char *from)
{
    if (own.interpolation == FH_LINEAR)
        make_line_of(is_double, own.is_gradient, true, tile, to, from);
    else if (own.is_gradient)
        make_line_of(is_double, true, false, tile, to, from);
    else
        make_line_of(is_double, false, false, tile, to, from);
}

static char *line_of(const struct fh_view *view, int64_t line)
{
    return fh_view_data(view) + line * view->dims[view->rank - 1] * view->width;
}

static void make_part(const struct fh_step *step, struct fh_range lines, struct fh_range outputs)
{
    const struct fh_view *out = fh_step_output(step), *input = fh_step_input(step);
    struct tile tile;
    for (tile.first = outputs.begin; tile.first < outputs.end; tile.first += TILE) {
        tile.count = fh_min(TILE, outputs.end - tile.first);
        find_taps(step->line_interpolation, &tile);
        for (int64_t i = lines.begin; i < lines.end; i++)
            if (out->dtype == ACL_DOUBLE)
                make_line(true, step->line_interpolation, &tile, line_of(out, i),
                          line_of(input, i));
            else
                make_line(false, step->line_interpolation, &tile, line_of(out, i),
                          line_of(input, i));
    }
}

static int64_t count_lines(const struct fh_step *step)
{
    const struct fh_view *out = fh_step_output(step);
    return out->count / out->dims[out->rank - 1];
}

static void make_outputs(void *step, int64_t begin, int64_t end)
{
    make_part(step, (struct fh_range){0, count_lines(step)}, (struct fh_range){begin, end});
}

/* The first output whose first tap is not before `input`. Taps rise with the outputs. */
static int64_t first_output_from(const struct fh_step *step, int64_t input)
{
    struct tile tile;
    int64_t low = 0, high = outputs_of(step);
    for (tile.count = 1; low < high;) {
        tile.first = low + (high - low) / 2;
        find_taps(step->line_interpolation, &tile);
        if (tile.taps[0].left < input)
            low = tile.first + 1;
        else
            high = tile.first;
    }
    return low;
}

/* With one tap, threads can share the inputs. With two, outputs would lie across their borders. */
static void add_to_inputs(void *step, int64_t begin, int64_t end)
{
    const struct fh_view *out = fh_step_output(step);
    for (int64_t i = 0; i < count_lines(step); i++)
        memset(line_of(out, i) + begin * out->width, 0, (size_t)((end - begin) * out->width));
    make_part(step, (struct fh_range){0, count_lines(step)},
              (struct fh_range){first_output_from(step, begin), first_output_from(step, end)});
}

static void add_to_lines(void *step, int64_t begin, int64_t end)
{
    const struct fh_view *out = fh_step_output(step);
    memset(line_of(out, begin), 0, (size_t)(line_of(out, end) - line_of(out, begin)));
    make_part(step, (struct fh_range){begin, end}, (struct fh_range){0, outputs_of(step)});
}

static int64_t cost(const struct fh_step *step)
{
    return fh_cost_of(fh_step_count(step) + fh_step_input(step)->count, FH_LIBRARY_COST);
}

static void run(const struct fh_step *step)
{
    const struct fh_line_interpolation *own = &step->line_interpolation;
    int threads = fh_threads_for(cost(step));
    if (!own->is_gradient)
        fh_parallel_for(outputs_of(step), threads, make_outputs, (void *)step);
    else if (own->interpolation == FH_LINEAR)
        fh_parallel_for(count_lines(step), threads, add_to_lines, (void *)step);
    else
        fh_parallel_for(own->scaling.inputs, threads, add_to_inputs, (void *)step);
}

const struct fh_cpu_step fh_cpu_line_interpolation_step = {run, .cost = cost};
