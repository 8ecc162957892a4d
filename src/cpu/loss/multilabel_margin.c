/* The multilabel margin loss, in double precision. Its work grows with the classes that a row
 * lists, where the decomposition must allow for all of them. */
#include "cpu/machine/parallel.h"
#include "cpu/step.h"
#include "math/number.h"

/* Partial sums keep down the error of a row that lists many classes. */
enum { BLOCK = 1024, LANES = 8, PARTIAL_SUMS = 32 };

struct row {
    const char *scores;
    const fh_x64 *targets;
    uint8_t *is_listed;
    int64_t classes, listed;
};

/* `listed` counts up to the first target that is no class. */
static struct row row_of(const struct fh_step *step, int64_t number)
{
    const struct fh_view *scores = &step->operands[FH_MARGIN_SCORES].view;
    int64_t classes = scores->dims[1], start = number * classes;
    struct row row = {fh_view_data(scores) + start * scores->width,
                      (const fh_x64 *)fh_view_data(&step->operands[FH_MARGIN_TARGETS].view) + start,
                      (uint8_t *)fh_view_data(&step->operands[FH_MARGIN_IS_LISTED].view) + start,
                      classes, 0};
    while (row.listed < classes && row.targets[row.listed] < (uint64_t)classes)
        row.listed++;
    return row;
}

FH_TEMPLATE double score_of(bool is_double, const struct row *row, int64_t label)
{
    return is_double ? ((const fh_f64 *)row->scores)[label] : ((const fh_f32 *)row->scores)[label];
}

/* A NaN stays. */
static double hinge(double x)
{
    return x < 0 ? 0 : x;
}

static double sum_of_hinges(double margin, const double *scores, int count)
{
    double sums[LANES] = {0}, sum = 0;
    int i = 0;
    for (; i + LANES <= count; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            sums[lane] += hinge(margin + scores[i + lane]);
    for (; i < count; i++)
        sum += hinge(margin + scores[i]);
    for (int lane = 0; lane < LANES; lane++)
        sum += sums[lane];
    return sum;
}

FH_TEMPLATE double loss_of(bool is_double, struct row row)
{
    double sums[PARTIAL_SUMS] = {0}, sum = 0;
    for (int64_t label = 0; label < row.classes; label++)
        row.is_listed[label] = 0;
    for (int64_t i = 0; i < row.listed; i++)
        row.is_listed[row.targets[i]] = 1;
    for (int64_t first = 0; row.listed > 0 && first < row.classes; first += BLOCK) {
        double others[BLOCK] = {0};
        int count = 0;
        for (int64_t label = first; label < fh_min(first + BLOCK, row.classes); label++) {
            others[count] = score_of(is_double, &row, label);
            count += !row.is_listed[label];
        }
        for (int64_t i = 0; i < row.listed; i++)
            sums[i % PARTIAL_SUMS] += sum_of_hinges(
                1 - score_of(is_double, &row, (int64_t)row.targets[i]), others, count);
    }
    for (int i = 0; i < PARTIAL_SUMS; i++)
        sum += sums[i];
    return sum / (double)row.classes;
}

static void find_losses(void *data, int64_t begin, int64_t end)
{
    const struct fh_step *step = data;
    const struct fh_view *out = fh_step_output(step);
    for (int64_t i = begin; i < end; i++)
        if (out->dtype == ACL_DOUBLE)
            ((fh_f64 *)fh_view_data(out))[i] = loss_of(true, row_of(step, i));
        else
            ((fh_f32 *)fh_view_data(out))[i] = (float)loss_of(false, row_of(step, i));
}

/* Only the data can say how many classes are listed. */
static int64_t cost(const struct fh_step *step)
{
    return fh_cost_of(fh_step_count(step), FH_UPDATE_COST);
}

static bool run(const struct fh_step *step, struct fh_fault *fault)
{
    int64_t rows = fh_step_output(step)->count, listed = 0;
    for (int64_t i = 0; i < rows; i++) {
        struct row row = row_of(step, i);
        listed += row.listed;
        if (row.listed < row.classes && (int64_t)row.targets[row.listed] != -1) {
            *fault = (struct fh_fault){
                .position = i * row.classes + row.listed,
                .index = (int64_t)row.targets[row.listed],
                .rule = {step->operands[FH_MARGIN_TARGETS].name, .bound = row.classes}};
            return false;
        }
    }
    int64_t hinges = fh_cost_of(listed, fh_step_count(step) / rows);
    fh_parallel_for(rows, fh_threads_for(cost(step) + fh_cost_of(hinges, FH_STRIDED_COST)),
                    find_losses, (void *)step);
    return true;
}

const struct fh_cpu_step fh_cpu_multilabel_margin_step = {.run_or_fault = run, .cost = cost};
