/* Cutting a layout into tiles, and visiting them on several threads. */
#pragma once

#include "plan/layout.h"

struct fh_tiling {
    const struct fh_layout *layout;
    char *to;         /* moves by the layout's first strides */
    const char *from; /* by its second; NULL if there is no input */
    int64_t tile[FH_MAX_RANK];

    /* `extents` is the tile, cut short at the layout's edges, and 1 beyond its rank. */
    void (*visit)(const void *job, char *to, const char *from, const int64_t *extents);
    const void *job;
};

/* Sets tiles that span at most the innermost `axes`, as large as an even split allows. */
void fh_choose_tiles(struct fh_tiling *tiling, int axes, int threads);

void fh_visit_tiles(const struct fh_tiling *tiling, int threads);
