/* What the CPU back end knows of a kind of step. Each stands beside the code that runs it. */
#pragma once

#include "plan/step.h"

struct fh_cpu_step {
    /* Runs a step on the calling thread and, if it is large, on the thread pool. A kind that can
     * fault has the second instead, which is false after a fault and leaves the fault's `call`
     * and `launch` to the caller. */
    void (*run)(const struct fh_step *step);
    bool (*run_or_fault)(const struct fh_step *step, struct fh_fault *fault);
    /* In the units of fh_threads_for. */
    int64_t (*cost)(const struct fh_step *step);
    /* Optional. The first fails if the kind's library is missing. Without the second, every step
     * needs that library. */
    int (*open_library)(void);
    bool (*needs_library)(const struct fh_step *step);
    /* Optional: how much of the workspace it needs. */
    int64_t (*scratch_bytes)(const struct fh_step *step);
    /* Optional, for a coarse kind: false for a step that needs its decomposition. */
    bool (*takes)(const struct fh_step *step);
    /* Such a kind does not need the default floating-point state, which takes some cycles to
     * set. */
    bool only_moves_bytes;
};

#define KIND(constant, name, ...) extern const struct fh_cpu_step fh_cpu_##name##_step;
/* A weak symbol that nothing defines has the address NULL. */
#define COARSE(constant, name, ...)                                                                \
    extern const struct fh_cpu_step fh_cpu_##name##_step                                           \
        __attribute__((weak, visibility("hidden")));
#include "plan/kinds.def"

/* An element that is handled alone takes about as long as this many bytes of a vector loop. */
enum { FH_INLINE_MATH_COST = 12, FH_STRIDED_COST = 16, FH_LIBRARY_COST = 32, FH_UPDATE_COST = 64 };

/* count * each, saturating low enough that a few costs can still be added. */
static inline int64_t fh_cost_of(int64_t count, int64_t each)
{
    const int64_t most = INT64_MAX / 16;
    int64_t cost;
    return __builtin_mul_overflow(count, each, &cost) || cost > most ? most : cost;
}

/* Of a formula's arithmetic on one element. */
static inline int64_t fh_cost_of_computing(const struct fh_instruction *instruction)
{
    if (!fh_is_transcendental(instruction->formula) && !fh_dtype_in(instruction->dtype, FH_CPLX))
        return 0;
    return fh_dtype_in(instruction->dtype, FH_FLT) &&
                   !fh_needs_library(instruction->formula, instruction->dtype)
               ? FH_INLINE_MATH_COST
               : FH_LIBRARY_COST;
}

/* Of a step that moves each element of the first `operands` of its layout once. */
static inline int64_t fh_cost_of_moving(const struct fh_step *step, int operands)
{
    const struct fh_layout *layout = step->layouts;
    int width = fh_step_output(step)->width;
    bool has_long_rows = layout->rank == 1 || layout->dims[0] * width >= 64;
    int64_t each = 0;
    for (int i = 0; i < operands; i++)
        each += has_long_rows && layout->stride_bytes[i][0] == width ? width : FH_STRIDED_COST;
    return fh_cost_of(fh_layout_count(layout), each);
}

/* Of a step that makes a few passes over its first input. */
static inline int64_t fh_cost_of_passes(const struct fh_step *step)
{
    return fh_cost_of(step->operands[1].view.count, FH_LIBRARY_COST);
}
