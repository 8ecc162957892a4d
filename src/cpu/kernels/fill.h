/* The fill kernel: one for all dtypes, since it only repeats bytes. */
#pragma once

#include <stdalign.h>

#include "cpu/kernels/vector.h"

/* The value repeated. A load at an offset gives the phase that a misaligned target needs. */
struct pattern {
    alignas(FH_CACHE_LINE) char bytes[2 * FH_CACHE_LINE];
};

FH_TEMPLATE vector repeat_value(const struct fh_fill *fill)
{
    uint64_t low = fill->value.x64[0];
    if (fill->width < 8) {
        uint64_t ones = fill->width == 1   ? 0x0101010101010101
                        : fill->width == 2 ? 0x0001000100010001
                                           : 0x100000001;
        low = (low & ((UINT64_C(1) << 8 * fill->width) - 1)) * ones;
    }
    const uint64_t lane[] = {low, fill->width == 16 ? fill->value.x64[1] : low};
    vector v;
    for (int i = 0; i < VECTOR_BYTES / 8; i++)
        v[i] = (long long)lane[i % 2];
    return v;
}

FH_TEMPLATE void set_pattern(struct pattern *pattern, vector v)
{
    for (size_t i = 0; i < sizeof pattern->bytes; i += VECTOR_BYTES)
        store(pattern->bytes + i, v);
}

/* For at least a cache line. Plain stores at the ends overlap the body, unless that streams. */
FH_TEMPLATE void fill_long_piece(char *to, int64_t bytes, const struct pattern *pattern,
                                 bool streaming)
{
    struct fh_range lines = whole_lines(to, bytes);
    const char *phase = pattern->bytes + lines.begin % FH_MAX_WIDTH;
    if (lines.begin > 0)
        memcpy(to, pattern->bytes, streaming ? lines.begin : FH_CACHE_LINE);
    vector v = load(phase);
#pragma GCC unroll 2
    for (int64_t done = lines.begin; done < lines.end; done += FH_CACHE_LINE)
        for (int i = 0; i < FH_CACHE_LINE; i += VECTOR_BYTES)
            if (streaming)
                stream(to + done + i, v);
            else
                store(to + done + i, v);
    if (lines.end < bytes && streaming)
        memcpy(to + lines.end, phase, bytes - lines.end);
    else if (lines.end < bytes)
        memcpy(to + bytes - FH_CACHE_LINE, pattern->bytes, FH_CACHE_LINE);
}

FH_TEMPLATE void fill_long_pieces(char *to, struct fh_fill_shape shape,
                                  const struct pattern *pattern, bool streaming)
{
    for (int64_t line = 0; line < shape.lines; line++)
        for (int64_t i = 0; i < shape.pieces; i++)
            fill_long_piece(to + line * shape.line_pitch + i * shape.piece_pitch, shape.piece_bytes,
                            pattern, streaming);
}

struct short_fill {
    char *to;
    struct fh_fill_shape shape;
    const struct pattern *pattern;
};

FH_TEMPLATE void fill_short_pieces(const void *arguments, int64_t bytes, int unit)
{
    const struct short_fill fill = *(const struct short_fill *)arguments;
    char part[32];
    memcpy(part, fill.pattern->bytes, unit);
    for (int64_t line = 0; line < fill.shape.lines; line++) {
        char *to = fill.to + line * fill.shape.line_pitch;
#pragma GCC unroll 4
        for (int64_t i = 0; i < fill.shape.pieces; i++) {
            memcpy(to + i * fill.shape.piece_pitch, part, unit);
            if (bytes != unit)
                memcpy(to + i * fill.shape.piece_pitch + bytes - unit, part, unit);
        }
    }
}

#if HAS_MASKS
/* Each masked store covers all the pieces that fit in a vector. */
FH_TEMPLATE void fill_close_pieces(char *to, struct fh_fill_shape shape, vector v)
{
    int64_t per_vector = (VECTOR_BYTES - shape.piece_bytes) / shape.piece_pitch + 1;
    int64_t vectors = shape.pieces / per_vector;
    uint64_t mask = 0;
    for (int64_t i = 0; i < per_vector; i++)
        mask |= first_bits(shape.piece_bytes) << i * shape.piece_pitch;
    uint64_t last_mask = mask & first_bits(shape.pieces % per_vector * shape.piece_pitch);

    for (int64_t line = 0; line < shape.lines; line++) {
        char *at = to + line * shape.line_pitch;
        for (int64_t i = 0; i < vectors; i++, at += per_vector * shape.piece_pitch)
            store_masked(at, v, mask);
        if (last_mask)
            store_masked(at, v, last_mask);
    }
}
#endif

/* Pieces of one or two cache lines are not worth aligning. */
FH_TEMPLATE void fill_middling_pieces(char *to, struct fh_fill_shape shape, vector v)
{
    const int64_t end = shape.piece_bytes - VECTOR_BYTES;
    for (int64_t line = 0; line < shape.lines; line++)
        for (int64_t i = 0; i < shape.pieces; i++) {
            char *piece = to + line * shape.line_pitch + i * shape.piece_pitch;
            for (int64_t done = 0; done < end; done += VECTOR_BYTES)
                store(piece + done, v);
            store(piece + end, v);
        }
}

static void fill_pieces(char *to, const struct fh_fill_shape *shape, const struct fh_fill *fill)
{
    vector v = repeat_value(fill);
#if HAS_MASKS
    if (shape->pieces > 2 && shape->piece_pitch <= VECTOR_BYTES / 4) {
        fill_close_pieces(to, *shape, v);
        return;
    }
#endif
    struct pattern pattern;
    set_pattern(&pattern, v);
    if (shape->piece_bytes < FH_CACHE_LINE)
        with_unit(fill_short_pieces, &(struct short_fill){to, *shape, &pattern},
                  shape->piece_bytes);
    else if (shape->piece_bytes < LEAST_STREAMED_BYTES)
        fill_middling_pieces(to, *shape, v);
    else if (fill->streaming)
        fill_long_pieces(to, *shape, &pattern, true);
    else
        fill_long_pieces(to, *shape, &pattern, false);
}

/* A string store need not fetch the lines that it covers, which pays once they leave a core's
 * caches. Returns how many bytes it left to do. */
FH_TEMPLATE int64_t fill_as_string(char *to, int64_t bytes, const struct fh_fill *fill, vector v)
{
#if defined(__AVX2__)
    enum { LEAST_BYTES = 128 * FH_KIB };
    if (bytes >= LEAST_BYTES && !fill->streaming && v[0] == v[1] && (uintptr_t)to % 8 == 0) {
        int64_t words = bytes / FH_CACHE_LINE * 8 - 8;
        bytes -= words * 8;
        __asm__ volatile("rep stosq" : "+D"(to), "+c"(words) : "a"(v[0]) : "memory");
    }
#else
    (void)to, (void)fill, (void)v;
#endif
    return bytes;
}

static void fill_run(char *to, int64_t bytes, const struct fh_fill *fill)
{
    vector v = repeat_value(fill);
    struct pattern pattern;
    to += bytes;
    bytes = fill_as_string(to - bytes, bytes, fill, v);
    to -= bytes;
    if (bytes < VECTOR_BYTES) {
        store_part(to, v, bytes);
    } else if (bytes <= 8 * FH_CACHE_LINE) {
        for (int64_t done = 0; done < bytes - VECTOR_BYTES; done += VECTOR_BYTES)
            store(to + done, v);
        store(to + bytes - VECTOR_BYTES, v);
    } else {
        set_pattern(&pattern, v);
        if (fill->streaming) {
            fill_long_piece(to, bytes, &pattern, true);
            fh_finish_streaming();
        } else {
            fill_long_piece(to, bytes, &pattern, false);
        }
    }
}
