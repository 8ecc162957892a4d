#include "hccl/combine.h"

#include "base/float16.h"
#include "base/float_state.h"
#include "base/integers.h"
#include "hccl/header.h"

/* Elements whose totals stay in the level 1 cache while each term passes. */
enum { BLOCK = 1024 };

/* The dtype and the reducer are constants in every caller, and so each loop is a plain one. */
FH_TEMPLATE float load_float(HcclDataType dtype, const char *from, int64_t i)
{
    float single;
    uint16_t half;
    if (dtype == HCCL_DATA_TYPE_FP32)
        return *(float *)memcpy(&single, from + 4 * i, 4);
    memcpy(&half, from + 2 * i, 2);
    return dtype == HCCL_DATA_TYPE_FP16 ? fh_f16_to_float(half) : fh_bf16_to_float(half);
}

FH_TEMPLATE void store_float(HcclDataType dtype, char *to, int64_t i, float value)
{
    if (dtype == HCCL_DATA_TYPE_FP32)
        memcpy(to + 4 * i, &value, 4);
    else
        memcpy(to + 2 * i,
               &(uint16_t){dtype == HCCL_DATA_TYPE_FP16 ? fh_float_to_f16(value)
                                                        : fh_float_to_bf16(value)},
               2);
}

FH_TEMPLATE float join_floats(HcclReduceOp reducer, float total, float term)
{
    if (reducer == HCCL_REDUCE_SUM || reducer == HCCL_REDUCE_PROD)
        return reducer == HCCL_REDUCE_SUM ? total + term : total * term;
    bool wins = reducer == HCCL_REDUCE_MAX ? term > total : term < total;
    return (wins | (term != term)) ? term : total;
}

FH_TEMPLATE void reduce_floats(HcclDataType dtype, HcclReduceOp reducer, char *out,
                               const char *const *terms, int term_count, int64_t first, int count)
{
    float totals[BLOCK];
    for (int i = 0; i < count; i++)
        totals[i] = join_floats(reducer, load_float(dtype, terms[0], first + i),
                                load_float(dtype, terms[1], first + i));
    for (int term = 2; term < term_count; term++)
        for (int i = 0; i < count; i++)
            totals[i] = join_floats(reducer, totals[i], load_float(dtype, terms[term], first + i));
    for (int i = 0; i < count; i++)
        store_float(dtype, out, first + i, totals[i]);
}

FH_TEMPLATE int64_t load_integer(int width, const char *from, int64_t i)
{
    union {
        int8_t x8;
        int16_t x16;
        int32_t x32;
        int64_t x64;
    } own;
    memcpy(&own, from + width * i, (size_t)width);
    return width == 1 ? own.x8 : width == 2 ? own.x16 : width == 4 ? own.x32 : own.x64;
}

/* Integer sums and products wrap. */
FH_TEMPLATE int64_t join_integers(HcclReduceOp reducer, int64_t total, int64_t term)
{
    if (reducer == HCCL_REDUCE_SUM)
        return (int64_t)((uint64_t)total + (uint64_t)term);
    if (reducer == HCCL_REDUCE_PROD)
        return (int64_t)((uint64_t)total * (uint64_t)term);
    return reducer == HCCL_REDUCE_MAX ? fh_max(total, term) : fh_min(total, term);
}

FH_TEMPLATE void reduce_integers(int width, HcclReduceOp reducer, char *out,
                                 const char *const *terms, int term_count, int64_t first, int count)
{
    int64_t totals[BLOCK];
    for (int i = 0; i < count; i++)
        totals[i] = load_integer(width, terms[0], first + i);
    for (int term = 1; term < term_count; term++)
        for (int i = 0; i < count; i++)
            totals[i] =
                join_integers(reducer, totals[i], load_integer(width, terms[term], first + i));
    for (int i = 0; i < count; i++)
        memcpy(out + width * (first + i), &totals[i], (size_t)width); /* little-endian */
}

FH_TEMPLATE void reduce_by(HcclReduceOp reducer, HcclDataType dtype, char *out,
                           const char *const *terms, int term_count, int64_t first, int count)
{
    switch (dtype) {
    case HCCL_DATA_TYPE_FP32:
        reduce_floats(HCCL_DATA_TYPE_FP32, reducer, out, terms, term_count, first, count);
        break;
    case HCCL_DATA_TYPE_FP16:
        reduce_floats(HCCL_DATA_TYPE_FP16, reducer, out, terms, term_count, first, count);
        break;
    case HCCL_DATA_TYPE_BFP16:
        reduce_floats(HCCL_DATA_TYPE_BFP16, reducer, out, terms, term_count, first, count);
        break;
    case HCCL_DATA_TYPE_INT8:
        reduce_integers(1, reducer, out, terms, term_count, first, count);
        break;
    case HCCL_DATA_TYPE_INT16:
        reduce_integers(2, reducer, out, terms, term_count, first, count);
        break;
    case HCCL_DATA_TYPE_INT32:
        reduce_integers(4, reducer, out, terms, term_count, first, count);
        break;
    default:
        reduce_integers(8, reducer, out, terms, term_count, first, count);
    }
}

void fh_combine(char *out, const char *const *terms, int term_count, int64_t bytes,
                HcclDataType dtype, HcclReduceOp reducer)
{
    if (term_count == 1) {
        memmove(out, terms[0], (size_t)bytes);
        return;
    }
    fh_float_state saved = fh_float_state_enter();
    for (int64_t first = 0, end = bytes / fh_hccl_width(dtype); first < end; first += BLOCK) {
        int count = (int)fh_min(BLOCK, end - first);
        if (reducer == HCCL_REDUCE_SUM)
            reduce_by(HCCL_REDUCE_SUM, dtype, out, terms, term_count, first, count);
        else
            reduce_by(reducer, dtype, out, terms, term_count, first, count);
    }
    fh_float_state_leave(saved);
}
