/* The loops of copies and of the EXACT formulas, on contiguous rows of any length. */
#pragma once

#include "cpu/kernels/vector.h"

/* With no function, it copies bytes. */
struct mapping {
    float (*function)(float x);
    aclDataType dtype;
    int width;
};

FH_TEMPLATE float_vector map_lanes(struct mapping mapping, float_vector v)
{
    float lanes[FLOAT_LANES];
    memcpy(lanes, &v, sizeof v);
    /* Kept as a loop, which GCC turns into vector instructions more surely than unrolled code. */
#pragma GCC unroll 1
    for (int i = 0; i < FLOAT_LANES; i++)
        lanes[i] = mapping.function(lanes[i]);
    memcpy(&v, lanes, sizeof v);
    return v;
}

FH_TEMPLATE half_vector map_f16_half(struct mapping mapping, const char *from)
{
    half_vector v;
    memcpy(&v, from, sizeof v);
    return narrow_f16(map_lanes(mapping, widen_f16(v)));
}

FH_TEMPLATE vector map_vector(struct mapping mapping, vector v)
{
    if (mapping.dtype == ACL_FLOAT)
        return (vector)map_lanes(mapping, (float_vector)v);
    if (mapping.dtype == ACL_FLOAT16)
        return join_halves(map_f16_half(mapping, (char *)&v),
                           map_f16_half(mapping, (char *)&v + sizeof v / 2));
    if (mapping.dtype != ACL_BF16)
        return v;
    /* A bfloat16 is the top half of a float, so even and odd elements widen where they are. An
     * exact result needs no rounding. */
    float_vector even = map_lanes(mapping, (float_vector)((word_vector)v << 16));
    float_vector odd = map_lanes(mapping, (float_vector)((word_vector)v & 0xffff0000));
    return (vector)(((word_vector)even >> 16) | ((word_vector)odd & 0xffff0000));
}

/* float16 goes by halves, which saves splitting and joining them. */
FH_TEMPLATE void map_at(struct mapping mapping, char *to, const char *from, bool streaming)
{
    if (mapping.dtype == ACL_FLOAT16) {
        half_vector low = map_f16_half(mapping, from);
        half_vector high = map_f16_half(mapping, from + sizeof low);
        if (streaming) {
            stream(to, join_halves(low, high));
        } else {
            memcpy(to, &low, sizeof low);
            memcpy(to + sizeof low, &high, sizeof high);
        }
    } else if (streaming) {
        stream(to, map_vector(mapping, load(from)));
    } else {
        store(to, map_vector(mapping, load(from)));
    }
}

/* A shorter row is likely to be in the core's cache. */
enum { LEAST_PREFETCHED_BYTES = FH_MIB };

FH_TEMPLATE void map_line(struct mapping mapping, char *to, const char *from, bool streaming)
{
    read_on(from, FH_CACHE_LINE);
    for (int done = 0; done < FH_CACHE_LINE; done += VECTOR_BYTES)
        map_at(mapping, to + done, from + done, streaming);
}

/* The body's stores are aligned, and whole vectors at each end overlap it. Those two are read
 * first and written last, which keeps a run in place correct. */
FH_TEMPLATE void map_long_row(struct mapping mapping, char *to, const char *from, int64_t bytes)
{
    int64_t start = (int64_t)(-(uintptr_t)to % VECTOR_BYTES) & -mapping.width;
    int64_t end = bytes - (bytes - start) % VECTOR_BYTES;
    vector first = {0}, last = {0};
    if (start > 0)
        first = map_vector(mapping, load(from));
    if (end < bytes)
        last = map_vector(mapping, load(from + bytes - VECTOR_BYTES));
    int64_t done = start;
    if (bytes >= LEAST_PREFETCHED_BYTES)
        for (; done + FH_CACHE_LINE <= end; done += FH_CACHE_LINE)
            map_line(mapping, to + done, from + done, false);
#pragma GCC unroll 4
    for (; done < end; done += VECTOR_BYTES)
        map_at(mapping, to + done, from + done, false);
    if (start > 0)
        store(to, first);
    if (end < bytes)
        store(to + bytes - VECTOR_BYTES, last);
}

/* Rows of a few vectors, which are not worth aligning. */
FH_TEMPLATE void map_short_rows(struct mapping mapping, char *to, const char *from,
                                struct fh_rows rows)
{
    const int64_t end = rows.bytes - VECTOR_BYTES;
    for (int64_t row = 0; row < rows.count; row++) {
        char *target = to + row * rows.to_pitch;
        const char *source = from + row * rows.from_pitch;
        vector last = map_vector(mapping, load(source + end));
        for (int64_t done = 0; done < end; done += VECTOR_BYTES)
            map_at(mapping, target + done, source + done, false);
        store(target + end, last);
    }
}

/* Streams the whole cache lines, and stores the ends apart: a line that gets both kinds of store
 * is written out and read back, which is ten times slower. */
FH_TEMPLATE void map_each_row(struct mapping mapping, char *to, const char *from,
                              struct fh_rows rows)
{
    if (rows.bytes >= VECTOR_BYTES && rows.bytes <= 4 * FH_CACHE_LINE && !rows.streaming) {
        map_short_rows(mapping, to, from, rows);
        return;
    }
    bool streaming = rows.streaming && rows.bytes >= LEAST_STREAMED_BYTES;
    for (int64_t row = 0; row < rows.count; row++) {
        char *target = to + row * rows.to_pitch;
        const char *source = from + row * rows.from_pitch;
        struct fh_range lines = {rows.bytes, rows.bytes};
        if (streaming && (uintptr_t)target % mapping.width == 0)
            lines = whole_lines(target, rows.bytes);
        for (int64_t done = 0, end = lines.begin;; done = lines.end, end = rows.bytes) {
            if (end - done >= VECTOR_BYTES)
                map_long_row(mapping, target + done, source + done, end - done);
            else if (end > done)
                store_part(target + done, map_vector(mapping, load_part(source + done, end - done)),
                           end - done);
            if (end == rows.bytes)
                break;
            for (done = lines.begin; done < lines.end; done += FH_CACHE_LINE)
                map_line(mapping, target + done, source + done, true);
        }
    }
}
