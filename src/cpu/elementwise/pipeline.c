#include "cpu/elementwise/pipeline.h"

#include "base/invariant.h"
#include "cpu/elementwise/complex.h"
#include "cpu/machine/machine.h"

/* Short blocks keep the loads of one and the stores of the last in flight together. */
enum { BLOCK_BYTES = FH_BLOCK_BYTES / 2 };

static bool has_random_input(const struct fh_instruction *instruction)
{
    for (int i = 0; i < instruction->input_count; i++)
        if (instruction->inputs[i].is_random)
            return true;
    return false;
}

/* Sets *dtype to the one that the kernel works on. */
static fh_formula_kernel choose_kernel(const struct fh_instruction *instruction, aclDataType *dtype)
{
    enum fh_formula formula = instruction->formula;
    const struct fh_float_kernels *floats = fh_machine.kernels->floats;
    const struct fh_integer_kernels *integers = fh_machine.kernels->integers;
    if (formula == FH_IDENTITY || formula == FH_SELECT)
        return formula == FH_SELECT ? integers->select[fh_width_rank(fh_dtype_width(*dtype))]
                                    : NULL;
    const fh_formula_kernel *halves = *dtype == ACL_FLOAT16 ? floats->f16 : floats->bf16;
    switch (*dtype) {
    case ACL_FLOAT16:
    case ACL_BF16:
        if (halves[formula] && !has_random_input(instruction))
            return halves[formula];
        *dtype = ACL_FLOAT;
        return floats->f32[formula];
    case ACL_FLOAT:
        return floats->f32[formula];
    case ACL_DOUBLE:
        return floats->f64[formula];
    case ACL_BOOL:
    case ACL_UINT8:
        *dtype = ACL_UINT8;
        return integers->u8[formula];
    case ACL_INT8:
        return integers->i8[formula];
    case ACL_INT16:
        return integers->i16[formula];
    case ACL_INT32:
        return integers->i32[formula];
    case ACL_UINT64:
        return integers->u64[formula];
    case ACL_COMPLEX64:
    case ACL_COMPLEX128:
        *dtype = ACL_COMPLEX128;
        return fh_complex_kernels[formula];
    default:
        *dtype = ACL_INT64;
        return integers->i64[formula];
    }
}

static void prepare_input(struct fh_pipeline *pipeline, const struct fh_instruction *instruction,
                          int i, aclDataType computed)
{
    struct fh_conversion *conversion = &pipeline->inputs[i];
    fh_begin_conversion(conversion, instruction->inputs[i].dtype);
    if (instruction->formula == FH_SELECT && i == 0)
        return;
    if (instruction->inputs[i].operand != 0 && !instruction->inputs[i].is_random)
        fh_extend_conversion(conversion, instruction->dtype);
    if (pipeline->is_uniform[i] && instruction->formula > FH_SELECT &&
        fh_dtype_in(computed, FH_FLT))
        computed = ACL_FLOAT;
    /* A bool is 0 or 1 already. */
    if (conversion->dtype != ACL_BOOL)
        fh_extend_conversion(conversion, computed);
}

static void prepare_output(struct fh_conversion *conversion,
                           const struct fh_instruction *instruction, aclDataType computed)
{
    bool gives_bool = fh_gives_bool(instruction->formula);
    fh_begin_conversion(conversion, gives_bool ? ACL_BOOL : computed);
    if (!gives_bool)
        fh_extend_conversion(conversion, instruction->dtype);
    fh_extend_conversion(conversion, instruction->result_dtype);
}

void fh_prepare_pipeline(struct fh_pipeline *pipeline, const struct fh_instruction *instruction)
{
    FH_ASSERT(fh_formula_takes(instruction->formula, instruction->dtype) &&
              instruction->input_count == fh_input_count(instruction->formula));
    aclDataType computed = instruction->dtype;
    pipeline->formula = instruction->formula;
    pipeline->kernel = choose_kernel(instruction, &computed);
    pipeline->input_count = instruction->input_count;
    prepare_output(&pipeline->output, instruction, computed);

    int widest = pipeline->output.widest;
    pipeline->converts = pipeline->output.hops > 0;
    for (int i = 0; i < instruction->input_count; i++) {
        prepare_input(pipeline, instruction, i, computed);
        widest = (int)fh_max(widest, pipeline->inputs[i].widest);
        pipeline->converts =
            pipeline->converts || (pipeline->inputs[i].hops > 0 && !pipeline->is_uniform[i]);
    }
    pipeline->block = BLOCK_BYTES / widest;
}

void fh_broadcast_uniform(const struct fh_pipeline *pipeline, int input, const void *element,
                          struct fh_uniform *uniform)
{
    const struct fh_conversion *conversion = &pipeline->inputs[input];
    struct fh_uniform given;
    struct fh_spacing repetition;
    repetition.piece_bytes = conversion->from_width;
    repetition.pitch = 0;
    fh_machine.kernels->gather(conversion->hops > 0 ? given.group : uniform->group, element,
                               FH_GROUP, &repetition);
    if (conversion->hops > 0)
        fh_convert_groups(conversion, uniform->group, given.group, 1);
}

static void compute(const struct fh_pipeline *pipeline, char *to,
                    const struct fh_group_inputs *inputs, int64_t groups)
{
    int64_t group_bytes = FH_GROUP * pipeline->output.from_width;
    if (pipeline->kernel)
        pipeline->kernel(to, inputs, groups);
    else
        fh_machine.kernels->copy(to, inputs->data[0],
                                 &(struct fh_rows){group_bytes, groups, group_bytes,
                                                   inputs->is_uniform[0] ? 0 : group_bytes, false});
}

/* Up to a block. */
static void run_groups(const struct fh_pipeline *pipeline, char *to, const char *const *from,
                       int64_t first, int64_t groups, bool streams)
{
    alignas(FH_CACHE_LINE) char converted[FH_MAX_INPUTS][BLOCK_BYTES], results[BLOCK_BYTES];
    const struct fh_conversion *output = &pipeline->output;
    char *computed = output->hops > 0 ? results : to;
    struct fh_group_inputs inputs;
    inputs.streams = streams;
    inputs.prefetches = false;
    int i = 0;
    do {
        const struct fh_conversion *conversion = &pipeline->inputs[i];
        inputs.is_uniform[i] = pipeline->is_uniform[i];
        inputs.data[i] = from[i] + (inputs.is_uniform[i] ? 0 : first * conversion->from_width);
        if (inputs.is_uniform[i] || conversion->hops == 0)
            continue;
        char *buffer = pipeline->formula == FH_IDENTITY ? computed : converted[i];
        fh_convert_groups(conversion, buffer, inputs.data[i], groups);
        inputs.data[i] = buffer;
    } while (++i < pipeline->input_count);
    if (pipeline->formula != FH_IDENTITY || inputs.data[0] != computed)
        compute(pipeline, computed, &inputs, groups);
    if (output->hops > 0)
        fh_convert_groups(output, to, results, groups);
}

static void run_short_row(const struct fh_pipeline *pipeline, char *to, const char *const *from,
                          int64_t first, int64_t count)
{
    struct fh_uniform padded[FH_MAX_INPUTS], results;
    const char *inputs[FH_MAX_INPUTS] = {NULL};
    for (int i = 0; i < pipeline->input_count; i++) {
        size_t width = (size_t)pipeline->inputs[i].from_width;
        inputs[i] = pipeline->is_uniform[i] ? from[i] : padded[i].group;
        if (!pipeline->is_uniform[i]) {
            memset(padded[i].group, 0, FH_GROUP * width);
            memcpy(padded[i].group, from[i] + first * width, (size_t)count * width);
        }
    }
    run_groups(pipeline, results.group, inputs, 0, 1, false);
    memcpy(to, results.group, (size_t)(count * pipeline->output.to_width));
}

/* Short rows need the commonest case to be quick. */
static void run_directly(const struct fh_pipeline *pipeline, char *to, const char *const *from,
                         int64_t first, int64_t groups, bool streams)
{
    struct fh_group_inputs inputs;
    inputs.streams = streams;
    inputs.prefetches = pipeline->prefetches;
    for (int i = 0; i < pipeline->input_count; i++) {
        inputs.is_uniform[i] = pipeline->is_uniform[i];
        inputs.data[i] =
            from[i] + (inputs.is_uniform[i] ? 0 : first * pipeline->inputs[i].from_width);
    }
    pipeline->kernel(to, &inputs, groups);
}

/*
 * Software prefetch: while a block is converted or streamed out, nothing else fetches the inputs.
 */
static void read_ahead(const struct fh_pipeline *pipeline, const char *const *from, int64_t first,
                       int64_t count)
{
    for (int i = 0; i < pipeline->input_count; i++) {
        int64_t width = pipeline->is_uniform[i] ? 0 : pipeline->inputs[i].from_width;
        for (int64_t byte = first * width; byte < (first + count) * width; byte += FH_CACHE_LINE)
            __builtin_prefetch((void *)((uintptr_t)from[i] + byte), 0, 3);
    }
}

static void run_blocks(const struct fh_pipeline *pipeline, char *to, const char *const *from,
                       int64_t first, int64_t groups, bool streams)
{
    alignas(FH_CACHE_LINE) char aside[BLOCK_BYTES];
    const struct fh_conversion *input = &pipeline->inputs[0];
    if (pipeline->formula == FH_IDENTITY && input->hops == 1 && pipeline->output.hops == 0 &&
        !pipeline->is_uniform[0] && !streams) {
        input->kernels[0](to, from[0] + first * input->from_width, groups);
        return;
    }
    bool goes_aside = streams && (!pipeline->kernel || pipeline->output.hops > 0);
    for (int64_t done = 0, count = groups * FH_GROUP; done < count; done += pipeline->block) {
        int64_t size = fh_min(pipeline->block, count - done), width = pipeline->output.to_width;
        if (streams)
            read_ahead(pipeline, from, first + done + 2 * pipeline->block, size);
        run_groups(pipeline, goes_aside ? aside : to + done * width, from, first + done,
                   size / FH_GROUP, streams && !goes_aside);
        if (goes_aside)
            fh_machine.kernels->copy(
                to + done * width, aside,
                &(struct fh_rows){.bytes = size * width, .count = 1, .streaming = true});
    }
}

static inline void run(const struct fh_pipeline *pipeline, char *to, const char *const *from,
                       int64_t first, int64_t groups, bool streams)
{
    (pipeline->kernel && !pipeline->converts ? run_directly : run_blocks)(pipeline, to, from, first,
                                                                          groups, streams);
}

void fh_run_pipeline(const struct fh_pipeline *pipeline, char *to, const char *const *from,
                     int64_t count)
{
    if (count < FH_GROUP) {
        run_short_row(pipeline, to, from, 0, count);
        return;
    }
    /* The head and the tail are full groups that overlap the body. They go through a buffer
     * where a plain store would change an input, or share a cache line with a streaming store. */
    struct fh_uniform aside;
    int64_t width = pipeline->output.to_width, first = 0;
    bool streams = pipeline->streams && count >= 2 * FH_GROUP && (uintptr_t)to % width == 0;
    bool aligns =
        streams || (count >= 8 * FH_GROUP && !pipeline->is_in_place && (uintptr_t)to % width == 0);
    if (aligns && (first = (int64_t)(-(uintptr_t)to % FH_CACHE_LINE) / width) > 0) {
        run(pipeline, streams ? aside.group : to, from, 0, 1, false);
        if (streams)
            memcpy(to, aside.group, (size_t)(first * width));
    }
    int64_t rest = (count - first) % FH_GROUP;
    bool ends_aside = streams || pipeline->is_in_place;
    if (rest > 0 && ends_aside)
        run(pipeline, aside.group, from, count - FH_GROUP, 1, false);
    run(pipeline, to + first * width, from, first, (count - first) / FH_GROUP, streams);
    if (rest > 0 && ends_aside)
        memcpy(to + (count - rest) * width, aside.group + (FH_GROUP - rest) * width,
               (size_t)(rest * width));
    else if (rest > 0)
        run(pipeline, to + (count - FH_GROUP) * width, from, count - FH_GROUP, 1, false);
}
