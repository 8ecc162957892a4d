/* Packing the lines of a factor into panels, widening them on the way. */
#pragma once

#include "cpu/kernels/floats_of.h"

struct panel {
    float *data;
    int width;
    int64_t chain_pitch;
    bool is_chained;
};

FH_TEMPLATE float *term_in(struct panel panel, int term)
{
    return panel.is_chained
               ? panel.data + term % FH_CHAINS * panel.chain_pitch + term / FH_CHAINS * panel.width
               : panel.data + (int64_t)term * panel.width;
}

FH_TEMPLATE void pack_square(aclDataType dtype, float *to, int64_t step, const char *from,
                             int64_t pitch, int64_t lines, int64_t bytes, int64_t ahead)
{
    float_vector square[FLOAT_LANES];
    load_turned(square, dtype, from, pitch, lines, bytes, ahead);
    UNROLLED
    for (int i = 0; i < FLOAT_LANES; i++, to += step)
        put_floats(to, square[i]);
}

FH_TEMPLATE void pack_along(aclDataType dtype, struct panel panel, struct fh_lines lines,
                            struct fh_section section)
{
    int width = width_of(dtype), terms = (int)fh_round_up(fh_terms_in(section), section.chains);
    int64_t bytes = section.depth * lines.depth_stride,
            step = panel.is_chained ? panel.chain_pitch : panel.width;
    int64_t pitch = lines.line_stride, ahead = fh_min(panel.width, FLOAT_LANES) * pitch;
    for (int64_t first = 0; first < lines.count;
         first += panel.width, panel.data += section.chains * panel.chain_pitch)
        for (int part = 0; part < panel.width; part += FLOAT_LANES) {
            int64_t line = fh_min(first + part, lines.count - 1),
                    left = fh_min(lines.count - line, panel.width - part);
            const char *from = lines.data + line * pitch;
            int term = 0;
            for (; (term + FLOAT_LANES) * width <= bytes; term += FLOAT_LANES)
                pack_square(dtype, term_in(panel, term) + part, step, from + term * width, pitch,
                            left, VECTOR_BYTES, ahead);
            for (; term < terms; term += FLOAT_LANES)
                pack_square(dtype, term_in(panel, term) + part, step, from + term * width, pitch,
                            left, bytes - term * width, ahead);
        }
}

FH_TEMPLATE float_vector load_term(aclDataType dtype, bool is_paired, const char *from,
                                   int64_t pitch, int64_t count, int depth_left)
{
    if (!is_paired)
        return load_floats(dtype, from, depth_left > 0 ? count : 0);
    return (float_vector)(extend_halves(load_halves(from, count)) |
                          extend_halves(load_halves(from + pitch, depth_left > 1 ? count : 0))
                              << 16);
}

/* Some terms of a panel at a time, so that it is written in runs and their rows are read in turn.
 */
FH_TEMPLATE void pack_across(aclDataType dtype, bool is_paired, struct panel first,
                             struct fh_lines lines, struct fh_section section)
{
    enum { BAND = 16 };
    int width = width_of(dtype), each = is_paired ? 2 : 1,
        terms = (int)fh_round_up(fh_terms_in(section), section.chains);
    int64_t pitch = lines.depth_stride;
    for (int band = 0; band < terms; band += BAND) {
        struct panel panel = first;
        for (int64_t line = 0; line < lines.count;
             line += panel.width, panel.data += section.chains * panel.chain_pitch)
            for (int term = band; term < fh_min(band + BAND, terms); term++) {
                const char *from = lines.data + term * each * pitch + line * width;
                float *to = term_in(panel, term);
                for (int part = 0; part < panel.width;
                     part += FLOAT_LANES, from += FLOAT_LANES * width) {
                    fetch_soon(from, BAND * each * pitch);
                    if (is_paired)
                        fetch_soon(from, (BAND * each + 1) * pitch);
                    put_floats(to + part,
                               load_term(dtype, is_paired, from, pitch, lines.count - line - part,
                                         section.depth - term * each));
                }
            }
    }
}

static void pack(float *panels, int width, const struct fh_lines *lines, struct fh_section section)
{
    struct panel panel = {panels, width, fh_chain_pitch(section, width), section.chains > 1};
    if (lines->depth_stride == width_of(lines->dtype))
        WITH_FLOAT_DTYPE(pack_along, section.is_paired ? ACL_FLOAT : lines->dtype, panel, *lines,
                         section);
    else if (section.is_paired)
        pack_across(ACL_BF16, true, panel, *lines, section);
    else
        WITH_FLOAT_DTYPE(pack_across, lines->dtype, false, panel, *lines, section);
}
