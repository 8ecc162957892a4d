/* The kernels of formulas and conversions. They work on whole groups of contiguous elements, so
 * they have no tails, and are small enough to have for every dtype. */
#pragma once

#include "plan/program.h"

enum { FH_GROUP = 64, FH_DTYPE_LIMIT = ACL_BF16 + 1 };

/* A uniform input is one group of equal elements, which serves for all. */
struct fh_group_inputs {
    const char *data[FH_MAX_INPUTS];
    bool is_uniform[FH_MAX_INPUTS];
    bool prefetches; /* the inputs, which are then beyond the core's cache */
    bool streams;    /* the output, which then starts at a cache line */
};

/* The output is either an input or apart from them all. */
typedef void (*fh_formula_kernel)(char *to, const struct fh_group_inputs *inputs, int64_t groups);
typedef void (*fh_conversion_kernel)(char *to, const char *from, int64_t groups);

/* NULL where there is none. A formula with no 16-bit kernel goes through the one for float. A
 * 16-bit kernel takes its uniform inputs as floats. */
struct fh_float_kernels {
    const fh_formula_kernel *f32, *f64;
    fh_formula_kernel f16[FH_FORMULA_COUNT], bf16[FH_FORMULA_COUNT];
    void (*draw)(char *to, int64_t first, int64_t step, int count,
                 const struct fh_formula_input *random);
    void (*count)(double *to, int64_t first, int64_t step, int count);
    /* The name that SLEEF gives this instruction set, and the bytes in its vectors; 0 for scalars.
     */
    const char *sleef_suffix;
    int sleef_bytes;
};

struct fh_integer_kernels {
    const fh_formula_kernel *i8, *u8, *i16, *i32, *i64, *u64;
    fh_formula_kernel select[5]; /* by fh_width_rank */
    void (*count)(int64_t *to, int64_t first, int64_t step, int64_t count);
};

/* By source, then target. The 16-bit floats and the complex dtypes have only a few. */
struct fh_conversion_kernels {
    fh_conversion_kernel between[FH_DTYPE_LIMIT][FH_DTYPE_LIMIT];
};

/* A function of SLEEF's, for the instruction set in use. One with a limit is right while |x| is
 * within it (for fmod, |x / z|) and the result is finite, and the C library does the rest. */
struct fh_math_function {
    void (*address_f32)(void), (*address_f64)(void);
    float limit_f32;
    double limit_f64;
};

extern struct fh_math_function fh_math_functions[FH_MATH_COUNT];

double fh_plain_math(enum fh_math function, double x, double z);
