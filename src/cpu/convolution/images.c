#include "cpu/convolution/images.h"

#include "cpu/machine/machine.h"

typedef void (*patch_kernel)(float *cells, int64_t pitch, const struct fh_patch *patch);

static struct fh_images images_of(const struct fh_view *view)
{
    int last = view->rank - 1;
    return (struct fh_images){
        fh_view_data(view),
        view->dtype,
        view->dims[0],
        view->dims[1],
        {last > 2 ? view->dims[2] : 1, view->dims[last]},
        view->strides[0] * view->width,
        view->strides[1] * view->width,
        {last > 2 ? view->strides[2] * view->width : 0, view->strides[last] * view->width}};
}

struct fh_planar_convolution fh_planar_convolution_of(const struct fh_step *step)
{
    static const struct {
        int x, y, w;
    } places[] = {[FH_CONV_FORWARD] = {1, 0, 2},
                  [FH_CONV_INPUT_GRADIENT] = {0, 1, 2},
                  [FH_CONV_WEIGHT_GRADIENT] = {1, 2, 0}};
    const struct fh_operand *operands = step->operands;
    const struct fh_sliding_window *window = &step->convolution.window;
    enum fh_convolution_direction direction = step->convolution.direction;
    struct fh_planar_convolution own = {direction,
                                        images_of(&operands[places[direction].x].view),
                                        images_of(&operands[places[direction].y].view),
                                        images_of(&operands[places[direction].w].view),
                                        .stride = {1, 1},
                                        .dilation = {1, 1}};
    for (int i = 0, axis = 2 - window->rank; axis < 2; i++, axis++) {
        own.stride[axis] = window->stride[i];
        own.padding[axis] = window->padding[i];
        own.dilation[axis] = window->dilation[i];
    }
    if (step->operand_count > FH_CONV_BIAS && operands[FH_CONV_BIAS].access) {
        const struct fh_view *bias = &operands[FH_CONV_BIAS].view;
        own.bias = (struct fh_images){
            fh_view_data(bias), bias->dtype, 1,
            bias->dims[0],      {1, 1},      .channel_stride = bias->strides[0] * bias->width};
    }
    return own;
}

static struct fh_patch patch_at(const struct fh_images *images, int64_t image, int64_t channel)
{
    return (struct fh_patch){images->data + image * images->batch_stride +
                                 channel * images->channel_stride,
                             images->dtype,
                             fh_min(fh_machine.kernels->patches->lanes, images->channels - channel),
                             images->sizes[FH_DOWN],
                             images->sizes[FH_ACROSS],
                             images->channel_stride,
                             images->strides[FH_DOWN],
                             images->strides[FH_ACROSS]};
}

/* The rectangle's rows or columns that are inside the image. */
static struct fh_range inside(const struct fh_images *images, const struct fh_rectangle *rectangle,
                              int axis)
{
    int64_t size = rectangle->sizes[axis], begin = fh_min(size, fh_max(0, -rectangle->first[axis]));
    return (struct fh_range){
        begin, fh_max(begin, fh_min(size, images->sizes[axis] - rectangle->first[axis]))};
}

static void move_inside(patch_kernel move, float *cells, const struct fh_images *images,
                        int64_t channel, const struct fh_rectangle *rectangle)
{
    struct fh_range rows = inside(images, rectangle, FH_DOWN),
                    columns = inside(images, rectangle, FH_ACROSS);
    struct fh_patch patch = patch_at(images, rectangle->image, channel);
    int64_t pitch = rectangle->sizes[FH_ACROSS];
    patch.rows = rows.end - rows.begin;
    patch.columns = columns.end - columns.begin;
    if (patch.rows == 0 || patch.columns == 0)
        return;
    patch.data += (rectangle->first[FH_DOWN] + rows.begin) * patch.row_stride +
                  (rectangle->first[FH_ACROSS] + columns.begin) * patch.column_stride;
    move(cells + (rows.begin * pitch + columns.begin) * fh_machine.kernels->patches->lanes, pitch,
         &patch);
}

void fh_load_cells(float *cells, const struct fh_images *images, int64_t channel,
                   struct fh_rectangle rectangle)
{
    const struct fh_patch_kernels *kernels = fh_machine.kernels->patches;
    struct fh_range rows = inside(images, &rectangle, FH_DOWN),
                    columns = inside(images, &rectangle, FH_ACROSS);
    int64_t pitch = rectangle.sizes[FH_ACROSS], done = 0;
    /* The padding is what lies between one row's inside and the next. */
    for (int64_t row = rows.begin; row <= rows.end; row++) {
        int64_t end =
            row < rows.end ? row * pitch + columns.begin : rectangle.sizes[FH_DOWN] * pitch;
        if (done < end)
            memset(cells + done * kernels->lanes, 0,
                   (size_t)((end - done) * kernels->lanes) * sizeof *cells);
        done = row * pitch + columns.end;
    }
    move_inside(kernels->load, cells, images, channel, &rectangle);
}

void fh_store_cells(float *cells, const struct fh_images *images, int64_t channel,
                    struct fh_rectangle rectangle)
{
    move_inside(fh_machine.kernels->patches->store, cells, images, channel, &rectangle);
}

static void move_images(patch_kernel move, float *cells, const struct fh_images *images,
                        int64_t channel, struct fh_range batch)
{
    struct fh_patch patch = patch_at(images, batch.begin, channel);
    int64_t area = patch.rows * patch.columns, count = batch.end - batch.begin;
    if (patch.row_stride == patch.columns * patch.column_stride) {
        patch.rows = count;
        patch.columns = area;
        patch.row_stride = images->batch_stride;
        count = 1;
    }
    for (int64_t i = 0; i < count; i++) {
        patch.data = patch_at(images, batch.begin + i, channel).data;
        move(cells + i * area * fh_machine.kernels->patches->lanes, patch.columns, &patch);
    }
}

void fh_load_images(float *cells, const struct fh_images *images, int64_t channel,
                    struct fh_range batch)
{
    move_images(fh_machine.kernels->patches->load, cells, images, channel, batch);
}

void fh_store_images(float *cells, const struct fh_images *images, int64_t channel,
                     struct fh_range batch)
{
    move_images(fh_machine.kernels->patches->store, cells, images, channel, batch);
}

void fh_load_bias(float *cell, const struct fh_images *bias, int64_t channel)
{
    if (bias->data)
        fh_load_images(cell, bias, channel, (struct fh_range){0, 1});
    else
        memset(cell, 0, (size_t)fh_machine.kernels->patches->lanes * sizeof *cell);
}
