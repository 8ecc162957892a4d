/* For a tile of points, vector loops find the taps along each axis and then the corners, which have
 * a tap of each axis. Every channel then uses those. */
#include ISA_HEADER

#include "cpu/kernels/grid_sample.h"
#include "cpu/kernels/reals.h"

enum { TILE = FH_GRID_TILE, MOST_CORNERS = 16, OUTSIDE = -1 };

static const double cubic_filter[FH_MOST_GRID_TAPS][4] = FH_CUBIC_FILTER;

static int taps_of(const struct fh_grid_part *part)
{
    enum fh_grid_interpolation interpolation = part->parameters.interpolation;
    return interpolation == FH_GRID_CUBIC ? 4 : interpolation == FH_GRID_LINEAR ? 2 : 1;
}

/* Which tap of an axis a corner has. */
static int tap_of(const struct fh_grid_part *part, int corner, int axis)
{
    int taps = taps_of(part);
    return corner >> (taps / 2 * axis) & (taps - 1);
}

#define REAL_BITS 32
#include "cpu/kernels/typed_grid_sample.h"
#define REAL_BITS 64
#include "cpu/kernels/typed_grid_sample.h"

const struct fh_grid_kernels OF_ISA(grids) = {{sample_f32, sample_f64},
                                              {image_gradient_f32, image_gradient_f64},
                                              {grid_gradient_f32, grid_gradient_f64}};
