/* Matmul: cuBLAS where it can take the tensors as they are, and else a plain kernel. */
#include <cublas_v2.h>
#include <dlfcn.h>

#include "cuda/numbers.cuh"

extern "C" {
#include "backend/quantised_weights.h"
}

namespace foothill
{
namespace
{

/* cuBLAS is loaded when first needed, since it takes hundreds of megabytes. */
struct cublas {
    cublasStatus_t (*create)(cublasHandle_t *);
    cublasStatus_t (*set_stream)(cublasHandle_t, cudaStream_t);
    cublasStatus_t (*set_math_mode)(cublasHandle_t, cublasMath_t);
    cublasStatus_t (*multiply)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                               const void *, const void *, cudaDataType, int, long long,
                               const void *, cudaDataType, int, long long, const void *, void *,
                               cudaDataType, int, long long, int, cublasComputeType_t,
                               cublasGemmAlgo_t);
    fh_text failure = {};

    template <class Function> void find(void *library, const char *name, Function &function)
    {
        function = library ? reinterpret_cast<Function>(dlsym(library, name)) : nullptr;
        if (!function && !failure.chars[0])
            fh_append(&failure, "%s", dlerror());
    }

    cublas()
    {
        fh_text name = {};
        fh_append(&name, "libcublas.so.%d", CUBLAS_VER_MAJOR);
        void *library = dlopen(name.chars, RTLD_NOW | RTLD_LOCAL);
        find(library, "cublasCreate_v2", create);
        find(library, "cublasSetStream_v2", set_stream);
        find(library, "cublasSetMathMode", set_math_mode);
        find(library, "cublasGemmStridedBatchedEx", multiply);
    }
};

const cublas &blas()
{
    static const cublas opened;
    return opened;
}

int status_of_blas(cublasStatus_t status, const char *call)
{
    return status == CUBLAS_STATUS_SUCCESS
               ? 0
               : FH_FAIL(ACL_ERROR_RT_INTERNAL_ERROR, "%s failed with cuBLAS status %d", call,
                         status);
}

/* Phase one refused the operator unless open_cublas found every function. */
// NOLINTBEGIN(clang-analyzer-core.CallAndMessage)
int find_handle(const stream_context &context, cublasHandle_t *handle)
{
    *handle = static_cast<cublasHandle_t>(*context.blas);
    if (*handle)
        return 0;
    FH_TRY(status_of_blas(blas().create(handle), "cublasCreate"));
    FH_TRY(status_of_blas(blas().set_stream(*handle, context.stream), "cublasSetStream"));
    FH_TRY(status_of_blas(
        blas().set_math_mode(*handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
        "cublasSetMathMode"));
    *context.blas = *handle;
    return 0;
}

struct blas_operand {
    const fh_view &view;
    int operand;
    fh_blas_form form;

    blas_operand(const fh_step &step, const fh_matrix &matrix)
        : view(step.operands[matrix.operand].view), operand(matrix.operand),
          form(fh_blas_form_of(&step, &matrix))
    {
    }

    cudaDataType type() const
    {
        return view.dtype == ACL_FLOAT     ? CUDA_R_32F
               : view.dtype == ACL_FLOAT16 ? CUDA_R_16F
                                           : CUDA_R_16BF;
    }

    cublasOperation_t operation() const
    {
        return form.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    }
};

bool suits_blas(const fh_step &step, const fh_matrices &matrices, const blas_operand &c,
                const blas_operand &a, const blas_operand &b)
{
    /* cuBLAS adds to what C holds, so C's dtype must hold the bias exactly. */
    bool holds_bias = c.view.dtype == ACL_FLOAT ||
                      c.view.dtype == step.operands[matrices.bias.operand].view.dtype;
    return holds_bias && a.form.lead > 0 && b.form.lead > 0 && c.form.lead > 0 &&
           !c.form.is_transposed && matrices.batch.dims[0] <= INT32_MAX &&
           fh_dtype_in(a.view.dtype, FH_FLT) && b.view.dtype == a.view.dtype &&
           (c.view.dtype == a.view.dtype || c.view.dtype == ACL_FLOAT);
}

/* cuBLAS is column-major, so it is asked for the transpose, B' A'. */
int run_on_blas(const stream_context &context, const fh_matrices &matrices, float scale,
                const blas_operand &c, const blas_operand &a, const blas_operand &b)
{
    const fh_layout &batch = matrices.batch;
    const float kept = matrices.bias.operand ? 1 : 0;
    cublasHandle_t handle;
    FH_TRY(find_handle(context, &handle));
    for (int64_t first = 0; first < fh_layout_count(&batch); first += batch.dims[0]) {
        auto data = [&](const blas_operand &m) {
            return fh_view_data(&m.view) + fh_offset_at(&batch, m.operand, first);
        };
        auto stride = [&](const blas_operand &m) {
            return batch.stride_bytes[m.operand][0] / m.view.width;
        };
        FH_TRY(status_of_blas(
            blas().multiply(
                handle, b.operation(), a.operation(), static_cast<int>(matrices.c.columns),
                static_cast<int>(matrices.c.rows), static_cast<int>(matrices.a.columns), &scale,
                data(b), b.type(), b.form.lead, stride(b), data(a), a.type(), a.form.lead,
                stride(a), &kept, data(c), c.type(), c.form.lead, stride(c),
                static_cast<int>(batch.dims[0]), CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
            "cublasGemmStridedBatchedEx"));
    }
    return 0;
}
// NOLINTEND(clang-analyzer-core.CallAndMessage)

/* A thread for each element of the output. */
template <class T> struct matmul_kernel {
    typed_memory c, a, b, bias;
    fh_matmul matmul;
    fh_matrix c_shape, a_shape, b_shape, bias_shape;
    fh_weights weights;
    offset_calculator<4> batch;
    bool only_copies_bias;

    matmul_kernel(const fh_step &step, const fh_matrices &m, bool only_copies)
        : c(step.operands[0].view), a(step.operands[m.a.operand].view),
          b(step.operands[m.b.operand].view), bias(step.operands[m.bias.operand].view),
          matmul(step.matmul), c_shape(m.c), a_shape(m.a), b_shape(m.b), bias_shape(m.bias),
          weights(fh_weights_of(&step)),
          batch(m.batch, static_cast<int>(fh_min(step.operand_count, 4))),
          only_copies_bias(only_copies)
    {
    }

    FH_DEVICE void run(place here) const
    {
        int64_t column = here.item() % c_shape.columns,
                row = here.item() / c_shape.columns % c_shape.rows;
        int64_t number = here.item() / c_shape.columns / c_shape.rows;
        if (number >= batch.count)
            return;
        auto offset = [&](const typed_memory &memory, const fh_matrix &m, int64_t i, int64_t j) {
            return batch.offset_of(m.operand, number) +
                   (i * m.row_stride + j * m.column_stride) * memory.width;
        };
        int64_t a_row = offset(a, a_shape, row, 0), b_column = offset(b, b_shape, 0, column);
        auto element = [&](const typed_memory &memory, const fh_matrix &m, int64_t at, int64_t k,
                           int64_t line) {
            if constexpr (std::is_same_v<T, float>)
                if (weights.scales.data && m.operand == FH_MATMUL_B)
                    return fh_weight_at(&weights, k, line);
            return as<T>(memory.read(at, matmul.dtype));
        };
        T sum{};
        for (int64_t k = 0; k < a_shape.columns && !only_copies_bias; k++)
            sum += element(a, a_shape, a_row + k * a_shape.column_stride * a.width, k, row) *
                   element(b, b_shape, b_column + k * b_shape.row_stride * b.width, k, column);
        if constexpr (std::is_same_v<T, float>)
            if (bias_shape.operand) {
                float start =
                    as<float>(bias.read(offset(bias, bias_shape, row, column), ACL_FLOAT));
                sum = only_copies_bias ? start : fmaf(sum, matmul.scale, start);
            }
        c.write(offset(c, c_shape, row, column), number_from(sum),
                std::is_same_v<T, float> ? c.dtype : matmul.dtype);
    }
};

int open_cublas()
{
    if (blas().failure.chars[0])
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                       "on the cuda back end this operator needs cuBLAS (%s)",
                       blas().failure.chars);
    return 0;
}

/* The same matmul, but into a dense C in scratch memory. */
fh_step *into_scratch(fh_step_storage &storage, const fh_step &step, char *scratch)
{
    fh_step *staged = fh_step_begin(&storage, step.call, FH_STEP_MATMUL);
    staged->matmul = step.matmul;
    staged->axes = step.axes;
    for (int i = 0; i < step.operand_count; i++)
        fh_step_add(staged, step.operands[i].name, step.operands[i].access, &step.operands[i].view);
    fh_operand &c = staged->operands[0];
    c.source = FH_FROM_WORKSPACE;
    c.view.storage = scratch;
    c.view.offset = 0;
    fh_make_dense(&c.view);
    fh_remeasure(&c.view);
    fh_step_arrange(staged);
    return staged;
}

/* No error predicate stops cuBLAS. So where an earlier fault could cancel the step, cuBLAS writes
 * only the workspace, and a copy that the predicate does stop moves the result to the output. */
int measure_scratch(const fh_step &step, int64_t *bytes)
{
    if (!step.follows_fault_check || step.operands[0].source == FH_FROM_WORKSPACE)
        return 0;
    fh_step_storage storage;
    const fh_step &staged = *into_scratch(storage, step, nullptr);
    fh_matrices m;
    fh_find_matrices(&staged, &m);
    if (suits_blas(staged, m, {staged, m.c}, {staged, m.a}, {staged, m.b}))
        *bytes = FH_WORKSPACE_ALIGNMENT + fh_step_output(&staged)->span_bytes;
    return 0;
}

int multiply(const stream_context &context, const fh_step &step)
{
    fh_matrices matrices;
    fh_find_matrices(&step, &matrices);
    blas_operand c(step, matrices.c), a(step, matrices.a), b(step, matrices.b);
    bool may_skip_predicate =
        !context.follows_fault_check || step.operands[0].source == FH_FROM_WORKSPACE;
    if (!may_skip_predicate || !suits_blas(step, matrices, c, a, b))
        return with_computing_type(step.matmul.dtype, [&](auto type) {
            return launch(context, blocks_for(c.view.count),
                          matmul_kernel<decltype(type)>(step, matrices, false));
        });
    if (matrices.bias.operand)
        FH_TRY(
            launch(context, blocks_for(c.view.count), matmul_kernel<float>(step, matrices, true)));
    return run_on_blas(context, matrices, step.matmul.scale, c, a, b);
}

int run_matmul(const stream_context &context, const fh_step &step)
{
    if (step.scratch_bytes == 0)
        return multiply(context, step);
    fh_step_storage matmul, copy;
    const fh_step *staged = into_scratch(matmul, step, aligned_scratch(step.scratch));
    FH_TRY(multiply(context, *staged));
    return copy_step.run(
        context, *fh_copy_step(&copy, step.call, fh_step_output(&step), fh_step_output(staged)));
}

} // namespace

const step_kernels matmul_step = {run_matmul, measure_scratch, open_cublas};

} // namespace foothill
