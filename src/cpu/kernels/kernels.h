/* The inner loops, as one table per instruction set.
 *
 * Each instruction set has a header of a few vector primitives, and the .c files here are
 * compiled once with each. No kernel needs aligned pointers, reads outside
 * the span of its operand, or writes between its elements. */
#pragma once

#include "base/integers.h"
#include "cpu/kernels/groups.h"
#include "cpu/kernels/lines.h"
#include "math/update.h"
#include "plan/indexing.h"

enum {
    FH_CACHE_LINE = 64,
    /* Kernels that pack into or unpack from a buffer may touch this much past its end. */
    FH_BUFFER_SLACK = 64,
    FH_WIDTH_RANKS = 5,
};

static inline bool fh_is_width(int64_t bytes)
{
    return bytes > 0 && bytes <= FH_MAX_WIDTH && (bytes & (bytes - 1)) == 0;
}

/* 0 to 4 for the widths 1 to 16. */
static inline int fh_width_rank(int64_t width)
{
    return __builtin_ctzll((uint64_t)width);
}

/* Streaming stores bypass the caches. A thread calls this before it says they are done. */
static inline void fh_finish_streaming(void)
{
#if defined(__x86_64__)
    __builtin_ia32_sfence();
#endif
}

struct fh_fill {
    union fh_element value;
    int width;
    bool streaming;
};

/* Lines of evenly spaced pieces, each a whole number of elements. Pitches are in bytes. */
struct fh_fill_shape {
    int64_t piece_bytes;
    int64_t pieces, piece_pitch;
    int64_t lines, line_pitch;
};

struct fh_rows {
    int64_t bytes;
    int64_t count;
    int64_t to_pitch, from_pitch;
    bool streaming;
};

/* `to` is either `from` or apart from it. */
typedef void (*fh_map_kernel)(char *to, const char *from, const struct fh_rows *rows);

/* The target gets `rows` rows of `columns` elements, from `columns` rows. If its rows are under 16
 * bytes, it is a buffer. */
struct fh_transposition {
    int64_t rows, columns;
    int64_t to_pitch, from_pitch;
    bool is_far; /* the source's lines will miss the level 1 cache, or evict each other there */
};

/* Such rows share two sets of a level 1 cache, or are too far apart for the processor to prefetch.
 */
static inline bool fh_is_far_pitch(int64_t pitch)
{
    return pitch % (2 * FH_KIB) == 0 || pitch > 8 * FH_KIB;
}

/* Streaming needs whole lines, so a strip's part of a row starts at its first line boundary in the
 * strip and ends at its first in the next. The strip has `columns` elements from `to` on, and
 * `most` may be used. */
static inline struct fh_range fh_streamed_part(const char *to, int64_t width, bool is_first_strip,
                                               int64_t columns, int64_t most)
{
    int64_t shift = (int64_t)(-(uintptr_t)to % FH_CACHE_LINE) >> fh_width_rank(width);
    return (struct fh_range){is_first_strip ? 0 : shift, fh_min(most, columns + shift)};
}

/* Evenly spaced pieces of less than a cache line, and how to move several at once. */
struct fh_spacing {
    int64_t piece_bytes, pitch;
    int64_t per_vector; /* 0 if they move one by one */
    bool is_far;        /* they are beyond the caches */
    uint32_t mask;
    uint16_t pack[32], unpack[32];
    uint8_t picks[16]; /* for instruction sets that shuffle bytes but have no masks */
};

/* What a check of indices finds. */
enum { FH_SOME_INVALID = 1, FH_SOME_NEGATIVE = 2, FH_SOME_DESCENDING = 4 };

/* A located update is a byte offset in the target, above a position in a block of the source. */
enum { FH_POSITION_BITS = 16 };

/* Offset i is first + i * own_step + index[i] * stride, where a negative index has `wrap` added. */
struct fh_offset_terms {
    int64_t first, own_step, index_step, stride, wrap;
};

/* Rows that are evenly spaced on one side, and at listed offsets on the other. A negative offset is
 * left out. */
struct fh_listed_rows {
    const int64_t *offsets;
    int64_t count, pitch;
    bool lists_source;
    int64_t length, to_step, from_step;
};

struct fh_exact_kernels {
    fh_map_kernel f32, f16, bf16;
};

struct fh_kernels {
    const char *name;

    void (*fill_run)(char *to, int64_t bytes, const struct fh_fill *fill);
    void (*fill)(char *to, const struct fh_fill_shape *shape, const struct fh_fill *fill);

    fh_map_kernel copy;
    const struct fh_exact_kernels *exact; /* by formula */
    const struct fh_float_kernels *floats;
    const struct fh_integer_kernels *integers;
    const struct fh_conversion_kernels *conversions;
    const struct fh_convolution_kernels *convolutions;
    const struct fh_patch_kernels *patches;
    const struct fh_pooling_kernels *pooling;
    const struct fh_line_kernels *lines;
    const struct fh_norm_gradient_kernels *norm_gradients;
    const struct fh_matmul_kernels *matmul;
    const struct fh_attention_kernels *attention;
    const struct fh_bag_kernels *bags;
    const struct fh_distance_kernels *distances;
    const struct fh_grid_kernels *grids;
    const struct fh_resample_kernels *resampling;

    void (*prepare_spacing)(struct fh_spacing *spacing, int64_t piece_bytes, int64_t pitch);
    void (*gather)(char *buffer, const char *from, int64_t count, const struct fh_spacing *spacing);
    void (*scatter)(char *to, const char *buffer, int64_t count, const struct fh_spacing *spacing);
    void (*gather_listed)(char *buffer, const char *from, const int64_t *offsets, int64_t count,
                          int64_t piece_bytes);
    void (*scatter_listed)(char *to, const char *buffer, const int64_t *offsets, int64_t count,
                           int64_t piece_bytes);
    /* By fh_width_rank. The first is for a contiguous source and no negative index. */
    void (*pick[FH_WIDTH_RANKS])(char *to, const char *index, int index_width, int64_t count,
                                 const char *from);
    void (*transpose[FH_WIDTH_RANKS])(char *to, const char *from,
                                      const struct fh_transposition *shape);

    /* For 32-bit indices, then for 64-bit ones. */
    struct fh_index_kernels {
        unsigned (*check)(const char *index, int64_t count, int64_t bound);
        /* Lists, in order, the updates whose offsets are `owned`, and returns how many. */
        int64_t (*locate)(uint64_t *updates, const char *index, int64_t count,
                          const struct fh_indexing *indexing, struct fh_range owned);
        /* For valid indices. */
        void (*offsets)(int64_t *offsets, const char *index, int64_t count,
                        const struct fh_offset_terms *terms);
    } index[2];
    struct fh_update_kernels {
        /* For a contiguous target and no negative index. */
        void (*indexed)(char *target, const char *index, int index_width, int64_t count,
                        const char *source);
        void (*located)(char *target, const uint64_t *updates, int64_t count, const char *source,
                        bool prefetches);
        /* Every update goes to the one element at `target`. */
        void (*one)(char *target, int64_t count, const char *source);
        void (*rows)(char *to, const char *from, const struct fh_listed_rows *rows);
    } update[FH_UPDATE_COUNT];
};

extern const struct fh_kernels fh_portable_kernels, fh_avx2_kernels, fh_avx512_kernels,
    fh_neon_kernels;
