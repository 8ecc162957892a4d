#include ISA_HEADER

#include "cpu/kernels/pooling.h"
#include "cpu/kernels/strided_floats.h"
#include "plan/spatial.h"

typedef int32_t index_vector __attribute__((vector_size(VECTOR_BYTES)));

struct maxima {
    float_vector values;
    index_vector indices;
};

FH_TEMPLATE index_vector lane_numbers(void)
{
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return (index_vector)load((const char *)numbers);
}

FH_TEMPLATE struct maxima maxima_at(struct fh_pool_buffer buffer, int64_t i)
{
    return (struct maxima){floats_at(buffer.values + i),
                           (index_vector)load((const char *)(buffer.indices + i))};
}

FH_TEMPLATE void put_maxima(struct fh_pool_buffer buffer, int64_t i, struct maxima maxima)
{
    put_floats(buffer.values + i, maxima.values);
    store((char *)(buffer.indices + i), (vector)maxima.indices);
}

FH_TEMPLATE struct maxima choose(index_vector takes_new, struct maxima new, struct maxima old)
{
    return (struct maxima){(float_vector)((takes_new & (index_vector) new.values) |
                                          (~takes_new & (index_vector)old.values)),
                           (takes_new & new.indices) | (~takes_new & old.indices)};
}

FH_TEMPLATE float_vector row_at(aclDataType dtype, struct fh_pool_row row, int64_t i)
{
    return load_strided(dtype, row.data + i * row.stride, row.stride, row.count - i);
}

FH_TEMPLATE void add_row_as(aclDataType dtype, float *sums, struct fh_pool_row row, float weight,
                            bool is_first)
{
    for (int64_t i = 0; i < row.count; i += FLOAT_LANES) {
        float_vector terms = row_at(dtype, row, i) * weight;
        put_floats(sums + i, is_first ? terms : floats_at(sums + i) + terms);
    }
}

static void add_row(float *sums, const struct fh_pool_row *row, float weight, bool is_first)
{
    WITH_FLOAT_DTYPE(add_row_as, row->dtype, sums, *row, weight, is_first);
}

FH_TEMPLATE void max_row_as(aclDataType dtype, struct fh_pool_buffer to, struct fh_pool_row row,
                            int32_t first_index, bool is_first)
{
    index_vector indices = lane_numbers() + first_index;
    for (int64_t i = 0; i < row.count; i += FLOAT_LANES, indices += FLOAT_LANES) {
        struct maxima new = {row_at(dtype, row, i), indices};
        if (!is_first) {
            struct maxima old = maxima_at(to, i);
            // NOLINTNEXTLINE(misc-redundant-expression)
            new = choose((new.values > old.values) | (new.values != new.values), new, old);
        }
        put_maxima(to, i, new);
    }
}

static void max_row(struct fh_pool_buffer to, const struct fh_pool_row *row, int32_t first_index,
                    bool is_first)
{
    WITH_FLOAT_DTYPE(max_row_as, row->dtype, to, *row, first_index, is_first);
}

FH_TEMPLATE half_vector even_words(const char *from)
{
    typedef uint32_t half_words __attribute__((vector_size(VECTOR_BYTES / 2)));
    return (half_vector) __builtin_convertvector((long_vector)load(from), half_words);
}

/* One tap of the `count` windows that are left, from a buffer's values or indices. */
FH_TEMPLATE float_vector tap_at(const void *first, int64_t stride, int64_t count)
{
    const char *from = first;
    if (stride == 1)
        return (float_vector)load(from);
    if (stride == 2)
        return (float_vector)join_halves(even_words(from), even_words(from + VECTOR_BYTES));
    return load_strided(ACL_FLOAT, from, stride * (int64_t)sizeof(float), count);
}

static void add_windows(struct fh_pool_buffer to, struct fh_pool_buffer from,
                        const struct fh_pool_windows *given)
{
    const struct fh_pool_windows windows = *given;
    for (int64_t i = 0; i < windows.count; i += FLOAT_LANES) {
        float_vector sums = windows.is_first ? broadcast_float(0) : floats_at(to.values + i);
        for (int64_t tap = 0; tap < windows.taps; tap++)
            sums += tap_at(from.values + i * windows.stride + tap * windows.dilation,
                           windows.stride, windows.count - i);
        put_floats(to.values + i, sums);
    }
}

FH_TEMPLATE struct maxima greater_of(struct maxima new, struct maxima old)
{
    // NOLINTNEXTLINE(misc-redundant-expression)
    return choose(FH_IS_NEW_MAX(new.values, new.indices, old.values, old.indices), new, old);
}

/* With vectors along the window. Its last vector overlaps the one before. */
static void max_long_window(struct fh_pool_buffer to, int64_t i, struct fh_pool_buffer from,
                            int64_t first, int64_t taps, bool is_first)
{
    struct maxima best = maxima_at(from, first + taps - FLOAT_LANES);
    for (int64_t tap = 0; tap + FLOAT_LANES < taps; tap += FLOAT_LANES)
        best = greater_of(maxima_at(from, first + tap), best);
    float value = is_first ? best.values[0] : to.values[i];
    int32_t index = is_first ? best.indices[0] : to.indices[i];
    for (int lane = 0; lane < FLOAT_LANES; lane++)
        // NOLINTNEXTLINE(misc-redundant-expression)
        if (FH_IS_NEW_MAX(best.values[lane], best.indices[lane], value, index)) {
            value = best.values[lane];
            index = best.indices[lane];
        }
    to.values[i] = value;
    to.indices[i] = index;
}

static void max_windows(struct fh_pool_buffer to, struct fh_pool_buffer from,
                        const struct fh_pool_windows *given)
{
    const struct fh_pool_windows windows = *given;
    if (windows.dilation == 1 && windows.taps >= 2 * FLOAT_LANES) {
        for (int64_t i = 0; i < windows.count; i++)
            max_long_window(to, i, from, i * windows.stride, windows.taps, windows.is_first);
        return;
    }
    for (int64_t i = 0; i < windows.count; i += FLOAT_LANES) {
        struct maxima best = maxima_at(to, i);
        for (int64_t tap = 0; tap < windows.taps; tap++) {
            int64_t place = i * windows.stride + tap * windows.dilation, left = windows.count - i;
            struct maxima new = {tap_at(from.values + place, windows.stride, left),
                                 (index_vector)tap_at(from.indices + place, windows.stride, left)};
            best = windows.is_first && tap == 0 ? new : greater_of(new, best);
        }
        put_maxima(to, i, best);
    }
}

static bool divide(float *sums, const float *divisors, float factor, int64_t count)
{
    word_vector faults = {0};
    for (int64_t i = 0; i < count; i += FLOAT_LANES) {
        float_vector means = floats_at(sums + i) / (floats_at(divisors + i) * factor);
        faults |= not_finite(means) & (word_vector)(lane_numbers() < (int32_t)(count - i));
        put_floats(sums + i, means);
    }
    return !is_any_set(faults);
}

FH_TEMPLATE void store_row_as(aclDataType dtype, struct fh_pool_row row, const float *values)
{
    for (int64_t i = 0; i < row.count; i += FLOAT_LANES)
        store_strided(dtype, row.data + i * row.stride, row.stride, floats_at(values + i),
                      row.count - i);
}

static void store_row(const struct fh_pool_row *row, const float *values)
{
    WITH_FLOAT_DTYPE(store_row_as, row->dtype, *row, values);
}

const struct fh_pooling_kernels OF_ISA(pooling) = {add_row,     max_row, add_windows,
                                                   max_windows, divide,  store_row};
