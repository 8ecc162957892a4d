/* The formulas on integers, and the selection between any elements. */
#include ISA_HEADER

#include "cpu/kernels/formulas.h"

/* One formula serves signed and unsigned types. */
#pragma GCC diagnostic ignored "-Wtype-limits"

#define IS_INTEGER

#define T int8_t
#define TYPED(name) name##_i8
#include "cpu/kernels/typed_formulas.h"

#define T uint8_t
#define TYPED(name) name##_u8
#include "cpu/kernels/typed_formulas.h"

#define T int16_t
#define TYPED(name) name##_i16
#include "cpu/kernels/typed_formulas.h"

#define T int32_t
#define TYPED(name) name##_i32
#include "cpu/kernels/typed_formulas.h"

#define T int64_t
#define TYPED(name) name##_i64
#include "cpu/kernels/typed_formulas.h"

#define T uint64_t
#define TYPED(name) name##_u64
#include "cpu/kernels/typed_formulas.h"

/* Through integers of the same width, which compilers blend. */
#define DEFINE_SELECT(name, type, parts)                                                           \
    static void name(char *to, const struct fh_group_inputs *given, int64_t groups)                \
    {                                                                                              \
        alignas(FH_CACHE_LINE) char aside[FH_GROUP * sizeof(loose_##type) * (parts)];              \
        for (struct fh_group_inputs inputs = *given; groups > 0; groups--) {                       \
            char *made = inputs.streams ? aside : to;                                              \
            const char *a = inputs.data[0];                                                        \
            const loose_##type *b = (const void *)inputs.data[1],                                  \
                               *c = (const void *)inputs.data[2];                                  \
            INDEPENDENT for (int i = 0; i < FH_GROUP * (parts); i++)                               \
            {                                                                                      \
                loose_##type chosen = b[i], other = c[i];                                          \
                ((loose_##type *)made)[i] = a[i / (parts)] ? chosen : other;                       \
            }                                                                                      \
            to = end_group(to, made, sizeof *b * (parts), inputs.streams);                         \
            next_group(&inputs, 3, sizeof *b *(parts));                                            \
            inputs.data[0] = a + (inputs.is_uniform[0] ? 0 : FH_GROUP);                            \
        }                                                                                          \
    }
DEFINE_SELECT(select_x8, u8, 1)
DEFINE_SELECT(select_x16, i16, 1)
DEFINE_SELECT(select_x32, i32, 1)
DEFINE_SELECT(select_x64, i64, 1)
DEFINE_SELECT(select_x128, i64, 2)

static void count_from(int64_t *to, int64_t first, int64_t step, int64_t count)
{
    for (int64_t i = 0; i < count; i++, first += step)
        to[i] = first;
}

const struct fh_integer_kernels OF_ISA(integers) = {
    .i8 = kernels_i8,
    .u8 = kernels_u8,
    .i16 = kernels_i16,
    .i32 = kernels_i32,
    .i64 = kernels_i64,
    .u64 = kernels_u64,
    .select = {select_x8, select_x16, select_x32, select_x64, select_x128},
    .count = count_from,
};
