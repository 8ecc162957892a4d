/* Elementwise programs of floats, a pack at a time. Each thread starts asynchronous copies of all
 * its inputs, and interprets the program on them. Its registers are in shared memory too, which
 * unlike the GPU's own can be indexed. */
#include "cuda/elementwise/formulas.cuh"
#include "cuda/packs.cuh"

namespace foothill
{
namespace
{

struct library_f32;

#define IS_FLOAT
#define T float
#define TYPED(name) name##_f32
#include "cuda/elementwise/typed_formulas.cuh"

using arguments = float[FH_MAX_INPUTS][PACK];

template <class Function>
FH_DEVICE void map(const arguments &x, float (&y)[PACK], Function function)
{
#pragma unroll
    for (int i = 0; i < PACK; i++) {
        const float own[] = {x[0][i], x[1][i], x[2][i], x[3][i], x[4][i], x[5][i]};
        static_assert(FH_COUNT_OF(own) == FH_MAX_INPUTS, "each input is listed");
        y[i] = function(own);
    }
}

FH_DEVICE void apply_to_pack(fh_formula formula, const arguments &x, float (&y)[PACK])
{
    switch (formula) {
#define ROW(name, function, count, form)                                                           \
    case FH_##name:                                                                                \
        return map(x, y, [](const float *own) { return apply_##name##_f32(nullptr, own); });
#include "math/formulas/table.h"
    case FH_SELECT:
        return map(x, y, [](const float *own) { return own[0] != 0 ? own[1] : own[2]; });
    default:
        return map(x, y, [](const float *own) { return own[0]; });
    }
}
#undef IS_FLOAT

/* These also take BOOL, whose pack is the first two words. */
FH_DEVICE void widen_any(aclDataType dtype, const pack &value, float (&x)[PACK])
{
    if (dtype != ACL_BOOL)
        return widen(dtype, value, x);
#pragma unroll
    for (int i = 0; i < PACK; i++)
        x[i] = value.low.words[i / 4] >> i % 4 * 8 & 0xff ? 1 : 0;
}

FH_DEVICE pack narrowed_any(aclDataType dtype, const float (&x)[PACK])
{
    if (dtype != ACL_BOOL)
        return narrowed(dtype, x);
    pack value = {};
#pragma unroll
    for (int i = 0; i < PACK; i++)
        value.low.words[i / 4] |= uint32_t{x[i] != 0} << i % 4 * 8;
    return value;
}

FH_DEVICE void round_to(aclDataType dtype, float (&x)[PACK])
{
    widen_any(dtype, narrowed_any(dtype, x), x);
}

struct packed_kernel {
    static constexpr int BLOCK_THREADS = 128, MOST_DEPTH = 4;
    /* A slot holds a vector for each thread, and a pack of FLOAT takes two. */
    static constexpr int SLOT_BYTES = BLOCK_THREADS * VECTOR, SLOTS_IN_FLIGHT = 8;

    struct input {
        int slot;                     /* or -1 for the constant */
        int stride;                   /* to the slot for the thread's next pack; 0 for a register */
        aclDataType dtype, rounds_to; /* FLOAT for no rounding */
        float constant;
    };
    struct instruction {
        fh_formula formula;
        int input_count;
        input inputs[FH_MAX_INPUTS];
        aclDataType rounds_to, dtype;
        int operand, slot; /* where the result goes; the first is negative for a register */
    };
    struct operand {
        char *data;
        int width, slot; /* the slot is -1 unless it is read */
        bool repeats;
    };

    int count = 0, operand_count = 0, operand_slots = 0, depth = 0;
    instruction instructions[FH_MAX_INSTRUCTIONS] = {};
    operand operands[FH_MAX_PROGRAM_OPERANDS] = {};
    offset_calculator<FH_MAX_PROGRAM_OPERANDS> packs;

    static FH_DEVICE pack read_slot(aclDataType dtype, const char *slot)
    {
        pack value = {};
        value.low = dtype == ACL_BOOL ? bits_as<vec<VECTOR>>(load<PACK>(slot)) : load<VECTOR>(slot);
        if (dtype == ACL_FLOAT)
            value.high = load<VECTOR>(slot + SLOT_BYTES);
        return value;
    }

    static FH_DEVICE void write_slot(bool is_float, char *slot, const pack &value)
    {
        store(slot, value.low);
        if (is_float)
            store(slot + SLOT_BYTES, value.high);
    }

    FH_DEVICE void start_loading(int64_t number, char *slots) const
    {
#pragma unroll 1
        for (int i = 0; i < operand_count; i++) {
            const operand &own = operands[i];
            if (own.slot < 0)
                continue;
            const char *from = own.data + packs.offset_of(i, number);
            char *to = slots + own.slot * SLOT_BYTES;
            if (own.repeats) {
                write_slot(own.width == 4, to, repeated(own.width, from));
            } else if (own.width == 1) {
                copy_async<PACK>(to, from);
            } else {
                copy_async<VECTOR>(to, from);
                if (own.width == 4)
                    copy_async<VECTOR>(to + SLOT_BYTES, from + VECTOR);
            }
        }
    }

    static FH_DEVICE void read(const input &own, const char *slots, int turn, float (&x)[PACK])
    {
        if (own.slot < 0) {
#pragma unroll
            for (float &each : x)
                each = own.constant;
            return;
        }
        widen_any(own.dtype,
                  read_slot(own.dtype, slots + (own.slot + turn * own.stride) * SLOT_BYTES), x);
        if (own.rounds_to != ACL_FLOAT)
            round_to(own.rounds_to, x);
    }

    FH_DEVICE void write(const instruction &own, char *slots, int64_t number,
                         float (&y)[PACK]) const
    {
        if (own.rounds_to != ACL_FLOAT)
            round_to(own.rounds_to, y);
        pack result = narrowed_any(own.dtype, y);
        if (own.operand < 0)
            return write_slot(own.dtype == ACL_FLOAT, slots + own.slot * SLOT_BYTES, result);
        char *to = operands[own.operand].data + packs.offset_of(own.operand, number);
        if (own.dtype == ACL_BOOL)
            store(to, bits_as<vec<PACK>>(result.low));
        else
            store_pack(own.dtype, to, result);
    }

    FH_DEVICE void run(place here) const
    {
        char *slots = dynamic_shared_memory() + here.thread * VECTOR;
        int64_t first = here.block * depth * BLOCK_THREADS + here.thread;
        auto number = [&](int turn) { return first + int64_t{turn} * BLOCK_THREADS; };
#pragma unroll 1
        for (int turn = 0; turn < depth && number(turn) < packs.count; turn++)
            start_loading(number(turn), slots + turn * operand_slots * SLOT_BYTES);
        wait_for_copies();

        arguments x = {};
#pragma unroll 1
        for (int turn = 0; turn < depth && number(turn) < packs.count; turn++)
#pragma unroll 1
            for (int step = 0; step < count; step++) {
                const instruction &own = instructions[step];
#pragma unroll
                for (int i = 0; i < FH_MAX_INPUTS; i++)
                    if (i < own.input_count)
                        read(own.inputs[i], slots, turn, x[i]);
                float y[PACK];
                apply_to_pack(own.formula, x, y);
                write(own, slots, number(turn), y);
            }
    }
};

fh_layout in_packs(const fh_step &step)
{
    fh_layout layout = step.layouts[0];
    layout.dims[0] /= PACK;
    for (int i = 0; i < step.operand_count; i++)
        layout.stride_bytes[i][0] *= PACK;
    return layout;
}

void place_operands(packed_kernel &kernel, const fh_step &step)
{
    kernel.operand_count = step.operand_count;
    for (int i = 0; i < step.operand_count; i++) {
        const fh_view &view = step.operands[i].view;
        bool is_read = step.operands[i].access & FH_READ && i > 0;
        kernel.operands[i] = {fh_view_data(&view), view.width, is_read ? kernel.operand_slots : -1,
                              step.layouts[0].stride_bytes[i][0] == 0};
        kernel.operand_slots += !is_read ? 0 : view.dtype == ACL_FLOAT ? 2 : 1;
    }
    kernel.depth = std::clamp(packed_kernel::SLOTS_IN_FLIGHT / std::max(kernel.operand_slots, 1), 1,
                              packed_kernel::MOST_DEPTH);
}

/* Returns the number of slots. */
int translate(packed_kernel &kernel, const fh_program &program)
{
    int first_register = kernel.depth * kernel.operand_slots, slots = first_register;
    auto unless_same = [](aclDataType rounds_to, aclDataType own) {
        return rounds_to == own ? ACL_FLOAT : rounds_to;
    };
    for (kernel.count = 0; kernel.count < program.count; kernel.count++) {
        const fh_instruction &given = program.instructions[kernel.count];
        packed_kernel::instruction &own = kernel.instructions[kernel.count];
        own = {given.formula,
               given.input_count,
               {},
               unless_same(result_rounding(given), given.result_dtype),
               given.result_dtype,
               given.result,
               first_register + 2 * ~given.result};
        slots = given.result < 0 ? std::max(slots, own.slot + 2) : slots;
        for (int i = 0; i < given.input_count; i++) {
            const fh_formula_input &input = given.inputs[i];
            own.inputs[i] = {-1, 0, input.dtype, unless_same(input_rounding(given, i), input.dtype),
                             0};
            if (input.operand == 0)
                own.inputs[i].constant = fh_number_of(input.dtype, input.constant).single;
            else if (input.operand < 0)
                own.inputs[i].slot = first_register + 2 * ~input.operand;
            else
                own.inputs[i].slot = kernel.operands[input.operand].slot,
                own.inputs[i].stride = kernel.operand_slots;
        }
    }
    return slots;
}

} // namespace

bool takes_packs(const fh_step &step)
{
    /* Below this, a second launch for the last few elements would cost more than packs save. */
    constexpr int64_t LEAST_WITH_A_TAIL = 4096;
    const fh_layout &layout = step.layouts[0];
    bool takes = fh_dtype_in(step.program.dtype, FH_FLT) &&
                 (layout.dims[0] % PACK == 0 || layout.dims[0] >= LEAST_WITH_A_TAIL);
    for (int i = 0; i < step.operand_count; i++) {
        const fh_operand &operand = step.operands[i];
        takes = takes && operand.access &&
                (has_packs(operand.view, layout, i) ||
                 (!(operand.access & FH_WRITE) && has_repeats(operand.view, layout, i)));
    }
    for (int i = 0; i < step.program.count; i++) {
        const fh_instruction &own = step.program.instructions[i];
        takes = takes && fh_dtype_in(own.dtype, FH_FLT | FH_BOOL) &&
                fh_dtype_in(own.result_dtype, FH_FLT | FH_BOOL);
    }
    return takes;
}

int run_on_packs(const stream_context &context, const fh_step &step)
{
    packed_kernel kernel;
    kernel.packs = offset_calculator<FH_MAX_PROGRAM_OPERANDS>(in_packs(step), step.operand_count);
    place_operands(kernel, step);
    int slots = translate(kernel, step.program);
    return launch(
        context,
        fh_divide_up(kernel.packs.count, int64_t{kernel.depth} * packed_kernel::BLOCK_THREADS),
        kernel, slots * packed_kernel::SLOT_BYTES);
}

} // namespace foothill
