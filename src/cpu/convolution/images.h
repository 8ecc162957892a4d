/* A whole convolution of one or two axes, and copies between its tensors and the cells of
 * cpu/kernels/patches.h. */
#pragma once

#include "cpu/kernels/patches.h"
#include "plan/step.h"

enum { FH_DOWN, FH_ACROSS };

/* [batch, channels, rows, columns], with strides in bytes. A signal is one row. */
struct fh_images {
    char *data;
    aclDataType dtype;
    int64_t batch, channels, sizes[2];
    int64_t batch_stride, channel_stride, strides[2];
};

/* Of y = conv(x, w) + bias, whichever of the three the step writes. The bias may have no data. */
struct fh_planar_convolution {
    enum fh_convolution_direction direction;
    struct fh_images x, y, w, bias;
    int64_t stride[2], padding[2], dilation[2];
};

/* A rectangle of one image. It may pass the image's edges. */
struct fh_rectangle {
    int64_t image, first[2], sizes[2];
};

struct fh_planar_convolution fh_planar_convolution_of(const struct fh_step *step);

/* These take one cell's channels, from `channel` on, and the cells are dense. Outside the image,
 * the first gives zeros and the second writes nothing. */
void fh_load_cells(float *cells, const struct fh_images *images, int64_t channel,
                   struct fh_rectangle rectangle);
void fh_store_cells(float *cells, const struct fh_images *images, int64_t channel,
                    struct fh_rectangle rectangle);
/* The same for some whole images, one after another. */
void fh_load_images(float *cells, const struct fh_images *images, int64_t channel,
                    struct fh_range batch);
void fh_store_images(float *cells, const struct fh_images *images, int64_t channel,
                     struct fh_range batch);
/* One cell, of zeros if there is no bias. */
void fh_load_bias(float *cell, const struct fh_images *bias, int64_t channel);

/* With the batch as the channels, and the channels as the batch. */
static inline struct fh_images fh_swapped(struct fh_images images)
{
    return (struct fh_images){images.data,
                              images.dtype,
                              images.channels,
                              images.batch,
                              {images.sizes[0], images.sizes[1]},
                              images.channel_stride,
                              images.batch_stride,
                              {images.strides[0], images.strides[1]}};
}

/* The size of equal parts of `size` that are no larger than `most`. */
static inline int64_t fh_even_part(int64_t size, int64_t most)
{
    return fh_divide_up(size, fh_divide_up(size, fh_max(1, most)));
}
