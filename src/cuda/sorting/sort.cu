/* Sorts of many lines at once, as one radix sort by CUB. An element's key has its line's number
 * above its own bits, and each stable pass sorts the elements' numbers by 32 bits of that. */
#include "cuda/numbers.cuh"
#include "cuda/sorting/radix_sort.h"

extern "C" {
#include "backend/sort_keys.h"
}

namespace foothill
{
namespace
{

constexpr int PASS_BITS = 32;

struct keys_kernel {
    offset_calculator<3> outer;
    typed_memory input;
    int64_t length, stride_bytes;
    fh_divisor by_length;
    fh_key_rule rule;
    int shift;
    uint32_t *keys, *numbers;

    FH_DEVICE void run(place here) const
    {
        if (here.item() >= outer.count * length)
            return;
        uint32_t number = shift == 0 ? static_cast<uint32_t>(here.item()) : numbers[here.item()];
        uint32_t line = fh_divide_narrow(number, by_length);
        fh_element value = input.read_value(outer.offset_of(FH_SORTED_INPUT, line) +
                                            (number - line * length) * stride_bytes);
        fh_uint128 key =
            fh_uint128{line} << 8 * input.width | fh_sort_key(rule, bits_as<uint64_t>(value));
        keys[here.item()] = static_cast<uint32_t>(key >> shift);
        numbers[here.item()] = number;
    }
};

struct results_kernel {
    offset_calculator<3> outer;
    fh_sorted_lines lines;
    fh_divisor by_kept;
    typed_memory positions, input, values;
    const uint32_t *numbers;

    FH_DEVICE void run(place here) const
    {
        if (here.item() >= outer.count * lines.kept)
            return;
        int64_t line = fh_divide_narrow(static_cast<uint32_t>(here.item()), by_kept),
                rank = here.item() - line * lines.kept, starts[3];
        outer.locate(line, starts);
        int64_t position = numbers[line * lines.length + rank] - line * lines.length;
        auto at = [&](int operand, int64_t i) {
            return starts[operand] + i * lines.stride_bytes[operand];
        };
        positions.write_value(at(FH_SORTED_POSITIONS, rank), bits_as<fh_element>(position));
        if (values.data)
            values.write_value(at(FH_SORTED_VALUES, rank),
                               input.read_value(at(FH_SORTED_INPUT, position)));
    }
};

sorter sorter_of(const fh_step &step)
{
    return {step.operands[FH_SORTED_INPUT].view.count, UINT32_MAX, sizeof(uint32_t)};
}

int sort_bytes(const fh_step &step, int64_t *bytes)
{
    int64_t count = step.operands[FH_SORTED_INPUT].view.count;
    if (count > INT32_MAX)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                       "it sorts %" PRId64 " elements, and on a GPU it can sort %d" FH_OUR_GAP,
                       count, INT32_MAX);
    return sorter_of(step).measure(bytes);
}

int run_sort(const stream_context &context, const fh_step &step)
{
    fh_sorted_lines lines = fh_sorted_lines_of(&step);
    offset_calculator<3> outer(step.layouts[FH_OUTER], step.operand_count);
    typed_memory input(step.operands[FH_SORTED_INPUT].view), values;
    if (step.operand_count > FH_SORTED_VALUES)
        values = typed_memory(step.operands[FH_SORTED_VALUES].view);
    sorter job = sorter_of(step);
    FH_TRY(job.place(step.scratch, step.scratch_bytes));
    auto words = [](char *memory) { return reinterpret_cast<uint32_t *>(memory); };

    int bits = 8 * input.width + static_cast<int>(fh_make_divisor(outer.count).shift);
    for (int shift = 0; shift < bits; shift += PASS_BITS) {
        FH_TRY(launch(context, blocks_for(job.capacity),
                      keys_kernel{outer, input, lines.length, lines.stride_bytes[FH_SORTED_INPUT],
                                  fh_make_divisor(lines.length), fh_key_rule_of(&step), shift,
                                  words(job.keys[0]), words(job.values[0])}));
        job.key_bits = std::min(PASS_BITS, bits - shift);
        FH_TRY(job.sort(job.capacity, context.stream));
    }
    return launch(context, blocks_for(outer.count * lines.kept),
                  results_kernel{outer, lines, fh_make_divisor(lines.kept),
                                 typed_memory(*fh_step_output(&step)), input, values,
                                 words(job.values[0])});
}

} // namespace

const step_kernels sort_step = {run_sort, sort_bytes};

} // namespace foothill
