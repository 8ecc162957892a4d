/* Convolutions by cuDNN, with only the algorithms that it documents as deterministic and that sum
 * plain products. Its FFT and Winograd algorithms are less exact. */
#include "cuda/convolution/by_cudnn.h"

#if __has_include(<cudnn.h>)
#include <algorithm>
#include <cudnn.h>
#include <iterator>
#include <new>

#define DNN_TRY(call) FH_TRY(status_of_dnn(dnn().call, #call))

namespace foothill
{
namespace
{

constexpr size_t MOST_WORKSPACE_BYTES = size_t{1} << 30;

struct cudnn : library {
    using library::library;
    LIBRARY_FUNCTION(cudnnGetVersion);
    LIBRARY_FUNCTION(cudnnCreate);
    LIBRARY_FUNCTION(cudnnSetStream);
    LIBRARY_FUNCTION(cudnnCreateTensorDescriptor);
    LIBRARY_FUNCTION(cudnnCreateFilterDescriptor);
    LIBRARY_FUNCTION(cudnnCreateConvolutionDescriptor);
    LIBRARY_FUNCTION(cudnnSetTensorNdDescriptorEx);
    LIBRARY_FUNCTION(cudnnSetFilterNdDescriptor);
    LIBRARY_FUNCTION(cudnnSetConvolutionNdDescriptor);
    LIBRARY_FUNCTION(cudnnSetConvolutionGroupCount);
    LIBRARY_FUNCTION(cudnnSetConvolutionMathType);
    LIBRARY_FUNCTION(cudnnGetConvolutionForwardWorkspaceSize);
    LIBRARY_FUNCTION(cudnnGetConvolutionBackwardDataWorkspaceSize);
    LIBRARY_FUNCTION(cudnnGetConvolutionBackwardFilterWorkspaceSize);
    LIBRARY_FUNCTION(cudnnConvolutionForward);
    LIBRARY_FUNCTION(cudnnConvolutionBackwardData);
    LIBRARY_FUNCTION(cudnnConvolutionBackwardFilter);
};

const cudnn &dnn()
{
    static const cudnn opened("cudnn", CUDNN_MAJOR);
    return opened;
}

int status_of_dnn(cudnnStatus_t status, const char *call)
{
    return status == CUDNN_STATUS_SUCCESS
               ? 0
               : FH_FAIL(ACL_ERROR_RT_INTERNAL_ERROR, "%.*s failed with cuDNN status %d",
                         static_cast<int>(strcspn(call, "(")), call, status);
}

/* A stream's handle, and descriptors that each of its convolutions sets anew. */
struct descriptors {
    cudnnHandle_t handle;
    cudnnTensorDescriptor_t x, y;
    cudnnFilterDescriptor_t w;
    cudnnConvolutionDescriptor_t convolution;

    /* Goes on from where an earlier try failed. */
    int create(cudaStream_t stream)
    {
        if (convolution)
            return 0;
        if (!handle)
            DNN_TRY(cudnnCreate(&handle));
        DNN_TRY(cudnnSetStream(handle, stream));
        for (cudnnTensorDescriptor_t *tensor : {&x, &y})
            if (!*tensor)
                DNN_TRY(cudnnCreateTensorDescriptor(tensor));
        if (!w)
            DNN_TRY(cudnnCreateFilterDescriptor(&w));
        DNN_TRY(cudnnCreateConvolutionDescriptor(&convolution));
        return 0;
    }

    /* False if cuDNN refuses a size. It takes two spatial axes or three. */
    bool set(const convolution_problem &own) const
    {
        int rank = std::max(own.rank, 2), first = FH_SPATIAL_AXES - rank,
            dims[convolution_problem::TENSORS][2 + FH_SPATIAL_AXES];
        for (int i = 0; i < own.TENSORS; i++) {
            std::copy_n(own.dims[i], 2, dims[i]);
            std::copy_n(own.dims[i] + 2 + first, rank, dims[i] + 2);
        }
        cudnnDataType_t type = own.dtype == ACL_FLOAT  ? CUDNN_DATA_FLOAT
                               : own.dtype == ACL_BF16 ? CUDNN_DATA_BFLOAT16
                                                       : CUDNN_DATA_HALF;
        const cudnnStatus_t statuses[] = {
            dnn().cudnnSetTensorNdDescriptorEx(x, CUDNN_TENSOR_NCHW, type, 2 + rank, dims[own.X]),
            dnn().cudnnSetTensorNdDescriptorEx(y, CUDNN_TENSOR_NCHW, type, 2 + rank, dims[own.Y]),
            dnn().cudnnSetFilterNdDescriptor(w, type, CUDNN_TENSOR_NCHW, 2 + rank, dims[own.W]),
            dnn().cudnnSetConvolutionNdDescriptor(convolution, rank, own.padding + first,
                                                  own.stride + first, own.dilation + first,
                                                  CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT),
            dnn().cudnnSetConvolutionGroupCount(convolution, own.groups),
            /* For FLOAT, every other type of math allows TF32. */
            dnn().cudnnSetConvolutionMathType(
                convolution, own.dtype == ACL_FLOAT ? CUDNN_FMA_MATH : CUDNN_TENSOR_OP_MATH)};
        return std::all_of(std::begin(statuses), std::end(statuses),
                           [](cudnnStatus_t each) { return each == CUDNN_STATUS_SUCCESS; });
    }
};

/* The three directions have calls of one form: two inputs, the algorithm, and the output. */
template <class Measure, class Run, class First, class Second, class Out, class Algorithm>
int try_algorithm(const stream_context &context, const descriptors &own,
                  const convolution_problem &problem, Measure measure, Run run, First first,
                  const void *first_data, Second second, const void *second_data, Out out,
                  Algorithm algorithm)
{
    const float one = 1, kept = problem.adds;
    size_t bytes;
    bool succeeds = measure(own.handle, first, second, own.convolution, out, algorithm, &bytes) ==
                        CUDNN_STATUS_SUCCESS &&
                    bytes <= MOST_WORKSPACE_BYTES && provide_workspace(context, bytes) &&
                    run(own.handle, &one, first, first_data, second, second_data, own.convolution,
                        algorithm, context.libraries->workspace, bytes, &kept, out,
                        problem.data[problem.written]) == CUDNN_STATUS_SUCCESS;
    return succeeds ? 0 : DECLINED;
}

} // namespace

bool has_cudnn()
{
    return dnn().is_usable();
}

int convolve_by_cudnn(const stream_context &context, const convolution_problem &problem)
{
    void *&kept = context.libraries->dnn;
    kept = kept ? kept : new (std::nothrow) descriptors{};
    if (!kept)
        return fh_out_of_memory("cuDNN's descriptors");
    auto &own = *static_cast<descriptors *>(kept);
    FH_TRY(own.create(context.stream));
    if (!own.set(problem))
        return DECLINED;

    const auto &[x, w, y] = problem.data;
    if (problem.written == problem.X)
        return try_algorithm(context, own, problem,
                             dnn().cudnnGetConvolutionBackwardDataWorkspaceSize,
                             dnn().cudnnConvolutionBackwardData, own.w, w, own.y, y, own.x,
                             CUDNN_CONVOLUTION_BWD_DATA_ALGO_1);
    if (problem.written == problem.W)
        return try_algorithm(context, own, problem,
                             dnn().cudnnGetConvolutionBackwardFilterWorkspaceSize,
                             dnn().cudnnConvolutionBackwardFilter, own.x, x, own.y, y, own.w,
                             CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1);
    for (auto algorithm : {CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM,
                           CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM})
        if (try_algorithm(context, own, problem, dnn().cudnnGetConvolutionForwardWorkspaceSize,
                          dnn().cudnnConvolutionForward, own.x, x, own.w, w, own.y, algorithm) == 0)
            return 0;
    return DECLINED;
}

void describe_cudnn(fh_text *text)
{
    dnn().describe(text, "cuDNN", dnn().cudnnGetVersion);
}

} // namespace foothill
#else
bool foothill::has_cudnn()
{
    return false;
}

int foothill::convolve_by_cudnn(const stream_context &, const convolution_problem &)
{
    return DECLINED;
}

void foothill::describe_cudnn(fh_text *text)
{
    fh_append(text, "cuDNN: absent when the module was built, so slow kernels stand in\n");
}
#endif
