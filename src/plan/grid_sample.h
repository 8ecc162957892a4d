/* A whole grid_sample, or its gradients, as PyTorch defines them. */
#pragma once

#include <stdbool.h>

/* The operands are dense, and all FLOAT or all DOUBLE. The first is the samples, or the gradient of
 * the image. Only a gradient has the last two. Either of its results may be absent. */
enum { FH_GRID_GRADIENT = 1, FH_SAMPLED_IMAGE, FH_GRID, FH_SAMPLES_GRADIENT };

/* As `interpolationMode` and `paddingMode` number them. */
enum fh_grid_interpolation { FH_GRID_LINEAR, FH_GRID_NEAREST, FH_GRID_CUBIC };
enum fh_grid_padding { FH_GRID_ZEROS, FH_GRID_BORDER, FH_GRID_REFLECTION };

struct fh_grid_sample {
    enum fh_grid_interpolation interpolation;
    enum fh_grid_padding padding;
    bool aligns_corners, is_gradient;
};

enum { FH_MOST_GRID_TAPS = 4 };

/* Keys' filter with a = -0.75, as polynomials in the distance from the second tap. The coefficients
 * run from the highest power down. */
#define FH_CUBIC_FILTER                                                                            \
    {                                                                                              \
        {-0.75, 1.5, -0.75, 0}, {1.25, -2.25, 0, 1}, {-1.25, 1.5, 0.75, 0},                        \
        {                                                                                          \
            0.75, -0.75, 0, 0                                                                      \
        }                                                                                          \
    }
