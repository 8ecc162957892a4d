/* A simulated cuDNN. It aborts on shapes that do not fit and on math that would allow TF32. It
 * declines dilated problems in three dimensions, so that the module's way round a refusal runs. */
#include "cudnn.h"

#include <algorithm>
#include <array>
#include <atomic>

extern "C" {
#include "math/number.h"
}

struct simulated_dnn {
    cudaStream_t stream;
};

struct simulated_tensor {
    aclDataType dtype;
    int rank;
    std::array<int64_t, 5> dims; /* with ones at the end */

    int64_t area() const
    {
        return dims[2] * dims[3] * dims[4];
    }
};

struct simulated_filter : simulated_tensor {
};

struct simulated_convolution {
    int rank, groups;
    std::array<int, 3> padding, stride, dilation;
    cudnnMathType_t math;
};

namespace
{

enum { X, W, Y };
constexpr size_t WORKSPACE_BYTES = 1000;
std::atomic<int> convolution_count;

struct problem {
    simulated_convolution own;
    simulated_tensor tensors[3];

    cudnnStatus_t measure(size_t *bytes) const
    {
        const auto &[x, w, y] = tensors;
        bool fits = x.dims[0] == y.dims[0] && x.dims[1] == w.dims[1] * own.groups &&
                    y.dims[1] == w.dims[0] && x.dtype == w.dtype && x.dtype == y.dtype &&
                    x.rank == own.rank + 2 && (x.dtype != ACL_FLOAT || own.math == CUDNN_FMA_MATH);
        for (int i = 0; i < 3; i++)
            fits &= y.dims[i + 2] == 1 + (x.dims[i + 2] + 2L * own.padding[i] - 1 -
                                          (w.dims[i + 2] - 1) * own.dilation[i]) /
                                             own.stride[i];
        if (!fits)
            abort();
        *bytes = WORKSPACE_BYTES;
        return own.rank == 3 && *std::max_element(own.dilation.begin(), own.dilation.end()) > 1
                   ? CUDNN_STATUS_NOT_SUPPORTED
                   : CUDNN_STATUS_SUCCESS;
    }

    /* The place in an image of x that a place of y and one of w meet, or -1 in the padding. */
    int64_t source(int64_t pixel, int64_t tap) const
    {
        int64_t place = 0, stride = 1;
        for (int i = 2; i >= 0; i--) {
            int64_t size = tensors[X].dims[i + 2], pixels = tensors[Y].dims[i + 2],
                    taps = tensors[W].dims[i + 2];
            int64_t at =
                pixel % pixels * own.stride[i] + tap % taps * own.dilation[i] - own.padding[i];
            if (at < 0 || at >= size)
                return -1;
            place += at * stride;
            stride *= size;
            pixel /= pixels;
            tap /= taps;
        }
        return place;
    }

    /* The three directions visit the same triples, and differ in which of them they add to. */
    void run(int target, const std::array<const void *, 3> &data, float kept) const
    {
        const auto &[x, w, y] = tensors;
        int width = fh_dtype_width(x.dtype);
        std::vector<double> values[3];
        for (int i = 0; i < 3; i++) {
            values[i].resize(tensors[i].dims[0] * tensors[i].dims[1] * tensors[i].area());
            for (size_t j = 0; j < values[i].size() && (i != target || kept != 0); j++)
                values[i][j] =
                    fh_load_number(x.dtype, static_cast<const char *>(data[i]) + j * width).real;
        }
        int first = (target + 1) % 3, second = (target + 2) % 3;
        for (int64_t pair = 0; pair < y.area() * w.area(); pair++) {
            int64_t pixel = pair / w.area(), tap = pair % w.area(), place = source(pixel, tap);
            for (int64_t image = 0; place >= 0 && image < y.dims[0] * y.dims[1]; image++) {
                int64_t filter = image % y.dims[1], group = filter / (y.dims[1] / own.groups);
                int64_t at[] = {(image / y.dims[1] * x.dims[1] + group * w.dims[1]) * x.area() +
                                    place,
                                filter * w.dims[1] * w.area() + tap, image * y.area() + pixel};
                for (int64_t c = 0; c < w.dims[1]; c++, at[X] += x.area(), at[W] += w.area())
                    values[target][at[target]] +=
                        values[first][at[first]] * values[second][at[second]];
            }
        }
        for (size_t j = 0; j < values[target].size(); j++)
            fh_store_number(x.dtype,
                            static_cast<char *>(const_cast<void *>(data[target])) + j * width,
                            fh_double_number(values[target][j], 0));
    }

    cudnnStatus_t launch(cudnnHandle_t handle, int target, std::array<const void *, 3> data,
                         void *workspace, size_t bytes, const void *beta) const
    {
        size_t needed;
        for (const void *address : data)
            if (reinterpret_cast<uintptr_t>(address) % fh_dtype_width(tensors[X].dtype) != 0)
                return CUDNN_STATUS_BAD_PARAM;
        if (measure(&needed) != CUDNN_STATUS_SUCCESS || bytes < needed)
            return CUDNN_STATUS_BAD_PARAM;
        convolution_count++;
        auto work = [=, *this, kept = *static_cast<const float *>(beta)] {
            memset(workspace, 0xcd, needed);
            run(target, data, kept);
        };
        return simulate_launch(handle->stream, work) == cudaSuccess ? CUDNN_STATUS_SUCCESS
                                                                    : CUDNN_STATUS_BAD_PARAM;
    }
};

template <class T> cudnnStatus_t create(T **handle)
{
    *handle = new T{};
    return CUDNN_STATUS_SUCCESS;
}

} // namespace

extern "C" FH_SHARED int simulated_convolution_count(void)
{
    return convolution_count;
}

size_t cudnnGetVersion()
{
    return 1;
}

cudnnStatus_t cudnnCreate(cudnnHandle_t *handle)
{
    return simulated_thread_has_context() ? create(handle) : CUDNN_STATUS_BAD_PARAM;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream)
{
    handle->stream = stream;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnCreateTensorDescriptor(cudnnTensorDescriptor_t *tensor)
{
    return create(tensor);
}

cudnnStatus_t cudnnCreateFilterDescriptor(cudnnFilterDescriptor_t *filter)
{
    return create(filter);
}

cudnnStatus_t cudnnCreateConvolutionDescriptor(cudnnConvolutionDescriptor_t *convolution)
{
    return create(convolution);
}

cudnnStatus_t cudnnSetTensorNdDescriptorEx(cudnnTensorDescriptor_t tensor, cudnnTensorFormat_t,
                                           cudnnDataType_t type, int rank, const int *dims)
{
    const aclDataType dtypes[] = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16};
    if (rank < 4 || rank > 5 || *std::min_element(dims, dims + rank) < 1)
        abort();
    *tensor = {dtypes[type], rank, {1, 1, 1, 1, 1}};
    std::copy_n(dims, rank, tensor->dims.begin());
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetFilterNdDescriptor(cudnnFilterDescriptor_t filter, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int rank, const int *dims)
{
    return cudnnSetTensorNdDescriptorEx(filter, format, type, rank, dims);
}

cudnnStatus_t cudnnSetConvolutionNdDescriptor(cudnnConvolutionDescriptor_t convolution, int rank,
                                              const int *padding, const int *stride,
                                              const int *dilation, cudnnConvolutionMode_t,
                                              cudnnDataType_t sums)
{
    if (sums != CUDNN_DATA_FLOAT || *std::min_element(padding, padding + rank) < 0)
        abort();
    *convolution = {rank, 1, {}, {1, 1, 1}, {1, 1, 1}, CUDNN_DEFAULT_MATH};
    std::copy_n(padding, rank, convolution->padding.begin());
    std::copy_n(stride, rank, convolution->stride.begin());
    std::copy_n(dilation, rank, convolution->dilation.begin());
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetConvolutionGroupCount(cudnnConvolutionDescriptor_t convolution, int groups)
{
    convolution->groups = groups;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t convolution,
                                          cudnnMathType_t math)
{
    convolution->math = math;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(cudnnHandle_t, cudnnTensorDescriptor_t x,
                                                      cudnnFilterDescriptor_t w,
                                                      cudnnConvolutionDescriptor_t convolution,
                                                      cudnnTensorDescriptor_t y,
                                                      cudnnConvolutionFwdAlgo_t, size_t *bytes)
{
    return problem{*convolution, {*x, *w, *y}}.measure(bytes);
}

cudnnStatus_t cudnnGetConvolutionBackwardDataWorkspaceSize(cudnnHandle_t, cudnnFilterDescriptor_t w,
                                                           cudnnTensorDescriptor_t y,
                                                           cudnnConvolutionDescriptor_t convolution,
                                                           cudnnTensorDescriptor_t x,
                                                           cudnnConvolutionBwdDataAlgo_t,
                                                           size_t *bytes)
{
    return problem{*convolution, {*x, *w, *y}}.measure(bytes);
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterWorkspaceSize(
    cudnnHandle_t, cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t convolution, cudnnFilterDescriptor_t w,
    cudnnConvolutionBwdFilterAlgo_t, size_t *bytes)
{
    return problem{*convolution, {*x, *w, *y}}.measure(bytes);
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void *, cudnnTensorDescriptor_t x,
                                      const void *x_data, cudnnFilterDescriptor_t w,
                                      const void *w_data, cudnnConvolutionDescriptor_t convolution,
                                      cudnnConvolutionFwdAlgo_t, void *workspace, size_t bytes,
                                      const void *beta, cudnnTensorDescriptor_t y, void *y_data)
{
    return problem{*convolution, {*x, *w, *y}}.launch(handle, Y, {x_data, w_data, y_data},
                                                      workspace, bytes, beta);
}

cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t handle, const void *,
                                           cudnnFilterDescriptor_t w, const void *w_data,
                                           cudnnTensorDescriptor_t y, const void *y_data,
                                           cudnnConvolutionDescriptor_t convolution,
                                           cudnnConvolutionBwdDataAlgo_t, void *workspace,
                                           size_t bytes, const void *beta,
                                           cudnnTensorDescriptor_t x, void *x_data)
{
    return problem{*convolution, {*x, *w, *y}}.launch(handle, X, {x_data, w_data, y_data},
                                                      workspace, bytes, beta);
}

cudnnStatus_t cudnnConvolutionBackwardFilter(cudnnHandle_t handle, const void *,
                                             cudnnTensorDescriptor_t x, const void *x_data,
                                             cudnnTensorDescriptor_t y, const void *y_data,
                                             cudnnConvolutionDescriptor_t convolution,
                                             cudnnConvolutionBwdFilterAlgo_t, void *workspace,
                                             size_t bytes, const void *beta,
                                             cudnnFilterDescriptor_t w, void *w_data)
{
    return problem{*convolution, {*x, *w, *y}}.launch(handle, W, {x_data, w_data, y_data},
                                                      workspace, bytes, beta);
}
