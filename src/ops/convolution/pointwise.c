#include "ops/convolution/pointwise.h"

#include "ops/core/expressions.h"
#include "ops/core/reshape.h"

/* Shorter rows of positions fill a matmul's register tiles badly. */
enum { LONG_ROW = 512 };

static int64_t area_of(fh_value images)
{
    return images->view.count / images->view.dims[0] / images->view.dims[1];
}

bool fh_is_better_as_matmul(const struct fh_step *step, const fh_value *operands)
{
    const struct fh_convolution *convolution = &step->convolution;
    bool writes_weight = convolution->direction == FH_CONV_WEIGHT_GRADIENT;
    aclDataType dtype = operands[1]->view.dtype;
    if (convolution->groups != 1 || operands[1]->view.count == 0 ||
        operands[2]->view.dtype != dtype)
        return false;
    for (int i = 0; i < convolution->window.rank; i++)
        if (convolution->window.kernel[i] != 1 || convolution->window.padding[i] != 0)
            return false;
    /* Processors have matrix instructions for BF16. Otherwise the implicit GEMM is as fast, except
     * where it would spend its time transposing a large result. */
    return dtype == ACL_BF16 || (!writes_weight && area_of(operands[0]) >= LONG_ROW);
}

/* [N, C, ...] as N matrices [C, area], or if `is_joined` as one matrix [1, C, N * area]. */
static fh_value as_matrices(struct fh_call *call, fh_value images, bool is_joined)
{
    const int64_t *dims = images->view.dims;
    if (!is_joined)
        return fh_in_shape(call, images, 3, (int64_t[]){dims[0], dims[1], area_of(images)});
    return fh_in_shape(call, fh_with_axes_swapped(call, images, 0, 1), 3,
                       (int64_t[]){1, dims[1], dims[0] * area_of(images)});
}

/* The elements of x that a stride does not step over. */
static fh_value met_by(struct fh_call *call, fh_value x, const struct fh_sliding_window *window,
                       fh_value y)
{
    for (int i = 0; i < window->rank; i++)
        x = fh_every_nth(call, x, 2 + i, 0, window->stride[i], y->view.dims[2 + i]);
    return x;
}

/* `out` has the elements of the product, in their order. */
static void store_product(struct fh_call *call, fh_value out, fh_value product)
{
    if (call->status != 0)
        return;
    if (fh_is_dense(&out->view)) {
        fh_store(call, fh_in_shape(call, out, product->view.rank, product->view.dims), product);
        return;
    }
    fh_value dense = fh_dense_copy(call, product, out->view.dtype);
    fh_store(call, out, fh_in_shape(call, dense, out->view.rank, out->view.dims));
}

static void store_images(struct fh_call *call, fh_value out, fh_value matrix, fh_value images,
                         fh_value bias)
{
    aclDataType dtype = images->view.dtype;
    bool is_joined = area_of(images) < LONG_ROW;
    images = as_matrices(call, images, is_joined);
    store_product(call, is_joined ? fh_with_axes_swapped(call, out, 0, 1) : out,
                  bias ? fh_matmul_with_bias(call, ACL_FLOAT, fh_with_axis_at(call, bias, 1),
                                             fh_integer(call, 1), dtype, matrix, images)
                       : fh_matmul(call, dtype, matrix, images));
}

static void store_weight_gradient(struct fh_call *call, fh_value out, fh_value x, fh_value y)
{
    /* A product for each image would take more memory than the copies that join them. */
    bool is_joined = area_of(y) < fh_max(LONG_ROW, fh_min(x->view.dims[1], y->view.dims[1]));
    fh_value rows = as_matrices(call, y, is_joined),
             columns = fh_with_axes_swapped(call, as_matrices(call, x, is_joined), 1, 2),
             products = fh_matmul(call, x->view.dtype, rows, columns);
    store_product(call, out,
                  rows->view.dims[0] > 1 ? fh_reduce(call, FH_SUM, ACL_FLOAT, products, 1U)
                                         : products);
}

void fh_store_pointwise(struct fh_call *call, const struct fh_step *step, const fh_value *operands)
{
    const struct fh_sliding_window *window = &step->convolution.window;
    fh_value out = operands[0], input = operands[1], matrix = operands[2];
    if (step->convolution.direction == FH_CONV_WEIGHT_GRADIENT) {
        store_weight_gradient(call, out, met_by(call, input, window, operands[2]), operands[2]);
        return;
    }
    fh_value bias = operands[FH_CONV_BIAS];
    for (int i = 0; i < window->rank; i++)
        matrix = fh_without_axis(call, matrix, 2);
    if (step->convolution.direction == FH_CONV_FORWARD) {
        store_images(call, out, matrix, met_by(call, input, window, out), bias);
        return;
    }
    if (area_of(out) > area_of(input)) {
        fh_value gaps = bias;
        for (int i = 0; bias && i < window->rank; i++)
            gaps = fh_with_axis_at(call, gaps, 1);
        fh_store(call, out, bias ? gaps : fh_integer(call, 0));
    }
    store_images(call, met_by(call, out, window, input), fh_with_axes_swapped(call, matrix, 0, 1),
                 input, bias);
}
