/* Packing A or B into panels, and converting them to FLOAT on the way. */
#pragma once

#include "cpu/kernels/floats_of.h"
#include "cpu/kernels/matmul.h"

struct panel {
    float *data;
    int width;
    int64_t accumulator_pitch;
    bool is_interleaved;
};

FH_TEMPLATE float *k_step_in(struct panel panel, int k)
{
    return panel.is_interleaved ? panel.data + k % FH_ACCUMULATORS * panel.accumulator_pitch +
                                      k / FH_ACCUMULATORS * panel.width
                                : panel.data + (int64_t)k * panel.width;
}

/* Transposes 8 lines as 4 x 4 squares within each 16 bytes, which takes fewer shuffles than a
 * whole square of vectors. */
FH_TEMPLATE void pack_few_lines(float *to, int64_t step, const float_vector *lines)
{
    vector quads[2][4];
    UNROLLED
    for (int half = 0; half < 2; half++, lines += 4) {
        vector a = zip_low((vector)lines[0], (vector)lines[1], 4),
               b = zip_high((vector)lines[0], (vector)lines[1], 4),
               c = zip_low((vector)lines[2], (vector)lines[3], 4),
               d = zip_high((vector)lines[2], (vector)lines[3], 4);
        quads[half][0] = zip_low(a, c, 8);
        quads[half][1] = zip_high(a, c, 8);
        quads[half][2] = zip_low(b, d, 8);
        quads[half][3] = zip_high(b, d, 8);
    }
    /* The second half first, since it may overrun into the next k. */
    UNROLLED
    for (int half = 1; half >= 0; half--)
        UNROLLED
    for (int i = 0; i < 4; i++)
        store_lanes((char *)(to + i * step + 4 * half), 4 * step * (int64_t)sizeof *to,
                    quads[half][i]);
}

FH_TEMPLATE void pack_square(aclDataType dtype, bool is_narrow, float *to, int64_t step,
                             const char *from, int64_t pitch, int64_t lines, int64_t bytes,
                             int64_t ahead)
{
    float_vector square[FLOAT_LANES > 8 ? FLOAT_LANES : 8];
    if (is_narrow) {
        load_lines(square, 6, dtype, from, pitch, lines, bytes, 0);
        square[6] = square[4];
        square[7] = square[5];
        pack_few_lines(to, step, square);
        return;
    }
    load_turned(square, dtype, from, pitch, lines, bytes, ahead);
    UNROLLED
    for (int i = 0; i < FLOAT_LANES; i++, to += step)
        put_floats(to, square[i]);
}

FH_TEMPLATE void pack_along(aclDataType dtype, bool is_narrow, struct panel panel,
                            struct fh_lines lines, struct fh_k_block k_block)
{
    int width = width_of(dtype),
        k_steps = (int)fh_round_up(fh_k_steps_in(k_block), k_block.accumulators);
    int64_t bytes = k_block.k_size * lines.k_stride,
            step = panel.is_interleaved ? panel.accumulator_pitch : panel.width;
    int64_t pitch = lines.line_stride, ahead = fh_min(panel.width, FLOAT_LANES) * pitch;
    for (int64_t first = 0; first < lines.count;
         first += panel.width, panel.data += k_block.accumulators * panel.accumulator_pitch)
        for (int part = 0; part < fh_min(panel.width, lines.count - first); part += FLOAT_LANES) {
            int64_t line = first + part, remaining = fh_min(lines.count - line, panel.width - part);
            const char *from = lines.data + line * pitch;
            int k = 0;
            for (; (k + FLOAT_LANES) * width <= bytes; k += FLOAT_LANES)
                pack_square(dtype, is_narrow, k_step_in(panel, k) + part, step, from + k * width,
                            pitch, remaining, VECTOR_BYTES, ahead);
            for (; k < k_steps; k += FLOAT_LANES)
                pack_square(dtype, is_narrow, k_step_in(panel, k) + part, step, from + k * width,
                            pitch, remaining, bytes - k * width, ahead);
        }
}

FH_TEMPLATE float_vector load_k_step(aclDataType dtype, bool is_paired, const char *from,
                                     int64_t pitch, int64_t count, int k_remaining)
{
    if (!is_paired)
        return load_floats(dtype, from, k_remaining > 0 ? count : 0);
    return (float_vector)(extend_halves(load_halves(from, count)) |
                          extend_halves(load_halves(from + pitch, k_remaining > 1 ? count : 0))
                              << 16);
}

/* For lines that lie side by side in memory. It packs a band of K at a time, so that both the
 * reads and the writes are sequential. */
FH_TEMPLATE void pack_across(aclDataType dtype, bool is_paired, struct panel first,
                             struct fh_lines lines, struct fh_k_block k_block)
{
    enum { BAND = 16 };
    int width = width_of(dtype), each = is_paired ? 2 : 1,
        k_steps = (int)fh_round_up(fh_k_steps_in(k_block), k_block.accumulators);
    int64_t pitch = lines.k_stride;
    for (int band = 0; band < k_steps; band += BAND) {
        struct panel panel = first;
        for (int64_t line = 0; line < lines.count;
             line += panel.width, panel.data += k_block.accumulators * panel.accumulator_pitch)
            for (int k = band; k < fh_min(band + BAND, k_steps); k++) {
                const char *from = lines.data + k * each * pitch + line * width;
                float *to = k_step_in(panel, k);
                for (int part = 0; part < fh_min(panel.width, lines.count - line);
                     part += FLOAT_LANES, from += FLOAT_LANES * width) {
                    fetch_soon(from, BAND * each * pitch);
                    if (is_paired)
                        fetch_soon(from, (BAND * each + 1) * pitch);
                    put_floats(to + part,
                               load_k_step(dtype, is_paired, from, pitch, lines.count - line - part,
                                           k_block.k_size - k * each));
                }
            }
    }
}

static void pack(float *panels, int width, const struct fh_lines *lines, struct fh_k_block k_block)
{
    struct panel panel = {panels, width, fh_accumulator_pitch(k_block, width),
                          k_block.accumulators > 1};
    aclDataType dtype = k_block.is_paired ? ACL_FLOAT : lines->dtype;
    bool is_along = lines->k_stride == width_of(lines->dtype);
    if (is_along && FLOAT_LANES > 4 && width == 6)
        WITH_FLOAT_DTYPE(pack_along, dtype, true, panel, *lines, k_block);
    else if (is_along)
        WITH_FLOAT_DTYPE(pack_along, dtype, false, panel, *lines, k_block);
    else if (k_block.is_paired)
        pack_across(ACL_BF16, true, panel, *lines, k_block);
    else
        WITH_FLOAT_DTYPE(pack_across, lines->dtype, false, panel, *lines, k_block);
}
