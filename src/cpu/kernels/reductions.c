/* The kernels of reductions and scans. */
#include ISA_HEADER

#include <stdalign.h>

#include "cpu/kernels/halves.h"

/* Copies less than a group of elements over whole vectors, which later loads then need not wait
 * for. */
FH_TEMPLATE void load_over(char *to, const char *from, int64_t bytes)
{
#if HAS_MASKS
    for (int64_t done = 0; done < bytes; done += VECTOR_BYTES)
        store(to + done,
              load_masked(load(to + done), from + done, fh_min(bytes - done, VECTOR_BYTES)));
#else
    memcpy(to, from, (size_t)bytes);
#endif
}

#define HAS_SUMS
#define T double _Complex
#define TYPED(name) name##_c128
#include "cpu/kernels/typed_reductions.h"

#define HAS_ORDER
#define T int64_t
#define TYPED(name) name##_i64
#include "cpu/kernels/typed_reductions.h"

#define HAS_TERMS
#define T float
#define TYPED(name) name##_f32
#include "cpu/kernels/typed_reductions.h"

#define T double
#define TYPED(name) name##_f64
#include "cpu/kernels/typed_reductions.h"

#undef HAS_TERMS
#undef HAS_SUMS
#define T int32_t
#define TYPED(name) name##_i32
#include "cpu/kernels/typed_reductions.h"

#define T int16_t
#define TYPED(name) name##_i16
#include "cpu/kernels/typed_reductions.h"

#define T int8_t
#define TYPED(name) name##_i8
#include "cpu/kernels/typed_reductions.h"

#define T uint8_t
#define TYPED(name) name##_u8
#include "cpu/kernels/typed_reductions.h"

FH_TEMPLATE void add_halves(bool is_bf16, float_vector *lanes, const char *from)
{
#pragma GCC unroll 8
    for (int i = 0; i < FH_LANES / FLOAT_LANES; i++)
        lanes[i] += load_half(from + i / 2 * VECTOR_BYTES, is_bf16, i % 2);
}

/* Widens in registers, since a pass over a buffer would take longer than the sum. */
FH_TEMPLATE float sum_halves(bool is_bf16, const char *from, int64_t length)
{
    alignas(FH_CACHE_LINE) uint16_t rest[FH_LANES];
    alignas(FH_CACHE_LINE) float ordered[FH_LANES];
    float_vector lanes[FH_LANES / FLOAT_LANES];
    for (int i = 0; i < FH_LANES / FLOAT_LANES; i++)
        lanes[i] = -(float_vector){0};
    for (int64_t done = 0; done + FH_LANES <= length; done += FH_LANES)
        add_halves(is_bf16, lanes, from + 2 * done);
    if (length % FH_LANES) {
        for (int i = 0; i < FH_LANES; i++)
            rest[i] = 0x8000;
        load_over((char *)rest, from + 2 * (length - length % FH_LANES), 2 * (length % FH_LANES));
        add_halves(is_bf16, lanes, (const char *)rest);
    }
    for (int pair = 0; pair < FH_LANES / FLOAT_LANES; pair += 2)
        for (int i = 0; i < FLOAT_LANES; i++) {
            float *to = ordered + pair * FLOAT_LANES;
            to[is_bf16 ? 2 * i : i] = lanes[pair][i];
            to[is_bf16 ? 2 * i + 1 : FLOAT_LANES + i] = lanes[pair + 1][i];
        }
    return length > FH_FEW ? join_lanes_f32(FH_SUM, ordered)
                           : reduce_values_f32(FH_SUM, ordered, length);
}

static void sum_along_f16(char *results, const char *from, int64_t length, int64_t rows,
                          int64_t pitch)
{
    for (int64_t row = 0; row < rows; row++)
        ((loose_f32 *)results)[row] = sum_halves(false, from + row * pitch, length);
}

static void sum_along_bf16(char *results, const char *from, int64_t length, int64_t rows,
                           int64_t pitch)
{
    for (int64_t row = 0; row < rows; row++)
        ((loose_f32 *)results)[row] = sum_halves(true, from + row * pitch, length);
}

#define SUMS(type)                                                                                 \
    [FH_SUM] = {sum_along_##type, sum_across_##type, .scan = scan_##type},                         \
    [FH_PRODUCT] = {product_along_##type, product_across_##type, .scan = NULL},
#define EXTREME(name, type)                                                                        \
    {                                                                                              \
        name##_along_##type, name##_across_##type, name##_best_along_##type,                       \
            name##_best_across_##type, NULL                                                        \
    }
#define EXTREMES(type) [FH_MAX] = EXTREME(max, type), [FH_MIN] = EXTREME(min, type)

extern const struct fh_normalise_kernels OF_ISA(normalise)[];

const struct fh_line_kernels OF_ISA(lines) = {
    {
        [FH_LINE_F32] = {SUMS(f32) EXTREMES(f32)},
        [FH_LINE_F64] = {SUMS(f64) EXTREMES(f64)},
        [FH_LINE_I64] = {SUMS(i64) EXTREMES(i64)},
        [FH_LINE_C128] = {SUMS(c128)},
        [FH_LINE_I32] = {EXTREMES(i32)},
        [FH_LINE_I16] = {EXTREMES(i16)},
        [FH_LINE_I8] = {EXTREMES(i8)},
        [FH_LINE_U8] = {EXTREMES(u8)},
    },
    OF_ISA(normalise),
    {sum_along_f16, sum_along_bf16},
    {{squares_along_f32, make_squares_f32}, {squares_along_f64, make_squares_f64}},
    {{nansum_along_f32, zero_nans_f32}, {nansum_along_f64, zero_nans_f64}},
};
