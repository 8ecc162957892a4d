/* An elementwise step is a short program, run once for each element of its output. An instruction
 * applies a formula to operands, constants and registers, and writes a register or an output.
 *
 * Every output has the step's shape, and may be the very same view as an input. So all the reads
 * of operands come before the first write, which is to operand 0. */
#pragma once

#include "math/formula.h"

enum { FH_MAX_INSTRUCTIONS = 12, FH_REGISTERS = 8, FH_MAX_PROGRAM_OPERANDS = 8 };
/* The most inputs, in all its instructions, that are not registers. */
enum { FH_MAX_PROGRAM_INPUTS = 32 };

/* An operand that is not in memory is an iota. Each element of it is its own offset if its dtype is
 * INT64 or DOUBLE, and whether that is not negative if it is BOOL. */
struct fh_formula_input {
    int operand; /* 0 for a constant, and ~N for register N */
    aclDataType dtype;
    union fh_element constant;
    /* An iota whose elements are uniform in [0, 1), as FLOAT or DOUBLE. Each depends on its own
     * offset and on the seed and the sequence in constant.x64, and on nothing else. */
    bool is_random;
};

/* Operands and registers are converted to `dtype`, and a result that is no bool is rounded to it
 * and then to `result_dtype`. Constants and random numbers go straight to the type that the formula
 * computes in. So a program gives the bits that a step for each instruction would. */
struct fh_instruction {
    enum fh_formula formula;
    aclDataType dtype, result_dtype;
    int result; /* an operand, or ~N for register N */
    int input_count;
    struct fh_formula_input inputs[FH_MAX_INPUTS];
};

/* Its instructions and registers all compute in the type that `dtype` does, or are bools. */
struct fh_program {
    aclDataType dtype;
    int count;
    struct fh_instruction *instructions;
};

/* Whether a program is one EXACT formula of an operand in memory, with no conversion. Back ends run
 * that as they run a copy. */
static inline bool fh_is_exact_unary(const struct fh_program *program)
{
    const struct fh_instruction *only = program->instructions;
    return program->count == 1 && fh_formula_info_of(only->formula).form == FH_FORM_EXACT &&
           fh_dtype_in(only->dtype, FH_FLT) && only->inputs->operand > 0 &&
           !only->inputs->is_random && only->inputs->dtype == only->dtype &&
           only->result_dtype == only->dtype;
}
