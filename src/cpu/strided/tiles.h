/* Cutting a layout into tiles, and visiting them on several threads. */
#pragma once

#include "plan/layout.h"

struct fh_tile {
    char *to;
    const char *from;
    int64_t position[FH_MAX_RANK];
    int64_t extents[FH_MAX_RANK]; /* cut short at the layout's edges, and 1 beyond its rank */
};

struct fh_tiling {
    const struct fh_layout *layout;
    char *to;         /* moves by the layout's first strides */
    const char *from; /* by its second; NULL if there is no input */
    int64_t tile[FH_MAX_RANK];

    void (*visit)(const void *job, const struct fh_tile *tile);
    const void *job;
};

/* Where a tile starts in any operand of its layout, in bytes. */
static inline int64_t fh_tile_offset(const struct fh_layout *layout, int operand,
                                     const struct fh_tile *tile)
{
    int64_t offset = 0;
    for (int axis = 0; axis < layout->rank; axis++)
        offset += tile->position[axis] * layout->stride_bytes[operand][axis];
    return offset;
}

/* Sets tiles that span at most the innermost `axes`, as large as an even split allows. */
void fh_choose_tiles(struct fh_tiling *tiling, int axes, int threads);

void fh_visit_tiles(const struct fh_tiling *tiling, int threads);
