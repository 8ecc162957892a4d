/* Matmul: by cuBLASLt, with operands staged in scratch memory where it cannot take them as they
 * are, and else by a plain kernel. */
#include "cuda/elementwise/convert.h"
#include "cuda/matmul/by_cublas.h"
#include "cuda/numbers.cuh"

extern "C" {
#include "backend/quantised_weights.h"
}

namespace foothill
{
namespace
{

/* A thread for each element of the output. */
template <class T> struct matmul_kernel {
    typed_memory c, a, b, bias;
    fh_matmul matmul;
    fh_matrix c_shape, a_shape, b_shape, bias_shape;
    fh_weights weights;
    offset_calculator<4> batch;

    matmul_kernel(const fh_step &step, const fh_matrices &m)
        : c(step.operands[0].view), a(step.operands[m.a.operand].view),
          b(step.operands[m.b.operand].view), bias(step.operands[m.bias.operand].view),
          matmul(step.matmul), c_shape(m.c), a_shape(m.a), b_shape(m.b), bias_shape(m.bias),
          weights(fh_weights_of(&step)),
          batch(m.batch, static_cast<int>(fh_min(step.operand_count, 4)))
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
        for (int64_t k = 0; k < a_shape.columns; k++)
            sum += element(a, a_shape, a_row + k * a_shape.column_stride * a.width, k, row) *
                   element(b, b_shape, b_column + k * b_shape.row_stride * b.width, k, column);
        if constexpr (std::is_same_v<T, float>)
            if (bias_shape.operand) {
                float start =
                    as<float>(bias.read(offset(bias, bias_shape, row, column), ACL_FLOAT));
                sum = fmaf(sum, matmul.scale, start);
            }
        c.write(offset(c, c_shape, row, column), number_from(sum),
                std::is_same_v<T, float> ? c.dtype : matmul.dtype);
    }
};

int multiply_plainly(const stream_context &context, const fh_step &step)
{
    fh_matrices matrices;
    fh_find_matrices(&step, &matrices);
    return with_computing_type(step.matmul.dtype, [&](auto type) {
        return launch(context, blocks_for(fh_step_count(&step)),
                      matmul_kernel<decltype(type)>(step, matrices));
    });
}

struct dequantise_kernel {
    fh_weights weights;
    float *to;
    int64_t count, line_length;
    bool has_columns;

    FH_DEVICE void run(place here) const
    {
        int64_t line = here.item() / line_length, position = here.item() % line_length;
        if (here.item() < count)
            to[here.item()] = has_columns ? fh_weight_at(&weights, position, line)
                                          : fh_weight_at(&weights, line, position);
    }
};

/* Axes count from the end: 1 is that of the columns, and 2 that of the rows. */
bool is_contiguous_along(const fh_view &view, int axis)
{
    int own = view.rank - axis, other = view.rank - (3 - axis);
    return (view.dims[own] == 1 || view.strides[own] == 1) &&
           (view.dims[other] == 1 || view.strides[other] >= view.dims[own]);
}

/* A view with the repeats of its batch taken out. */
fh_view without_repeats(fh_view view)
{
    for (int axis = 0; axis < view.rank - 2; axis++)
        view.dims[axis] = view.strides[axis] == 0 ? 1 : view.dims[axis];
    fh_remeasure(&view);
    return view;
}

/* The same matmul, with operands that cuBLASLt takes. Which are staged depends on no address, since
 * the first phase knows none. */
class staged_matmul
{
  public:
    int64_t bytes = FH_WORKSPACE_ALIGNMENT;

    /* The dtype in which cuBLASLt gets the inputs, or ACL_DT_UNDEFINED. */
    static aclDataType input_dtype(const fh_step &step)
    {
        aclDataType own = step.matmul.dtype, a = step.operands[1].view.dtype,
                    b = step.operands[FH_MATMUL_B].view.dtype;
        if (!fh_dtype_in(own, FH_FLT))
            return own == ACL_INT32 && a == ACL_INT8 && b == ACL_INT8 ? ACL_INT8 : ACL_DT_UNDEFINED;
        return own == ACL_FLOAT && a == b && fh_dtype_in(a, FH_FLT) ? a : own;
    }

    staged_matmul(const fh_step &given, char *memory) : step(given), scratch(memory)
    {
        fh_matrices matrices;
        fh_find_matrices(&step, &matrices);
        aclDataType inputs = input_dtype(step), sums = inputs == ACL_INT8 ? ACL_INT32 : ACL_FLOAT;
        fh_step *own = fh_step_begin(&storage, step.call, FH_STEP_MATMUL);
        own->matmul = {step.matmul.dtype, step.matmul.scale, {}};
        own->axes = step.axes;
        for (int i = 0; i < FH_MATMUL_BIAS + (matrices.bias.operand != 0); i++)
            fh_step_add(own, step.operands[i].name, step.operands[i].access,
                        &step.operands[i].view);

        fh_view &c = view(0), &a = view(1), &b = view(FH_MATMUL_B);
        /* cuBLASLt adds to what C holds, so C's dtype must hold the bias exactly. */
        bool keeps_dtype =
            c.dtype == sums || (c.dtype == inputs && sums == ACL_FLOAT &&
                                c.dtype == step.operands[matrices.bias.operand].view.dtype);
        /* A fault could cancel the step, and it would stop only the copy out of the scratch. */
        bool may_be_cancelled =
            step.follows_fault_check && step.operands[0].source != FH_FROM_WORKSPACE;
        if (!keeps_dtype || may_be_cancelled ||
            !(is_contiguous_along(c, 1) || is_contiguous_along(c, 2)))
            stage(0, keeps_dtype ? c.dtype : sums, 1);

        /* Integers must be contiguous along K. */
        if (a.dtype != inputs ||
            !(is_contiguous_along(a, 1) || (sums == ACL_FLOAT && is_contiguous_along(a, 2))))
            stage(1, inputs, sums == ACL_FLOAT && is_contiguous_along(a, 2) ? 2 : 1);
        bool has_columns = sums == ACL_INT32 || is_contiguous_along(b, 2);
        if (fh_is_quantised(&step, FH_MATMUL_B))
            b.dims[0] = a.dims[a.rank - 1], b.dims[1] = c.dims[c.rank - 1];
        if (b.dtype != inputs || !is_contiguous_along(b, has_columns ? 2 : 1))
            stage(FH_MATMUL_B, inputs, has_columns ? 2 : 1);
        fh_step_arrange(own);
    }

    bool stages_any() const
    {
        return bytes > FH_WORKSPACE_ALIGNMENT;
    }

    int run(const stream_context &context)
    {
        for (int i : {1, int{FH_MATMUL_B}})
            if (is_staged[i])
                FH_TRY(fh_is_quantised(&step, i)
                           ? dequantise(context)
                           : convert(context, step.call, without_repeats(view(i)),
                                     without_repeats(step.operands[i].view)));
        FH_TRY(multiply_by_cublas(context, storage.step));
        return is_staged[0] ? convert(context, step.call, *fh_step_output(&step), view(0)) : 0;
    }

  private:
    fh_view &view(int operand)
    {
        return storage.operands[operand].view;
    }

    void stage(int operand, aclDataType dtype, int contiguous_axis)
    {
        fh_view &own = view(operand), dense = without_repeats(own);
        int last = own.rank - 1;
        fh_make_dense(&dense);
        for (int axis = 0; axis < own.rank; axis++)
            own.strides[axis] = dense.dims[axis] == own.dims[axis] ? dense.strides[axis] : 0;
        if (contiguous_axis == 2)
            own.strides[last - 1] = 1, own.strides[last] = own.dims[last - 1];
        own.dtype = dtype;
        own.width = fh_dtype_width(dtype);
        own.storage = scratch ? aligned_scratch(scratch) + bytes - FH_WORKSPACE_ALIGNMENT : nullptr;
        own.offset = 0;
        fh_remeasure(&own);
        bytes += fh_round_up(dense.count * own.width, FH_WORKSPACE_ALIGNMENT);
        is_staged[operand] = true;
    }

    int dequantise(const stream_context &context)
    {
        const fh_view &b = view(FH_MATMUL_B);
        bool has_columns = b.strides[1] != 1;
        return launch(context, blocks_for(b.count),
                      dequantise_kernel{fh_weights_of(&step), reinterpret_cast<float *>(b.storage),
                                        b.count, b.dims[!has_columns], has_columns});
    }

    const fh_step &step;
    char *scratch;
    fh_step_storage storage;
    bool is_staged[FH_MATMUL_BIAS] = {};
};

int measure_scratch(const fh_step &step, int64_t *bytes)
{
    if (staged_matmul::input_dtype(step) == ACL_DT_UNDEFINED)
        return 0;
    staged_matmul staged(step, nullptr);
    *bytes = staged.stages_any() ? staged.bytes : 0;
    return 0;
}

int run_matmul(const stream_context &context, const fh_step &step)
{
    int status = DECLINED;
    if (staged_matmul::input_dtype(step) != ACL_DT_UNDEFINED) {
        staged_matmul staged(step, step.scratch_bytes > 0 ? step.scratch : nullptr);
        /* An input that overlaps the output has been copied since the first phase, in a new layout.
         */
        if (!staged.stages_any() || staged.bytes <= step.scratch_bytes)
            status = staged.run(context);
    }
    return status == DECLINED ? multiply_plainly(context, step) : status;
}

} // namespace

const step_kernels matmul_step = {run_matmul, measure_scratch};

} // namespace foothill
