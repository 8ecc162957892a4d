/*
 * The strided engine, which does the job of PyTorch's TensorIterator: it runs a kernel for
 * contiguous rows on operands of any layouts. The layout is cut into tiles for the threads, and
 * each tile into panels of rows. An operand whose rows are not contiguous is packed into a buffer
 * in the level 1 cache. engine_planning.c chooses the shapes, and engine.c runs them.
 */
#pragma once

#include "base/invariant.h"
#include "cpu/machine/machine.h"
#include "cpu/strided/packing.h"
#include "cpu/strided/tiles.h"

enum {
    FH_ENGINE_OPERANDS = FH_MAX_PROGRAM_OPERANDS,
    /* The operands share these. */
    FH_ENGINE_BUFFER_BYTES = 64 * FH_KIB,
    FH_ENGINE_OFFSETS = 4096,
};

struct fh_panel {
    int64_t rows, columns;
    char *data[FH_ENGINE_OPERANDS];
    int64_t pitches[FH_ENGINE_OPERANDS];
};

/* What stands for the memory of an iota: its offsets in a panel. */
struct fh_iota_panel {
    int64_t first, step, pitch;
    int64_t rows, columns;
};

struct fh_engine;

struct fh_row_kernel {
    void (*run)(const struct fh_engine *engine, const struct fh_panel *panel);
    /* Writes out the elements of an operand that is not in memory. */
    void (*count)(const struct fh_engine *engine, int operand, const struct fh_iota_panel *offsets,
                  char *buffer, int64_t buffer_pitch);
    const void *job;
    /* Rows of up to this many elements are too short for it, and are joined into one. */
    int64_t longest_joined_row;
    bool takes_uniform_rows;
    bool may_share_buffer; /* between its output and its one input, of the same width */
};

enum fh_route {
    FH_DIRECT,
    FH_UNIFORM_ROWS, /* the kernel gets one element for each row */
    FH_PACKED,
    FH_LISTED,
    FH_IOTA,
};

struct fh_engine_operand {
    const struct fh_view *view;
    bool is_output, is_iota;
    enum fh_route route;
    int width;           /* of a piece */
    int64_t step, pitch; /* in bytes, to the next piece and to the next row */
    int64_t buffer_start;
    struct fh_packing packing;
    /* If it is listed: an offset for each run of pieces in a tile. */
    const int64_t *offsets;
    int64_t run;
};

/* It is large, so it is never cleared. */
struct fh_engine {
    struct fh_row_kernel kernel;
    int operand_count;
    struct fh_engine_operand operands[FH_ENGINE_OPERANDS];

    /* The rest is set by fh_plan_engine. These two are about the first operand. */
    bool is_in_place, streams;
    int threads;
    struct fh_tiling tiling;
    /* The elements that move as a unit: one, or a short row that was taken out of the layout. */
    int64_t piece;
    struct fh_layout of_pieces;
    int across;        /* the axis that counts a tile's rows */
    bool is_one_panel; /* of one row, with no buffers; the shapes are then not set */
    bool is_listed, joins_rows, shares_buffer;
    int64_t rows, columns; /* of a panel, in pieces */
    int64_t overhang;      /* more columns to lay out, so that each row can end at a cache line */
    int64_t offsets[FH_ENGINE_OFFSETS];
};

static inline void fh_begin_engine(struct fh_engine *engine, struct fh_row_kernel kernel)
{
    engine->kernel = kernel;
    engine->operand_count = 0;
}

/* In the order of the layout's strides. The first is an output. */
static inline void fh_add_to_engine(struct fh_engine *engine, const struct fh_view *view,
                                    bool is_output, bool is_iota)
{
    FH_ASSERT(engine->operand_count < FH_ENGINE_OPERANDS);
    struct fh_engine_operand *operand = &engine->operands[engine->operand_count++];
    operand->view = view;
    operand->is_output = is_output;
    operand->is_iota = is_iota;
}

/* Between these two calls, a kernel can prepare for how its operands will arrive. */
void fh_plan_engine(struct fh_engine *engine, const struct fh_layout *layout, int threads);
void fh_run_engine(struct fh_engine *engine);

/* An odd number of lines spreads the rows of a buffer over the cache's sets. */
static inline int64_t fh_buffer_pitch(const struct fh_engine *engine, int64_t row_bytes)
{
    return engine->joins_rows ? row_bytes
                              : ((row_bytes + FH_CACHE_LINE - 1) & -FH_CACHE_LINE) | FH_CACHE_LINE;
}

/* In place, the load has fetched the line already, so a streaming store saves nothing. */
static inline bool fh_should_stream(int64_t bytes_moved, bool is_in_place)
{
    return !is_in_place && fh_exceeds_cache(bytes_moved);
}
