/* Kernels that pack strided pieces into a buffer, and unpack them from one. */
#pragma once

#include "cpu/kernels/vector.h"

/* One side is packed. The other has a pitch, or a list of offsets if that is not NULL. */
struct move {
    char *to;
    const char *from;
    int64_t count;
    bool packs;
    bool is_listed;
    int64_t pitch;
    const int64_t *offsets;
};

FH_TEMPLATE void move_pieces(const void *arguments, int64_t bytes, int unit)
{
    const struct move move = *(const struct move *)arguments;
#pragma GCC unroll 4
    for (int64_t i = 0; i < move.count; i++) {
        int64_t strided = move.is_listed ? move.offsets[i] : i * move.pitch;
        move_piece(move.to + (move.packs ? i * bytes : strided),
                   move.from + (move.packs ? strided : i * bytes), bytes, unit);
    }
}

/* Loads come in groups ahead of their stores, which they might otherwise have to wait for. */
FH_TEMPLATE void gather_pieces(const void *arguments, int64_t bytes, int unit)
{
    enum { TOGETHER = 8 };
    struct move move = *(const struct move *)arguments;
    for (; bytes == unit && unit <= 8 && move.count >= TOGETHER; move.count -= TOGETHER) {
        char pieces[TOGETHER][8];
#pragma GCC unroll 8
        for (int i = 0; i < TOGETHER; i++)
            memcpy(pieces[i], move.from + *move.offsets++, unit);
#pragma GCC unroll 8
        for (int i = 0; i < TOGETHER; i++, move.to += unit)
            memcpy(move.to, pieces[i], unit);
    }
    move_pieces(&move, bytes, unit);
}

FH_TEMPLATE void move_long_piece(char *to, const char *from, int64_t bytes)
{
    const int64_t last = bytes - VECTOR_BYTES;
    for (int64_t done = 0; done < last; done += VECTOR_BYTES)
        store(to + done, load(from + done));
    store(to + last, load(from + last));
}

static void gather_listed(char *buffer, const char *from, const int64_t *offsets, int64_t count,
                          int64_t piece_bytes)
{
    if (piece_bytes >= FH_CACHE_LINE) {
        for (int64_t i = 0; i < count; i++)
            move_long_piece(buffer + i * piece_bytes, from + offsets[i], piece_bytes);
        return;
    }
    with_unit(
        gather_pieces,
        &(struct move){buffer, from, count, .packs = true, .is_listed = true, .offsets = offsets},
        piece_bytes);
}

static void scatter_listed(char *to, const char *buffer, const int64_t *offsets, int64_t count,
                           int64_t piece_bytes)
{
    if (piece_bytes >= FH_CACHE_LINE) {
        for (int64_t i = 0; i < count; i++)
            move_long_piece(to + offsets[i], buffer + i * piece_bytes, piece_bytes);
        return;
    }
    with_unit(move_pieces, &(struct move){to, buffer, count, .is_listed = true, .offsets = offsets},
              piece_bytes);
}

/* Without masks, only packing goes by vectors, since it may read between the pieces. */
static void prepare_picks(struct fh_spacing *spacing)
{
    int64_t bytes = spacing->piece_bytes, pitch = spacing->pitch;
    if (pitch < bytes || 2 * pitch + bytes > 2 * LANE_BYTES || 3 * bytes > LANE_BYTES)
        return;
    spacing->per_vector = fh_min((2 * LANE_BYTES - bytes) / pitch + 1, LANE_BYTES / bytes);
    for (int64_t piece = 0; piece < spacing->per_vector; piece++)
        for (int64_t byte = 0; byte < bytes; byte++)
            spacing->picks[piece * bytes + byte] = (uint8_t)(piece * pitch + byte);
}

/* With masks, pieces that lie close together move a vector at a time, as 16-bit words. */
static void prepare_spacing(struct fh_spacing *spacing, int64_t piece_bytes, int64_t pitch)
{
    *spacing = (struct fh_spacing){.piece_bytes = piece_bytes, .pitch = pitch};
    if (!HAS_MASKS)
        prepare_picks(spacing);
    if (!HAS_MASKS || (piece_bytes | pitch) % 2 != 0 || pitch < piece_bytes ||
        pitch > VECTOR_BYTES / 3)
        return;
    spacing->per_vector = (VECTOR_BYTES - piece_bytes) / pitch + 1;
    uint16_t packed = 0;
    for (int64_t piece = 0; piece < spacing->per_vector; piece++)
        for (int64_t byte = 0; byte < piece_bytes; byte += 2, packed++) {
            uint16_t strided = (uint16_t)((piece * pitch + byte) / 2);
            spacing->pack[packed] = strided;
            spacing->unpack[strided] = packed;
            spacing->mask |= 1U << strided;
        }
}

/* GCC makes one shuffle of this. */
FH_TEMPLATE vector reversed(vector pieces, int unit)
{
    vector result;
#pragma GCC unroll 64
    for (int byte = 0; byte < VECTOR_BYTES; byte += unit)
        memcpy((char *)&result + byte, (const char *)&pieces + VECTOR_BYTES - unit - byte, unit);
    return result;
}

/* With a constant pitch, compilers make a vector loop of a reversal. */
FH_TEMPLATE void repeat_or_reverse(const void *arguments, int64_t bytes, int unit)
{
    const struct move move = *(const struct move *)arguments;
    char *restrict to = move.to;
    const char *restrict from = move.from;
    const int per_vector = VECTOR_BYTES / unit;
    if (bytes != unit || unit > 8 || (move.pitch != 0 && move.count < per_vector)) {
        move_pieces(arguments, bytes, unit);
    } else if (move.pitch == 0) {
        uint64_t word = 0;
        memcpy(&word, from, unit);
        vector repeated =
            (vector){0} + (long long)(word * (UINT64_MAX / (UINT64_MAX >> (-8 * unit & 63))));
        for (int64_t done = 0; done < move.count * unit; done += VECTOR_BYTES)
            store(to + done, repeated);
    } else {
        /* Memory is read upwards, as the prefetcher expects. The last two vectors may overlap. */
        for (int64_t end = move.count; end > 0; end -= per_vector) {
            int64_t first = fh_max(end - per_vector, 0);
            store(to + first * unit, reversed(load(from - (first + per_vector - 1) * unit), unit));
        }
    }
}

/* While the buffer is being emptied, the processor's own prefetching stops. */
FH_TEMPLATE void fetch_next_page(const char *from)
{
    __builtin_prefetch((void *)((uintptr_t)from + 4 * FH_KIB), 0, 3);
}

static void gather(char *buffer, const char *from, int64_t count, const struct fh_spacing *spacing)
{
    const int64_t bytes = spacing->piece_bytes, pitch = spacing->pitch;
    if (pitch == 0 || pitch == -bytes) {
        with_unit(repeat_or_reverse,
                  &(struct move){buffer, from, count, .packs = true, .pitch = pitch}, bytes);
        return;
    }
    int64_t done = 0;
#if HAS_MASKS
    /* Masked loads are slower from memory, so only the last vectors use them. */
    const int64_t step = spacing->per_vector;
    const int64_t last_start = (count - 1) * pitch + bytes - VECTOR_BYTES;
    const vector order = load((const char *)spacing->pack);
    const bool is_far = spacing->is_far;
    for (; step > 0 && done * pitch <= last_start; done += step) {
        if (is_far)
            fetch_next_page(from + done * pitch);
        store(buffer + done * bytes, permute_words(load(from + done * pitch), order));
    }
    for (; step > 0 && done + step <= count; done += step)
        store(buffer + done * bytes,
              permute_words(load_words(from + done * pitch, spacing->mask), order));
#elif defined(HAS_PICKS)
    const int64_t step = spacing->per_vector;
    const int64_t last_start = (count - 1) * pitch + bytes - 2 * LANE_BYTES;
    const bool is_far = spacing->is_far;
    uint8_t picks[LANE_BYTES];
    memcpy(picks, spacing->picks, sizeof picks);
    for (; step > 0 && done * pitch <= last_start; done += step) {
        if (is_far)
            fetch_next_page(from + done * pitch);
        pick_bytes(buffer + done * bytes, from + done * pitch, picks);
    }
#endif
    with_unit(move_pieces,
              &(struct move){buffer + done * bytes, from + done * pitch, count - done,
                             .packs = true, .pitch = pitch},
              bytes);
}

static void scatter(char *to, const char *buffer, int64_t count, const struct fh_spacing *spacing)
{
    const int64_t bytes = spacing->piece_bytes, pitch = spacing->pitch;
    int64_t done = 0;
#if HAS_MASKS
    const int64_t step = spacing->per_vector;
    const uint32_t mask = spacing->mask;
    const vector order = load((const char *)spacing->unpack);
    for (; step > 0 && done + step <= count; done += step)
        store_words(to + done * pitch, permute_words(load(buffer + done * bytes), order), mask);
#endif
    with_unit(
        move_pieces,
        &(struct move){to + done * pitch, buffer + done * bytes, count - done, .pitch = pitch},
        bytes);
}
