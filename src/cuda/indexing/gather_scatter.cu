/* Gathers, scatters, and the nonzero step that turns masks into indices. */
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

    explicit selection(const fh_step &step)
        : selector(), calculator(step.layouts[0], FH_FIRST_INDEX + step.selection.index_count),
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

/* One block: each thread counts a stretch of each mask, and then lists it. */
struct list_kernel {
    static constexpr int PHASES = 3;
    struct shared {
        int64_t counts[FH_MAX_RANK][THREADS];
    };

    struct mask {
        const char *data;
        offset_calculator<1> calculator; /* with every axis, the last first */
    } masks[FH_MAX_RANK];
    int mask_count;
    char *lists;
    int64_t length;
    bool is_full, aligned;

    FH_DEVICE void write(int list, int64_t place, int64_t index) const
    {
        store(lists + (list * length + place) * sizeof index, bits_as<vec<8>>(index), aligned);
    }

    static FH_DEVICE int64_t count_before(const shared &memory, int which, int thread)
    {
        int64_t count = 0;
        for (int i = 0; i < thread; i++)
            count += memory.counts[which][i];
        return count;
    }

    /* Goes through a thread's stretch, and lists from `place` on unless that is the length. */
    FH_DEVICE int64_t find_true(const mask &own, int thread, int first_list, int64_t place) const
    {
        int64_t stretch = fh_divide_up(own.calculator.count, THREADS), found = 0;
        for (int64_t i = thread * stretch; i < fh_min((thread + 1) * stretch, own.calculator.count);
             i++) {
            if (!own.data[own.calculator.offset_of(0, i)])
                continue;
            int64_t rest = i;
            for (int axis = 0; place + found < length && axis < own.calculator.rank; axis++)
                write(first_list + own.calculator.rank - 1 - axis, place + found,
                      own.calculator.step(axis, rest));
            found++;
        }
        return found;
    }

    FH_DEVICE void finish_lists(const mask &own, int thread, int first_list, int64_t count,
                                int64_t common) const
    {
        for (int axis = 0; axis < own.calculator.rank; axis++) {
            int list = first_list + own.calculator.rank - 1 - axis;
            int64_t kept = fh_listed_count(count, common);
            int64_t first =
                kept == 1 ? bits_as<int64_t>(load<8>(lists + list * length * sizeof kept, aligned))
                          : 0;
            for (int64_t place = kept + thread; place < length; place += THREADS)
                write(list, place,
                      fh_list_filler(place, count, common, first, own.calculator.dims[axis]));
        }
    }

    FH_DEVICE void run(place here, int phase, shared &memory) const
    {
        int64_t common = is_full ? length : 1;
        for (int i = 0; phase == 2 && i < mask_count; i++)
            common = fh_common_count(common, count_before(memory, i, THREADS));
        for (int i = 0, first_list = 0; i < mask_count; first_list += masks[i++].calculator.rank)
            if (phase == 0)
                memory.counts[i][here.thread] =
                    find_true(masks[i], here.thread, first_list, length);
            else if (phase == 1)
                find_true(masks[i], here.thread, first_list, count_before(memory, i, here.thread));
            else
                finish_lists(masks[i], here.thread, first_list, count_before(memory, i, THREADS),
                             common);
    }
};

int run_gather(const stream_context &context, const fh_step &step)
{
    selection pairs(step);
    return with_checked_indices(
        context, step, pairs.selector, [&](const foothill::stream_context &guarded) {
            return with_width(fh_step_output(&step)->width, [&](auto width) {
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
    scatter_updates updates = {fh_step_count(&step), flat_view(target, span), selection(step),
                               step.selection.value, __builtin_ctz(target.width)};
    return with_checked_indices(
        context, step, updates.pairs.selector, [&](const foothill::stream_context &guarded) {
            FH_TRY(copy_start(guarded, step));
            if (fh_sums_in_float(&step))
                return float_sums(step).run(guarded, step, updates);
            return apply_updates(guarded, step, step.selection.update, updates);
        });
}

int run_list(const stream_context &context, const fh_step &step)
{
    const fh_view &lists = *fh_step_output(&step);
    list_kernel kernel = {{},
                          step.operand_count - 1,
                          fh_view_data(&lists),
                          lists.dims[1],
                          step.nonzero.is_full,
                          is_aligned(lists)};
    for (int i = 0; i < kernel.mask_count; i++) {
        const fh_view &mask = step.operands[i + 1].view;
        fh_layout axes = {mask.rank, {}, {}};
        std::reverse_copy(mask.dims, mask.dims + mask.rank, axes.dims);
        std::reverse_copy(mask.strides, mask.strides + mask.rank, axes.stride_bytes[0]);
        kernel.masks[i] = {fh_view_data(&mask), offset_calculator<1>(axes)};
    }
    return launch(context, 1, kernel);
}

} // namespace

const step_kernels gather_step = {run_gather};
const step_kernels scatter_step = {run_scatter, scatter_scratch_bytes};
const step_kernels nonzero_step = {run_list};

} // namespace foothill
