/* What the indexed updates do to one element, on every back end. */
#pragma once

#include <math.h>
#include <stdbool.h>

#include "base/float16.h"

/* How put and the scatters combine a source element with a target element: ROW(constant, width in
 * bytes). Stores only move bytes, and integers wrap, so neither needs the exact dtype. The products
 * are in the order of the sums. */
// clang-format off
#define FH_UPDATES(ROW) \
    ROW(FH_STORE_X8, 1) ROW(FH_STORE_X16, 2) ROW(FH_STORE_X32, 4) ROW(FH_STORE_X64, 8) \
    ROW(FH_STORE_X128, 16) ROW(FH_ADD_BOOL, 1) ROW(FH_ADD_X8, 1) ROW(FH_ADD_X16, 2) \
    ROW(FH_ADD_X32, 4) ROW(FH_ADD_X64, 8) ROW(FH_ADD_F16, 2) ROW(FH_ADD_F32, 4) \
    ROW(FH_ADD_F64, 8) ROW(FH_ADD_C64, 8) ROW(FH_ADD_C128, 16) ROW(FH_ADD_BF16, 2) \
    ROW(FH_MUL_BOOL, 1) ROW(FH_MUL_X8, 1) ROW(FH_MUL_X16, 2) ROW(FH_MUL_X32, 4) \
    ROW(FH_MUL_X64, 8) ROW(FH_MUL_F16, 2) ROW(FH_MUL_F32, 4) ROW(FH_MUL_F64, 8) \
    ROW(FH_MUL_C64, 8) ROW(FH_MUL_C128, 16) ROW(FH_MUL_BF16, 2)
// clang-format on

#define FH_UPDATE_CONSTANT(constant, width) constant,
enum fh_update { FH_UPDATES(FH_UPDATE_CONSTANT) FH_UPDATE_COUNT };

FH_ELEMENT bool fh_update_is_store(enum fh_update update)
{
    return update <= FH_STORE_X128;
}

/* One element of any dtype. */
union fh_element {
    uint8_t x8;
    uint16_t x16;
    uint32_t x32;
    uint64_t x64[2];
    float f32[2];
    double f64[2];
};

FH_ELEMENT void fh_apply_update(enum fh_update update, union fh_element *target,
                                const union fh_element *source)
{
    double real;
    switch (update) {
    case FH_ADD_BOOL:
        target->x8 = (target->x8 | source->x8) != 0;
        break;
    case FH_ADD_X8:
        target->x8 += source->x8;
        break;
    case FH_ADD_X16:
        target->x16 += source->x16;
        break;
    case FH_ADD_X32:
        target->x32 += source->x32;
        break;
    case FH_ADD_X64:
        target->x64[0] += source->x64[0];
        break;
    case FH_ADD_F16:
        target->x16 = fh_float_to_f16(fh_f16_to_float(target->x16) + fh_f16_to_float(source->x16));
        break;
    case FH_ADD_F32:
        target->f32[0] += source->f32[0];
        break;
    case FH_ADD_F64:
        target->f64[0] += source->f64[0];
        break;
    case FH_ADD_C64:
        target->f32[0] += source->f32[0];
        target->f32[1] += source->f32[1];
        break;
    case FH_ADD_C128:
        target->f64[0] += source->f64[0];
        target->f64[1] += source->f64[1];
        break;
    case FH_ADD_BF16:
        target->x16 =
            fh_float_to_bf16(fh_bf16_to_float(target->x16) + fh_bf16_to_float(source->x16));
        break;
    case FH_MUL_BOOL:
        target->x8 = target->x8 && source->x8;
        break;
    case FH_MUL_X8:
        target->x8 *= source->x8;
        break;
    case FH_MUL_X16:
        target->x16 = (uint16_t)((uint32_t)target->x16 * source->x16);
        break;
    case FH_MUL_X32:
        target->x32 *= source->x32;
        break;
    case FH_MUL_X64:
        target->x64[0] *= source->x64[0];
        break;
    case FH_MUL_F16:
        target->x16 = fh_float_to_f16(fh_f16_to_float(target->x16) * fh_f16_to_float(source->x16));
        break;
    case FH_MUL_BF16:
        target->x16 =
            fh_float_to_bf16(fh_bf16_to_float(target->x16) * fh_bf16_to_float(source->x16));
        break;
    case FH_MUL_F32:
        target->f32[0] *= source->f32[0];
        break;
    case FH_MUL_F64:
        target->f64[0] *= source->f64[0];
        break;
    case FH_MUL_C64:
        real = (double)target->f32[0] * source->f32[0] - (double)target->f32[1] * source->f32[1];
        target->f32[1] = (float)((double)target->f32[0] * source->f32[1] +
                                 (double)target->f32[1] * source->f32[0]);
        target->f32[0] = (float)real;
        break;
    case FH_MUL_C128:
        real = target->f64[0] * source->f64[0] - target->f64[1] * source->f64[1];
        target->f64[1] = target->f64[0] * source->f64[1] + target->f64[1] * source->f64[0];
        target->f64[0] = real;
        break;
    default:
        *target = *source;
    }
}
