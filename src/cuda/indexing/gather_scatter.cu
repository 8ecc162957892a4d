/* Gathers and scatters. */
#include "cuda/indexing/flat_scatter.h"
#include "cuda/indexing/updates.cuh"

namespace foothill
{
namespace
{

/* Pairs the positions of the dense operand with offsets in the indexed one. */
struct selection {
    fh_selector selector;
    offset_calculator<FH_MAX_LAYOUT_OPERANDS> calculator;
    int indexed;
    struct memory {
        char *data;
        int width;
        bool aligned;
    } operands[FH_MAX_LAYOUT_OPERANDS] = {};

    selection(const fh_step &step, const fh_layout &layout)
        : selector(), calculator(layout, FH_FIRST_INDEX + step.selection.index_count),
          indexed(fh_indexed_operand(&step))
    {
        fh_prepare_selector(&selector, &step);
        for (int i = 0; i < step.operand_count; i++)
            if (const fh_view &view = step.operands[i].view; step.operands[i].access)
                operands[i] = {fh_view_data(&view), view.width, is_aligned(view)};
    }

    FH_DEVICE int64_t selected_offset(int64_t position) const
    {
        int64_t offset = calculator.offset_of(indexed, position);
#pragma unroll 1
        for (int i = 0; i < selector.count; i++) {
            const memory &index = operands[FH_FIRST_INDEX + i];
            const char *from = index.data + calculator.offset_of(FH_FIRST_INDEX + i, position);
            offset += fh_selected_offset(&selector, i,
                                         index.width == 4
                                             ? bits_as<int32_t>(load<4>(from, index.aligned))
                                             : bits_as<int64_t>(load<8>(from, index.aligned)));
        }
        return offset;
    }
};

template <int WIDTH> struct gather_kernel {
    selection pairs;

    FH_DEVICE void run(place here) const
    {
        const selection::memory &to = pairs.operands[0], &from = pairs.operands[1];
        if (here.item() < pairs.calculator.count)
            store(to.data + pairs.calculator.offset_of(0, here.item()),
                  load<WIDTH>(from.data + pairs.selected_offset(here.item()), from.aligned),
                  to.aligned);
    }
};

/* The target is seen as all the elements of its span. */
struct scatter_updates {
    int64_t count;
    flat_view target;
    selection pairs;
    fh_element constant;
    int width_rank;

    FH_DEVICE int64_t destination(int64_t i) const
    {
        int64_t offset = pairs.selected_offset(i);
        return offset < 0 ? target.calculator.count : offset >> width_rank;
    }

    template <int WIDTH> FH_DEVICE vec<WIDTH> value(int64_t i) const
    {
        const selection::memory &values = pairs.operands[1];
        return values.data
                   ? load<WIDTH>(values.data + pairs.calculator.offset_of(1, i), values.aligned)
                   : bits_as<vec<WIDTH>>(constant);
    }
};

FH_DEVICE float widened(aclDataType dtype, vec<2> half)
{
    return dtype == ACL_BF16 ? fh_bf16_to_float(half.words[0]) : fh_f16_to_float(half.words[0]);
}

/* The updates of a scatter that sums in FLOAT, with their values as that. */
struct float_updates : scatter_updates {
    aclDataType values_dtype;

    template <int WIDTH> FH_DEVICE vec<WIDTH> value(int64_t i) const
    {
        return values_dtype == ACL_FLOAT
                   ? scatter_updates::value<WIDTH>(i)
                   : bits_as<vec<WIDTH>>(widened(values_dtype, scatter_updates::value<2>(i)));
    }
};

struct clear_sums {
    uint32_t *table;
    int64_t count;

    FH_DEVICE void run(place here) const
    {
        if (here.item() < count)
            table[here.item()] = FH_NO_SUM;
    }
};

struct sum_runs {
    flat_view target;
    aclDataType dtype;
    pairs sorted;
    uint32_t *table; /* the sums of the earlier parts, unrounded; null if there is one part */

    FH_DEVICE void run(place here) const
    {
        int64_t i = here.item();
        if (!sorted.starts_run(i, target.calculator.count))
            return;
        int64_t key = sorted.key(i), end = sorted.end_of_run(i);
        char *element = target.at(key);
        float sum = table && table[key] != FH_NO_SUM
                        ? fh_bits_float(table[key])
                        : widened(dtype, load<2>(element, target.aligned));
#pragma unroll 8
        for (; i < end; i++)
            sum += bits_as<float>(load<4>(sorted.values + i * sorted.value_bytes));
        if (table)
            table[key] = fh_float_bits(sum);
        store(element, vec<2>{{dtype == ACL_BF16 ? fh_float_to_bf16(sum) : fh_float_to_f16(sum)}},
              target.aligned);
    }
};

/* A sum must not be rounded between the parts of a sort. So a FLOAT table of the target carries it,
 * unless it takes less memory to sort all the updates at once. */
struct float_sums {
    int64_t span, table_bytes = 0;
    sorter job;

    explicit float_sums(const fh_step &step)
        : span(fh_step_output(&step)->span_bytes / 2),
          job(sorter_for(fh_step_count(&step), span, sizeof(float)))
    {
        int64_t count = fh_step_count(&step), table = span * int64_t{sizeof(float)};
        if (count <= INT32_MAX &&
            (count - job.capacity) * 2 * (job.key_bytes + job.value_bytes) <= table)
            job.capacity = count;
        else
            table_bytes = FH_WORKSPACE_ALIGNMENT + table;
    }

    int measure(int64_t *bytes)
    {
        FH_TRY(job.measure(bytes));
        *bytes += table_bytes;
        return 0;
    }

    int run(const stream_context &context, const fh_step &step, const scatter_updates &updates)
    {
        uint32_t *table = nullptr;
        FH_TRY(job.place(step.scratch + table_bytes, step.scratch_bytes - table_bytes));
        if (table_bytes > 0) {
            table = reinterpret_cast<uint32_t *>(aligned_scratch(step.scratch));
            FH_TRY(launch(context, blocks_for(span), clear_sums{table, span}));
        }
        return sort_in_parts<sizeof(float)>(
            context, job, float_updates{updates, step.operands[1].view.dtype}, [&](pairs sorted) {
                return sum_runs{updates.target, fh_step_output(&step)->dtype, sorted, table};
            });
    }
};

/* Whether a gather takes rows of whole, aligned vectors, as an embedding does. */
bool gathers_vectors(const fh_step &step)
{
    const fh_layout &layout = step.layouts[0];
    fh_selector selector;
    fh_prepare_selector(&selector, &step);
    int width = fh_step_output(&step)->width;
    bool fits = fh_selects_rows(&step) && !selector.is_flat && layout.dims[0] * width % VECTOR == 0;
    for (int i = 0; i < 2; i++)
        fits = fits && layout.stride_bytes[i][0] == width &&
               is_aligned(fh_view_data(&step.operands[i].view), VECTOR) &&
               keeps_alignment(layout, i, 1, VECTOR);
    for (int i = 0; i < selector.count; i++)
        fits = fits && selector.indices[i].stride_bytes % VECTOR == 0;
    return fits;
}

int run_gather(const stream_context &context, const fh_step &step)
{
    fh_layout layout = step.layouts[0];
    int bytes = fh_step_output(&step)->width;
    if (gathers_vectors(step)) {
        layout.dims[0] /= VECTOR / bytes;
        layout.stride_bytes[0][0] = layout.stride_bytes[1][0] = bytes = VECTOR;
    }
    selection pairs(step, layout);
    return with_checked_indices(context, step, pairs.selector,
                                [&](const foothill::stream_context &guarded) {
                                    return with_width(bytes, [&](auto width) {
                                        return launch(guarded, blocks_for(pairs.calculator.count),
                                                      gather_kernel<width>{pairs});
                                    });
                                });
}

int scatter_scratch_bytes(const fh_step &step, int64_t *bytes)
{
    if (fh_is_flat_scatter(&step))
        return flat_scatter_scratch_bytes(step, bytes);
    const fh_view &target = *fh_step_output(&step);
    if (fh_sums_in_float(&step))
        return float_sums(step).measure(bytes);
    if (!needs_sorting(step.selection.update, target))
        return 0;
    return sorter_for(fh_step_count(&step), target.span_bytes / target.width, target.width)
        .measure(bytes);
}

int run_scatter(const stream_context &context, const fh_step &step)
{
    if (fh_is_flat_scatter(&step))
        return run_flat_scatter(context, step);
    const fh_view &target = *fh_step_output(&step);
    fh_layout span = {1, {target.span_bytes / target.width}, {{target.width}}};
    scatter_updates updates = {fh_step_count(&step), flat_view(target, span),
                               selection(step, step.layouts[0]), step.selection.value,
                               __builtin_ctz(target.width)};
    return with_checked_indices(
        context, step, updates.pairs.selector, [&](const foothill::stream_context &guarded) {
            FH_TRY(copy_start(guarded, step));
            if (fh_sums_in_float(&step))
                return float_sums(step).run(guarded, step, updates);
            return apply_updates(guarded, step, step.selection.update, updates);
        });
}

} // namespace

const step_kernels gather_step = {run_gather};
const step_kernels scatter_step = {run_scatter, scatter_scratch_bytes};

} // namespace foothill
