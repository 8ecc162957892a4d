/* Where the outputs of an interpolation lie among its inputs, as PyTorch rounds that. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum fh_interpolation {
    FH_NEAREST,
    FH_NEAREST_EXACT,
    FH_LINEAR,
    FH_CUBIC,
    FH_ANTIALIASED_LINEAR, /* these two widen their filters to shrink an image */
    FH_ANTIALIASED_CUBIC,
};

struct fh_scaling {
    int64_t inputs;
    double scale; /* inputs for each output */
    bool aligns_corners, is_single;
};

/* The step resizes the last axis of a dense FLOAT or DOUBLE, up to FH_LINEAR, or is the gradient of
 * that. It is for long lines that are too few to repay a table of their taps. */
struct fh_line_interpolation {
    enum fh_interpolation interpolation;
    bool is_gradient;
    struct fh_scaling scaling;
};

/* The input at or before a coordinate, or else the nearest. */
static inline int64_t fh_input_before(int64_t inputs, double coordinate)
{
    return !(coordinate < (double)(inputs - 1)) ? inputs - 1
           : coordinate > 0                     ? (int64_t)coordinate
                                                : 0;
}

static inline int64_t fh_nearest_input(struct fh_scaling scaling, bool is_exact, int64_t output)
{
    float scale = (float)scaling.scale;
    return fh_input_before(scaling.inputs, is_exact ? (float)(((double)output + 0.5) * scale)
                                                    : (float)output * scale);
}

static inline double fh_source_coordinate(struct fh_scaling scaling, int64_t output)
{
    double coordinate = scaling.aligns_corners ? scaling.scale * (double)output
                                               : scaling.scale * ((double)output + 0.5) - 0.5;
    return scaling.is_single ? (float)coordinate : coordinate;
}

struct fh_linear_taps {
    int64_t left, right;
    double fraction; /* the weight of the right one */
};

static inline struct fh_linear_taps fh_linear_taps_of(struct fh_scaling scaling, int64_t output)
{
    double coordinate = fh_source_coordinate(scaling, output);
    int64_t left = fh_input_before(scaling.inputs, coordinate);
    double fraction = coordinate > 0 ? coordinate - (double)left : 0;
    struct fh_linear_taps taps = {left, left + (left < scaling.inputs - 1),
                                  fraction < 1 ? fraction : 1};
    return taps;
}
