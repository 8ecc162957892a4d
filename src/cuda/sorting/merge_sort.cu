/* Sorts of many lines at once. Each pass merges pairs of runs: a thread finds its item's place by
 * searching the other run. */
#include "cuda/numbers.cuh"

extern "C" {
#include "backend/sort_keys.h"
}

namespace foothill
{
namespace
{

/* A thread for each of the first `width` items of every line. */
struct item_finder {
    int64_t width, count;
    fh_divisor divisor;

    item_finder(int64_t lines, int64_t items)
        : width(items), count(lines * items), divisor(fh_make_divisor(items))
    {
    }

    FH_DEVICE bool find(place here, int64_t &line, int64_t &position) const
    {
        line = static_cast<int64_t>(fh_divide_wide(here.item(), divisor));
        position = here.item() - line * width;
        return here.item() < count;
    }
};

struct keys_kernel {
    item_finder finder;
    offset_calculator<3> outer;
    typed_memory input;
    int64_t stride_bytes;
    fh_key_rule rule;
    fh_sort_item *to;

    FH_DEVICE void run(place here) const
    {
        int64_t line, position;
        if (!finder.find(here, line, position))
            return;
        fh_element value =
            input.read_value(outer.offset_of(FH_SORTED_INPUT, line) + position * stride_bytes);
        to[here.item()] = {fh_sort_key(rule, bits_as<uint64_t>(value)), position};
    }
};

struct merge_kernel {
    item_finder finder;
    int64_t run_length;
    const fh_sort_item *from;
    fh_sort_item *to;

    FH_DEVICE void run(place here) const
    {
        int64_t line, position;
        if (!finder.find(here, line, position))
            return;
        const fh_sort_item *items = from + line * finder.width;
        fh_sort_item own = items[position];
        bool is_second = position & run_length;
        int64_t other = (position & -run_length) ^ run_length;
        int64_t low = other, high = fh_min(other + run_length, finder.width);
        while (low < high) {
            int64_t middle = low + (high - low) / 2;
            if (items[middle].key < own.key || (is_second && items[middle].key == own.key))
                low = middle + 1;
            else
                high = middle;
        }
        to[line * finder.width + (position & ~run_length) + low - other] = own;
    }
};

struct results_kernel {
    item_finder finder;
    offset_calculator<3> outer;
    fh_sorted_lines lines;
    typed_memory positions, input, values;
    const fh_sort_item *from;

    FH_DEVICE void run(place here) const
    {
        int64_t line, rank, starts[3];
        if (!finder.find(here, line, rank))
            return;
        outer.locate(line, starts);
        int64_t position = from[line * lines.length + rank].position;
        auto at = [&](int operand, int64_t i) {
            return starts[operand] + i * lines.stride_bytes[operand];
        };
        positions.write_value(at(FH_SORTED_POSITIONS, rank), bits_as<fh_element>(position));
        if (values.data)
            values.write_value(at(FH_SORTED_VALUES, rank),
                               input.read_value(at(FH_SORTED_INPUT, position)));
    }
};

int items_bytes(const fh_step &step, int64_t *bytes)
{
    constexpr int64_t EACH = 2 * sizeof(fh_sort_item);
    int64_t count = step.operands[FH_SORTED_INPUT].view.count;
    *bytes = FH_WORKSPACE_ALIGNMENT + fh_min(count, INT64_MAX / 16 / EACH) * EACH;
    return 0;
}

int run_sort(const stream_context &context, const fh_step &step)
{
    fh_sorted_lines lines = fh_sorted_lines_of(&step);
    offset_calculator<3> outer(step.layouts[FH_OUTER], step.operand_count);
    item_finder all(outer.count, lines.length), kept(outer.count, lines.kept);
    typed_memory input(step.operands[FH_SORTED_INPUT].view), values;
    if (step.operand_count > FH_SORTED_VALUES)
        values = typed_memory(step.operands[FH_SORTED_VALUES].view);
    auto *items = reinterpret_cast<fh_sort_item *>(aligned_scratch(step.scratch));
    fh_sort_item *spare = items + all.count;

    FH_TRY(launch(context, blocks_for(all.count),
                  keys_kernel{all, outer, input, lines.stride_bytes[FH_SORTED_INPUT],
                              fh_key_rule_of(&step), items}));
    for (int64_t run_length = 1; run_length < lines.length; run_length *= 2) {
        FH_TRY(launch(context, blocks_for(all.count), merge_kernel{all, run_length, items, spare}));
        std::swap(items, spare);
    }
    return launch(context, blocks_for(kept.count),
                  results_kernel{kept, outer, lines, typed_memory(*fh_step_output(&step)), input,
                                 values, items});
}

} // namespace

const step_kernels sort_step = {run_sort, items_bytes};

} // namespace foothill
