/* A simulated cuBLAS: column-major, on the handle's stream, and strict about leading dimensions and
 * about which types go together. */
#include "cublas_v2.h"

#include <atomic>
#include <cmath>

extern "C" {
#include "math/number.h"
}

struct simulated_blas {
    cudaStream_t stream;
};

namespace
{

std::atomic<int> gemm_count;

struct matrix {
    const void *data;
    cudaDataType type;
    int lead;
    long long stride;
    cublasOperation_t operation;

    aclDataType dtype() const
    {
        return type == CUDA_R_32F ? ACL_FLOAT : type == CUDA_R_16F ? ACL_FLOAT16 : ACL_BF16;
    }

    char *at(long long number, long long row, long long column) const
    {
        long long place = number * stride +
                          (operation == CUBLAS_OP_T ? row * lead + column : column * lead + row);
        return static_cast<char *>(const_cast<void *>(data)) + place * (type == CUDA_R_32F ? 4 : 2);
    }

    float read(long long number, long long row, long long column) const
    {
        return fh_load_number(dtype(), at(number, row, column)).single;
    }
};

} // namespace

extern "C" {

/* So that a test can tell cuBLAS from the plain kernel. */
FH_SHARED int simulated_gemm_count(void)
{
    return gemm_count;
}

FH_SHARED cublasStatus_t cublasCreate_v2(cublasHandle_t *handle)
{
    if (!simulated_thread_has_context())
        return CUBLAS_STATUS_INVALID_VALUE;
    *handle = new simulated_blas{};
    return CUBLAS_STATUS_SUCCESS;
}

FH_SHARED cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream)
{
    handle->stream = stream;
    return CUBLAS_STATUS_SUCCESS;
}

FH_SHARED cublasStatus_t cublasSetMathMode(cublasHandle_t, cublasMath_t)
{
    return CUBLAS_STATUS_SUCCESS;
}

FH_SHARED cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t a_operation, cublasOperation_t b_operation, int m,
    int n, int k, const void *alpha, const void *a_data, cudaDataType a_type, int a_lead,
    long long a_stride, const void *b_data, cudaDataType b_type, int b_lead, long long b_stride,
    const void *beta, void *c_data, cudaDataType c_type, int c_lead, long long c_stride, int count,
    cublasComputeType_t, cublasGemmAlgo_t)
{
    matrix a = {a_data, a_type, a_lead, a_stride, a_operation},
           b = {b_data, b_type, b_lead, b_stride, b_operation},
           c = {c_data, c_type, c_lead, c_stride, CUBLAS_OP_N};
    if (a_lead < (a_operation == CUBLAS_OP_T ? k : m) ||
        b_lead < (b_operation == CUBLAS_OP_T ? n : k) || c_lead < m || a_type != b_type ||
        (c_type != a_type && c_type != CUDA_R_32F))
        return CUBLAS_STATUS_INVALID_VALUE;
    gemm_count++;
    float scale = *static_cast<const float *>(alpha), kept = *static_cast<const float *>(beta);
    cudaError_t error = simulate_launch(handle->stream, [=] {
        for (long long element = 0; element < 1LL * count * m * n; element++) {
            long long number = element / m / n, row = element % m, column = element / m % n;
            float sum = 0;
            for (int i = 0; i < k; i++)
                sum += a.read(number, row, i) * b.read(number, i, column);
            sum = std::fma(scale, sum, kept == 0 ? 0 : kept * c.read(number, row, column));
            fh_store_number(c.dtype(), c.at(number, row, column), fh_single_number(sum));
        }
    });
    return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}
}
