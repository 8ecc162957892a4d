#include ISA_HEADER

#include "cpu/kernels/floats_of.h"
#include "cpu/kernels/norm_gradient.h"

enum { LANES = FH_GRADIENT_LANES, PARTS = LANES / FLOAT_LANES };

struct accumulators {
    float_vector g[PARTS], g_x_hat[PARTS];
};

FH_TEMPLATE float pairwise_sum(const float_vector *parts)
{
    typedef float quarter __attribute__((vector_size(sizeof(float) * LANES / 4)));
    quarter quarters[4];
    memcpy(quarters, parts, sizeof quarters);
    quarter sums = (quarters[0] + quarters[2]) + (quarters[1] + quarters[3]);
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
}

/* Takes `count` elements, from element i of the line at `offset`. */
FH_TEMPLATE void accumulate(aclDataType dtype, struct accumulators *sums,
                            const struct fh_gradient_lines *lines, int64_t offset, int64_t i,
                            int64_t count)
{
    UNROLLED
    for (int part = 0; part < PARTS; part++, i += FLOAT_LANES, count -= FLOAT_LANES) {
        int64_t place = offset + i * width_of(dtype);
        float_vector g = load_floats(dtype, lines->dy + place, count),
                     x_hat =
                         (load_floats(dtype, lines->x + place, count) - lines->mean) * lines->rstd;
        if (lines->weights) {
            put_floats(lines->weight_sums + i, floats_at(lines->weight_sums + i) + g * x_hat);
            put_floats(lines->bias_sums + i, floats_at(lines->bias_sums + i) + g);
            g *= floats_at(lines->weights + i);
        }
        sums->g[part] += g;
        sums->g_x_hat[part] += g * x_hat;
    }
}

FH_TEMPLATE void sum_as(aclDataType dtype, struct fh_gradient_sums *totals,
                        struct fh_gradient_lines lines)
{
    struct accumulators sums = {0};
    for (int64_t line = 0; line < lines.count; line++) {
        int64_t i = 0;
        for (; i + LANES <= lines.length; i += LANES)
            accumulate(dtype, &sums, &lines, line * lines.pitch, i, LANES);
        if (i < lines.length)
            accumulate(dtype, &sums, &lines, line * lines.pitch, i, lines.length - i);
    }
    totals->g += pairwise_sum(sums.g);
    totals->g_x_hat += pairwise_sum(sums.g_x_hat);
}

static void sum(struct fh_gradient_sums *sums, const struct fh_gradient_lines *lines)
{
    WITH_FLOAT_DTYPE(sum_as, lines->dtype, sums, *lines);
}

FH_TEMPLATE void apply_to_vector(aclDataType dtype, const struct fh_gradient_lines *lines,
                                 struct fh_gradient_terms terms, int64_t offset, int64_t i,
                                 int64_t count)
{
    int64_t place = offset + i * width_of(dtype);
    float_vector g = load_floats(dtype, lines->dy + place, count),
                 x_hat = (load_floats(dtype, lines->x + place, count) - lines->mean) * lines->rstd;
    g *= lines->weights ? floats_at(lines->weights + i) : broadcast_float(lines->weight);
    if (!terms.is_frozen)
        g = g - terms.shift - x_hat * terms.projection;
    store_floats(dtype, lines->dx + place, g * terms.scale, count);
}

FH_TEMPLATE void apply_as(aclDataType dtype, struct fh_gradient_lines lines,
                          struct fh_gradient_terms terms)
{
    for (int64_t line = 0; line < lines.count; line++) {
        int64_t i = 0;
        for (; i + FLOAT_LANES <= lines.length; i += FLOAT_LANES)
            apply_to_vector(dtype, &lines, terms, line * lines.pitch, i, FLOAT_LANES);
        if (i < lines.length)
            apply_to_vector(dtype, &lines, terms, line * lines.pitch, i, lines.length - i);
    }
}

static void apply(const struct fh_gradient_lines *lines, const struct fh_gradient_terms *terms)
{
    WITH_FLOAT_DTYPE(apply_as, lines->dtype, *lines, *terms);
}

const struct fh_norm_gradient_kernels OF_ISA(norm_gradients) = {sum, apply};
