/* The kernels of the EXACT formulas, such as frac, from one dtype to the same. */
#include ISA_HEADER

#include <tgmath.h>

#include "cpu/kernels/map.h"

#define IS_FLOAT
#define T float
#define TYPED(name) name##_f32

/* No EXACT formula calls the library. */
struct library_f32;
float call_f32(struct library_f32 *library, enum fh_math function, float x, float z);
#include "math/formulas/functions.h"

#define DEFINE_KERNEL(name, function, dtype, width)                                                \
    static void name##_##dtype(char *to, const char *from, const struct fh_rows *rows)             \
    {                                                                                              \
        map_each_row((struct mapping){function##_f32, ACL_##dtype, width}, to, from, *rows);       \
    }
#define EXACT_ROW(name, function)                                                                  \
    DEFINE_KERNEL(name, function, FLOAT, 4)                                                        \
    DEFINE_KERNEL(name, function, FLOAT16, 2) DEFINE_KERNEL(name, function, BF16, 2)
#include "math/formulas/table.h"

const struct fh_exact_kernels OF_ISA(exact)[FH_FORMULA_COUNT] = {
#define EXACT_ROW(name, function) [FH_##name] = {name##_FLOAT, name##_FLOAT16, name##_BF16},
#include "math/formulas/table.h"
};
