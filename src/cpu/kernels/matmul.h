/* The kernels of matrix products.
 *
 * A sum of floats has one order, which its length alone decides. It is cut into equal sections. In
 * a section, term k joins chain k % chains by a fused multiply-add, and the chains are then added
 * to the total one by one. Sixteen chains are the lanes of a vector along the sum, which suits a
 * few rows against transposed weights; a tile of many rows runs one chain after another. */
#pragma once

#include "base/dtype.h"
#include "base/integers.h"

enum { FH_CHAINS = 16, FH_LONGEST_SECTION = 1024, FH_SHORTEST_CHAINED = 512 };

struct fh_section {
    int depth, chains;
    /* For the processor's own instruction, whose terms are two bfloat16 products each. */
    bool is_paired;
};

static inline int fh_terms_in(struct fh_section section)
{
    return section.is_paired ? (section.depth + 1) / 2 : section.depth;
}

/* A panel is `width` lines of a factor, packed: each chain in turn, with a float from each line for
 * each of its terms. Zeros fill the chains up, and a gap takes what whole vectors overrun. */
static inline int64_t fh_chain_pitch(struct fh_section section, int width)
{
    return fh_round_up(fh_terms_in(section), FH_CHAINS) / section.chains * width + 16;
}

static inline int64_t fh_panel_floats(struct fh_section section, int width)
{
    return fh_chain_pitch(section, width) * section.chains;
}

/* The scales of quantised lines. A group and the lines' length are whole pieces. */
enum { FH_PIECE = 32 };

struct fh_scales {
    const char *data; /* of the first line's first group */
    aclDataType dtype;
    int64_t line_stride, group_stride, group;
    int64_t first_term; /* where the lines start */
};

/* Rows of the left factor or columns of the right one, as FLOAT, FLOAT16 or BF16. The kernels need
 * one of the strides, which are in bytes, to be the element's width.
 *
 * For `dot` and `widen_weights` they may be contiguous INT8 or INT4, with scales. */
struct fh_lines {
    const char *data;
    aclDataType dtype;
    int64_t count;
    int64_t line_stride, depth_stride;
    struct fh_scales scales;
};

static inline int64_t fh_bytes_along(const struct fh_lines *lines, int64_t terms)
{
    return terms * lines->depth_stride >> (lines->dtype == ACL_INT4);
}

/* Sums in the making. `is_empty` says that they start from 0, whatever the memory holds. */
struct fh_totals {
    float *data;
    int64_t pitch;
    bool is_empty;
};

/* A part of the output or the addend, in any strides and dtype. */
struct fh_cells {
    char *data;
    aclDataType dtype;
    int64_t row_stride, column_stride;
};

/* out = addend + scale * total, or only the total if the addend has no data. */
struct fh_ending {
    struct fh_cells out, addend;
    float scale;
};

/* The other dtypes are multiplied in dense blocks, whose rows all have this many elements. */
enum { FH_DENSE_SIDE = 128, FH_DENSE_ROWS = 4, FH_DENSE_COLUMNS = 32 };
enum fh_dense_type { FH_DENSE_I32, FH_DENSE_I64, FH_DENSE_F64, FH_DENSE_TYPES };

/* What one call of `dot` may take. */
enum { FH_DOT_FLOATS = 8 * FH_LONGEST_SECTION, FH_MOST_DOT_ROWS = 24, FH_MOST_TURNED_ROWS = 4 };

struct fh_matmul_kernels {
    int tile_rows, tile_columns;
    bool has_pairs;

    void (*pack)(float *panels, int width, const struct fh_lines *lines, struct fh_section section);
    /* At most a section, as dense rows. */
    void (*widen_weights)(float *to, const struct fh_lines *lines, int depth);

    /* Each adds sections to the totals, whose rows have room for whole tiles. First a tile, from a
     * panel of each factor. */
    void (*tile)(struct fh_totals totals, int rows, const float *left, const float *right,
                 struct fh_section section);
    /* A few rows in panels, against whole tiles of columns that lie side by side. `chains` is room
     * the size of the totals. */
    void (*sweep)(struct fh_totals totals, float *chains, int rows, const float *left,
                  const struct fh_lines *right, struct fh_section section);
    /* A few rows of floats, filled up with zeros, against columns that lie along the sum. It takes
     * `depth` terms, in sections of FH_CHAINS chains. */
    void (*dot)(struct fh_totals totals, int rows, const float *left, int64_t left_pitch,
                const struct fh_lines *right, int depth, int section_depth);

    /* The same for a whole sum of one chain. With several rows, it reads and writes the most. */
    void (*turn)(struct fh_totals totals, int rows, const float *left, int64_t left_pitch,
                 const struct fh_lines *right, int depth);

    void (*end)(const struct fh_ending *ending, struct fh_totals totals, int64_t rows,
                int64_t columns);

    /* c += a b, in order. The rows and columns are rounded up to FH_DENSE_ROWS and _COLUMNS. */
    void (*dense[FH_DENSE_TYPES])(void *c, const void *a, const void *b, int rows, int columns,
                                  int depth);
};
