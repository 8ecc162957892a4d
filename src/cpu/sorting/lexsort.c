/* A sort of rows by comparison, which reads each only as far as it equals another. */
#include <stdlib.h>

#include "backend/sort_keys.h"
#include "cpu/step.h"

enum { COST_PER_ROW = 4 * FH_KIB };

struct rows {
    const char *data;
    int64_t pitch, stride, columns;
    int width;
    struct fh_key_rule rule;
};

/* 0 if the rows are equal, to their end or up to a NaN. */
FH_TEMPLATE int compare_of_width(const struct rows *rows, const char *a, const char *b, int width)
{
    const struct fh_key_rule rule = rows->rule;
    uint64_t most_size = rule.infinity ? rule.infinity : UINT64_MAX;
    for (int64_t column = 0; column < rows->columns; column++) {
        uint64_t x = 0, y = 0;
        memcpy(&x, a + column * rows->stride, (size_t)width);
        memcpy(&y, b + column * rows->stride, (size_t)width);
        bool is_nan = (x & ~rule.sign) > most_size;
        if (x == y && !is_nan)
            continue;
        x = fh_sort_key(rule, x);
        y = fh_sort_key(rule, y);
        if (x != y || is_nan)
            return (x > y) - (x < y);
    }
    return 0;
}

static int compare_rows(const void *left, const void *right, void *data)
{
    const struct rows *rows = data;
    int64_t i, j;
    memcpy(&i, left, sizeof i);
    memcpy(&j, right, sizeof j);
    const char *a = rows->data + i * rows->pitch, *b = rows->data + j * rows->pitch;
    int order = rows->width == 1   ? compare_of_width(rows, a, b, 1)
                : rows->width == 2 ? compare_of_width(rows, a, b, 2)
                : rows->width == 4 ? compare_of_width(rows, a, b, 4)
                                   : compare_of_width(rows, a, b, 8);
    return order != 0 ? order : (i > j) - (i < j);
}

/* The output is a temporary, and so contiguous. */
static void lexsort(const struct fh_step *step)
{
    const struct fh_view *matrix = &step->operands[FH_SORTED_INPUT].view;
    struct rows rows = {fh_view_data(matrix),
                        matrix->strides[0] * matrix->width,
                        matrix->strides[1] * matrix->width,
                        matrix->dims[1],
                        matrix->width,
                        fh_ascending_key_rule(matrix)};
    char *positions = fh_view_data(fh_step_output(step));
    for (int64_t row = 0; row < matrix->dims[0]; row++)
        memcpy(positions + row * sizeof row, &row, sizeof row);
    qsort_r(positions, (size_t)matrix->dims[0], sizeof(int64_t), compare_rows, &rows);
}

static int64_t cost(const struct fh_step *step)
{
    return fh_cost_of_passes(step) + fh_cost_of(fh_step_output(step)->count, COST_PER_ROW);
}

/* For a few columns, the radix sorts of the decomposition are quicker. */
static bool takes(const struct fh_step *step)
{
    return step->operands[FH_SORTED_INPUT].view.dims[1] > 2;
}

const struct fh_cpu_step fh_cpu_lexsort_step = {lexsort, .cost = cost, .takes = takes,
                                                .only_moves_bytes = true};
