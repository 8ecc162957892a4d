/* The kernel of distances between rows. It is a matmul's, with differences in place of products. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A panel is some rows, transposed, so that each of their elements has this many bytes. */
enum { FH_DISTANCE_PANEL_BYTES = 256 };

/* Takes `length` more elements of some rows and of a panel's. Pitches are in bytes. */
struct fh_distance_tile {
    char *totals;
    const char *rows, *panel;
    int64_t totals_pitch, row_pitch;
    int row_count, panel_rows, length;
    float p;                /* 0, 1, 2 or infinity */
    bool is_first, is_last; /* after the last elements, the totals are the distances */
};

/* For FLOAT, then for DOUBLE. */
struct fh_distance_kernels {
    void (*add[2])(const struct fh_distance_tile *tile);
};
