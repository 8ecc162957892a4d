/* Products by cuBLASLt. It is column-major, so it is asked for the transpose, B' A'. */
#include "cuda/matmul/by_cublas.h"

#include <cublasLt.h>

#include "cuda/elementwise/convert.h"

extern "C" {
#include "math/number.h"
}

#define BLAS_TRY(call) FH_TRY(status_of_blas(blas().call, #call))

namespace foothill
{
namespace
{

/* What NVIDIA recommends for Hopper, and more than older cards use. */
constexpr uint64_t MOST_WORKSPACE_BYTES = 32 << 20;

struct cublas : library {
    using library::library;
    LIBRARY_FUNCTION(cublasLtGetVersion);
    LIBRARY_FUNCTION(cublasLtCreate);
    LIBRARY_FUNCTION(cublasLtMatmulDescCreate);
    LIBRARY_FUNCTION(cublasLtMatmulDescDestroy);
    LIBRARY_FUNCTION(cublasLtMatmulDescSetAttribute);
    LIBRARY_FUNCTION(cublasLtMatrixLayoutCreate);
    LIBRARY_FUNCTION(cublasLtMatrixLayoutDestroy);
    LIBRARY_FUNCTION(cublasLtMatrixLayoutSetAttribute);
    LIBRARY_FUNCTION(cublasLtMatmulPreferenceCreate);
    LIBRARY_FUNCTION(cublasLtMatmulPreferenceDestroy);
    LIBRARY_FUNCTION(cublasLtMatmulPreferenceSetAttribute);
    LIBRARY_FUNCTION(cublasLtMatmulAlgoGetHeuristic);
    LIBRARY_FUNCTION(cublasLtMatmul);
};

const cublas &blas()
{
    static const cublas opened("cublasLt", CUBLAS_VER_MAJOR);
    return opened;
}

int status_of_blas(cublasStatus_t status, const char *call)
{
    return status == CUBLAS_STATUS_SUCCESS
               ? 0
               : FH_FAIL(ACL_ERROR_RT_INTERNAL_ERROR, "%.*s failed with cuBLAS status %d",
                         static_cast<int>(strcspn(call, "(")), call, status);
}

cudaDataType type_of(aclDataType dtype)
{
    return dtype == ACL_FLOAT     ? CUDA_R_32F
           : dtype == ACL_FLOAT16 ? CUDA_R_16F
           : dtype == ACL_BF16    ? CUDA_R_16BF
           : dtype == ACL_INT8    ? CUDA_R_8I
                                  : CUDA_R_32I;
}

/* In the order of cuBLASLt's arguments. */
enum { FIRST, SECOND, RESULT, MATRIX_COUNT };

class product
{
  public:
    explicit product(const fh_step &given) : step(given)
    {
        fh_find_matrices(&step, &own);
    }

    product(const product &) = delete;
    product &operator=(const product &) = delete;

    ~product()
    {
        if (description)
            blas().cublasLtMatmulDescDestroy(description);
        if (preference)
            blas().cublasLtMatmulPreferenceDestroy(preference);
        for (cublasLtMatrixLayout_t layout : layouts)
            if (layout)
                blas().cublasLtMatrixLayoutDestroy(layout);
    }

    int run(const stream_context &context)
    {
        auto &handle = reinterpret_cast<cublasLtHandle_t &>(context.libraries->blas);
        if (!handle)
            BLAS_TRY(cublasLtCreate(&handle));
        FH_TRY(describe());
        bool has_epilogue = bias_is_a_row() && choose(context, handle, true) == 0;
        if (!has_epilogue)
            FH_TRY(choose(context, handle, false));

        const fh_view &out = *fh_step_output(&step);
        bool adds_to_output = own.bias.operand && !has_epilogue;
        if (adds_to_output && !fh_same_elements(&out, &view_of(own.bias)))
            FH_TRY(convert(context, step.call, out, view_of(own.bias)));
        fh_element scale = in_scale_type(own.bias.operand ? step.matmul.scale : 1),
                   kept = in_scale_type(adds_to_output);
        for (int64_t first = 0; first < fh_layout_count(&own.batch); first += own.batch.dims[0]) {
            auto data = [&](const fh_matrix &matrix) {
                return fh_view_data(&view_of(matrix)) +
                       fh_offset_at(&own.batch, matrix.operand, first);
            };
            BLAS_TRY(cublasLtMatmul(
                handle, description, &scale, data(own.b), layouts[FIRST], data(own.a),
                layouts[SECOND], &kept, data(own.c), layouts[RESULT], data(own.c), layouts[RESULT],
                &choice.algo, context.libraries->workspace, choice.workspaceSize, context.stream));
        }
        return 0;
    }

  private:
    const fh_view &view_of(const fh_matrix &matrix) const
    {
        return step.operands[matrix.operand].view;
    }

    bool has_integers() const
    {
        return view_of(own.a).dtype == ACL_INT8;
    }

    fh_element in_scale_type(float value) const
    {
        return fh_element_of(has_integers() ? ACL_INT32 : ACL_FLOAT, fh_single_number(value));
    }

    template <class T> int set(cublasLtMatmulDescAttributes_t name, T value)
    {
        BLAS_TRY(cublasLtMatmulDescSetAttribute(description, name, &value, sizeof(T)));
        return 0;
    }

    template <class T> int set(cublasLtMatmulPreferenceAttributes_t name, T value)
    {
        BLAS_TRY(cublasLtMatmulPreferenceSetAttribute(preference, name, &value, sizeof value));
        return 0;
    }

    /* Of the start of every member of the batch, up to the 256 bytes that cuBLASLt assumes. */
    uint32_t alignment_of(const fh_matrix &matrix) const
    {
        uint64_t bits = reinterpret_cast<uintptr_t>(fh_view_data(&view_of(matrix))) | 256;
        for (int axis = 0; axis < own.batch.rank; axis++)
            bits |= own.batch.dims[axis] > 1 ? own.batch.stride_bytes[matrix.operand][axis] : 0;
        return static_cast<uint32_t>(bits & -bits);
    }

    int describe_matrix(int which, const fh_matrix &matrix)
    {
        fh_blas_form form = fh_blas_form_of(&step, &matrix);
        if (form.lead == 0 || (which == RESULT && form.is_transposed) ||
            own.batch.dims[0] > INT32_MAX)
            return DECLINED;
        auto count = static_cast<int32_t>(own.batch.dims[0]);
        int64_t stride =
            count > 1 ? own.batch.stride_bytes[matrix.operand][0] / view_of(matrix).width : 0;
        if (stride < 0)
            return DECLINED;
        cublasLtMatrixLayout_t &layout = layouts[which];
        BLAS_TRY(cublasLtMatrixLayoutCreate(&layout, type_of(view_of(matrix).dtype),
                                            form.is_transposed ? matrix.rows : matrix.columns,
                                            form.is_transposed ? matrix.columns : matrix.rows,
                                            form.lead));
        BLAS_TRY(cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
                                                  &count, sizeof count));
        BLAS_TRY(cublasLtMatrixLayoutSetAttribute(
            layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, sizeof stride));
        return which == RESULT
                   ? 0
                   : set(which == FIRST ? CUBLASLT_MATMUL_DESC_TRANSA : CUBLASLT_MATMUL_DESC_TRANSB,
                         int32_t{form.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N});
    }

    int describe()
    {
        BLAS_TRY(cublasLtMatmulDescCreate(&description,
                                          has_integers() ? CUBLAS_COMPUTE_32I : CUBLAS_COMPUTE_32F,
                                          has_integers() ? CUDA_R_32I : CUDA_R_32F));
        FH_TRY(describe_matrix(FIRST, own.b));
        FH_TRY(describe_matrix(SECOND, own.a));
        FH_TRY(describe_matrix(RESULT, own.c));
        BLAS_TRY(cublasLtMatmulPreferenceCreate(&preference));
        FH_TRY(set(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, MOST_WORKSPACE_BYTES));
        /* The other ways to join the parts of a split K round them to the output's dtype. */
        FH_TRY(set(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
                   uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE}));
        FH_TRY(set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, alignment_of(own.b)));
        FH_TRY(set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, alignment_of(own.a)));
        FH_TRY(set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, alignment_of(own.c)));
        return set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, alignment_of(own.c));
    }

    bool bias_is_a_row() const
    {
        bool is_shared = true;
        for (int axis = 0; axis < own.batch.rank; axis++)
            is_shared &=
                own.batch.dims[axis] == 1 || own.batch.stride_bytes[own.bias.operand][axis] == 0;
        return own.bias.operand && is_shared && own.bias.row_stride == 0 &&
               own.bias.column_stride == 1 && view_of(own.bias).dtype == view_of(own.c).dtype &&
               alignment_of(own.bias) >= 16 &&
               !fh_same_elements(&view_of(own.c), &view_of(own.bias));
    }

    /* The heuristic, unlike a timed search, chooses alike on every run. */
    int choose(const stream_context &context, cublasLtHandle_t handle, bool has_epilogue)
    {
        FH_TRY(set(CUBLASLT_MATMUL_DESC_EPILOGUE,
                   uint32_t{has_epilogue ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT}));
        FH_TRY(set<const void *>(CUBLASLT_MATMUL_DESC_BIAS_POINTER,
                                 has_epilogue ? fh_view_data(&view_of(own.bias)) : nullptr));
        int found = 0;
        cublasStatus_t status = blas().cublasLtMatmulAlgoGetHeuristic(
            handle, description, layouts[FIRST], layouts[SECOND], layouts[RESULT], layouts[RESULT],
            preference, 1, &choice, &found);
        return status == CUBLAS_STATUS_SUCCESS && found > 0 &&
                       provide_workspace(context, choice.workspaceSize)
                   ? 0
                   : DECLINED;
    }

    const fh_step &step;
    fh_matrices own;
    cublasLtMatmulDesc_t description = nullptr;
    cublasLtMatrixLayout_t layouts[MATRIX_COUNT] = {};
    cublasLtMatmulPreference_t preference = nullptr;
    cublasLtMatmulHeuristicResult_t choice = {};
};

} // namespace

int multiply_by_cublas(const stream_context &context, const fh_step &step)
{
    return blas().is_usable() ? product(step).run(context) : DECLINED;
}

void describe_cublas(fh_text *text)
{
    blas().describe(text, "cuBLASLt", blas().cublasLtGetVersion);
}

} // namespace foothill
