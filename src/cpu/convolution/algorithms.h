/* The algorithms that take a convolution whole. None looks at the size of the batch to decide. */
#pragma once

#include "cpu/convolution/images.h"

/* For as many groups as channels. */
bool fh_suits_depthwise(const struct fh_planar_convolution *own);
void fh_convolve_depthwise(const struct fh_planar_convolution *own, int threads);

/* For one group. */
bool fh_suits_winograd(const struct fh_planar_convolution *own);
void fh_convolve_winograd(const struct fh_planar_convolution *own, int threads);
