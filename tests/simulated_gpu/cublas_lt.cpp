/* A simulated cuBLASLt: column-major, and strict about leading dimensions, the sizes of attributes,
 * promised alignments, and which types go together. */
#include "cublasLt.h"

#include <atomic>
#include <cmath>

extern "C" {
#include "math/number.h"
}

struct simulated_blas {
};

struct simulated_product {
    bool has_integers;
    int32_t operations[2] = {};
    uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
    const char *bias = nullptr;
};

struct simulated_layout {
    cudaDataType type;
    int64_t rows, columns, lead;
    int32_t batch = 1;
    int64_t batch_stride = 0;

    aclDataType dtype() const
    {
        const aclDataType dtypes[] = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_INT8, ACL_INT32};
        return dtypes[type];
    }

    int64_t offset(int64_t number, int64_t row, int64_t column) const
    {
        return (number * batch_stride + column * lead + row) * fh_dtype_width(dtype());
    }

    /* One matrix, after its operation, with the axis to sum along last. */
    std::vector<float> lines(const void *data, int64_t number, bool sums_along_rows) const
    {
        std::vector<float> all(rows * columns);
        for (int64_t j = 0; j < columns; j++)
            for (int64_t i = 0; i < rows; i++)
                all[sums_along_rows ? j * rows + i : i * columns + j] =
                    fh_load_number(dtype(), static_cast<const char *>(data) + offset(number, i, j))
                        .single;
        return all;
    }
};

struct simulated_preference {
    uint32_t numbers[5] = {256, 256, 256, 256, ~0U};
    uint64_t workspace_bytes = 0;
};

namespace
{

std::atomic<int> gemm_count;

template <class T> cublasStatus_t set(T &field, const void *value, size_t bytes)
{
    if (bytes != sizeof field)
        return CUBLAS_STATUS_INVALID_VALUE;
    memcpy(&field, value, bytes);
    return CUBLAS_STATUS_SUCCESS;
}

template <class T> cublasStatus_t create(T **handle, T value)
{
    *handle = new T(value);
    return CUBLAS_STATUS_SUCCESS;
}

template <class T> cublasStatus_t destroy(T *handle)
{
    delete handle;
    return CUBLAS_STATUS_SUCCESS;
}

bool is_consistent(const simulated_product &product, const simulated_layout &a,
                   const simulated_layout &b, const simulated_layout &d)
{
    bool flips_a = product.operations[0] == CUBLAS_OP_T,
         flips_b = product.operations[1] == CUBLAS_OP_T;
    return (flips_a ? a.columns : a.rows) == d.rows &&
           (flips_b ? b.rows : b.columns) == d.columns &&
           (flips_a ? a.rows : a.columns) == (flips_b ? b.columns : b.rows) && a.batch == d.batch &&
           b.batch == d.batch && a.type == b.type &&
           (product.has_integers
                ? a.type == CUDA_R_8I && d.type == CUDA_R_32I && !product.bias
                : a.type <= CUDA_R_16BF && (d.type == a.type || d.type == CUDA_R_32F));
}

void multiply(const simulated_product &product, float scale, float kept, const void *a_data,
              const simulated_layout &a, const void *b_data, const simulated_layout &b,
              char *d_data, const simulated_layout &d, int64_t number)
{
    std::vector<float> rows = a.lines(a_data, number, product.operations[0] == CUBLAS_OP_T),
                       columns = b.lines(b_data, number, product.operations[1] == CUBLAS_OP_N);
    int64_t depth = a.rows * a.columns / d.rows;
    for (int64_t j = 0; j < d.columns; j++)
        for (int64_t i = 0; i < d.rows; i++) {
            char *to = d_data + d.offset(number, i, j);
            double sum = 0;
            for (int64_t k = 0; k < depth; k++)
                sum += double{rows[i * depth + k]} * columns[j * depth + k];
            float start = kept == 0 ? 0 : kept * fh_load_number(d.dtype(), to).single;
            if (product.epilogue == CUBLASLT_EPILOGUE_BIAS)
                start += fh_load_number(d.dtype(), product.bias + d.offset(0, i, 0)).single;
            fh_store_number(
                d.dtype(), to,
                product.has_integers
                    ? fh_signed_number(static_cast<int64_t>(sum * scale))
                    : fh_single_number(std::fma(scale, static_cast<float>(sum), start)));
        }
}

} // namespace

/* So that a test can tell cuBLASLt from the plain kernel. */
extern "C" FH_SHARED int simulated_gemm_count(void)
{
    return gemm_count;
}

size_t cublasLtGetVersion()
{
    return 1;
}

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle)
{
    return simulated_thread_has_context() ? create(handle, {}) : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *product, cublasComputeType_t sums,
                                        cudaDataType scale)
{
    bool has_integers = sums == CUBLAS_COMPUTE_32I;
    return scale == (has_integers ? CUDA_R_32I : CUDA_R_32F) ? create(product, {has_integers})
                                                             : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t product)
{
    return destroy(product);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t product,
                                              cublasLtMatmulDescAttributes_t name,
                                              const void *value, size_t bytes)
{
    if (name == CUBLASLT_MATMUL_DESC_BIAS_POINTER)
        return set(product->bias, value, bytes);
    return name == CUBLASLT_MATMUL_DESC_EPILOGUE ? set(product->epilogue, value, bytes)
                                                 : set(product->operations[name], value, bytes);
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *layout, cudaDataType type,
                                          uint64_t rows, uint64_t columns, int64_t lead)
{
    return lead < static_cast<int64_t>(rows)
               ? CUBLAS_STATUS_INVALID_VALUE
               : create(layout,
                        {type, static_cast<int64_t>(rows), static_cast<int64_t>(columns), lead});
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout)
{
    return destroy(layout);
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t layout,
                                                cublasLtMatrixLayoutAttribute_t name,
                                                const void *value, size_t bytes)
{
    return name == CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT ? set(layout->batch, value, bytes)
                                                      : set(layout->batch_stride, value, bytes);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *preference)
{
    return create(preference, {});
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference)
{
    return destroy(preference);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t name,
                                                    const void *value, size_t bytes)
{
    return name == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES
               ? set(preference->workspace_bytes, value, bytes)
               : set(preference->numbers[name], value, bytes);
}

/* A misuse aborts, since the module would take an error for a refusal and hide it. */
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t, cublasLtMatmulDesc_t product,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int,
                                              cublasLtMatmulHeuristicResult_t *results, int *found)
{
    const uint32_t *numbers = preference->numbers;
    if (!is_consistent(*product, *a, *b, *d) ||
        numbers[CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK] !=
            CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE)
        abort();
    *found = 0;
    if (product->has_integers &&
        (product->operations[0] != CUBLAS_OP_T || product->operations[1] != CUBLAS_OP_N ||
         (a->lead | b->lead | a->rows | a->columns | numbers[0] | numbers[1]) % 4 != 0))
        return CUBLAS_STATUS_NOT_SUPPORTED;
    size_t bytes = a->rows * a->columns / d->rows > 256 ? preference->workspace_bytes / 32 : 0;
    *results = {{{numbers[0], numbers[1], numbers[2], numbers[3]}, bytes}, bytes};
    *found = 1;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t, cublasLtMatmulDesc_t product, const void *alpha,
                              const void *a_data, cublasLtMatrixLayout_t a, const void *b_data,
                              cublasLtMatrixLayout_t b, const void *beta, const void *c_data,
                              cublasLtMatrixLayout_t c, void *d_data, cublasLtMatrixLayout_t d,
                              const cublasLtMatmulAlgo_t *algorithm, void *workspace,
                              size_t workspace_bytes, cudaStream_t stream)
{
    const void *addresses[] = {a_data, b_data, c_data, d_data};
    for (int i = 0; i < 4; i++)
        if (reinterpret_cast<uintptr_t>(addresses[i]) % algorithm->alignments[i] != 0)
            return CUBLAS_STATUS_INVALID_VALUE;
    if (c_data != d_data || c != d || workspace_bytes < algorithm->workspace_bytes ||
        reinterpret_cast<uintptr_t>(workspace) % 256 != 0)
        return CUBLAS_STATUS_INVALID_VALUE;
    auto number = [&](const void *from) {
        return fh_load_number(product->has_integers ? ACL_INT32 : ACL_FLOAT, from).single;
    };
    gemm_count++;
    auto work = [=, product = *product, a = *a, b = *b, d = *d, scale = number(alpha),
                 kept = number(beta), spoiled = algorithm->workspace_bytes] {
        std::fill_n(static_cast<char *>(workspace), spoiled, 0);
        for (int64_t i = 0; i < d.batch; i++)
            multiply(product, scale, kept, a_data, a, b_data, b, static_cast<char *>(d_data), d, i);
    };
    return simulate_launch(stream, work) == cudaSuccess ? CUBLAS_STATUS_SUCCESS
                                                        : CUBLAS_STATUS_INVALID_VALUE;
}
