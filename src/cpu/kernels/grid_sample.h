/* The kernels of grid_sample and its gradients. */
#pragma once

#include "plan/step.h"

/* The points that are taken together. It decides the order of the sums in the image's gradient. */
enum { FH_GRID_TILE = 128 };

/* Some points and channels of one image. Each pointer is at the start of that image's part. */
struct fh_grid_part {
    struct fh_grid_sample parameters;
    int axes, sizes[FH_SPATIAL_AXES];
    int64_t plane, point_count; /* the elements of a channel, in the image and in the samples */
    struct fh_range points, channels;
    const char *image, *grid, *samples_gradient;
    char *out;
};

typedef void (*fh_grid_kernel)(const struct fh_grid_part *part);

/* For FLOAT, then for DOUBLE. The image's gradient needs every point, and the grid's every
 * channel. */
struct fh_grid_kernels {
    fh_grid_kernel sample[2], image_gradient[2], grid_gradient[2];
};
