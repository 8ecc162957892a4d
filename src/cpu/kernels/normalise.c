/* The kernels of softmax and the norms. */
#include ISA_HEADER

#include "cpu/kernels/halves.h"
#include "cpu/kernels/library.h"

typedef double double_vector __attribute__((vector_size(VECTOR_BYTES)));

/* Without masks, a partial vector takes too much code to have in every pass. */
#if HAS_MASKS
#define AT_LINE_END FH_TEMPLATE
#else
#define AT_LINE_END static __attribute__((noinline))
#endif

AT_LINE_END vector load_end(const char *from, int64_t bytes)
{
    return load_part(from, bytes);
}

AT_LINE_END void store_end(char *to, vector v, int64_t bytes)
{
    store_part(to, v, bytes);
}

/* Up to a vector's bytes, with zeros after them. */
FH_TEMPLATE vector load_up_to(const char *from, int64_t bytes)
{
    if (bytes >= VECTOR_BYTES)
        return load(from);
#ifdef HAS_WORD_LOADS
    if (bytes % 4 == 0)
        return load_first_words(from, (int)(bytes / 4));
#endif
    return load_end(from, bytes);
}

FH_TEMPLATE void store_up_to(char *to, vector v, int64_t bytes, bool streams)
{
    if (bytes >= VECTOR_BYTES)
        store_or_stream(to, v, streams);
    else if (bytes > 0)
        store_end(to, v, bytes);
}

FH_TEMPLATE float_vector load_halves(const char *from, int64_t count, enum fh_format format)
{
    half_vector v;
    if (count >= FLOAT_LANES) {
        memcpy(&v, from, sizeof v);
    } else {
        vector part = load_up_to(from, 2 * count);
        memcpy(&v, &part, sizeof v);
    }
    return format == FH_AS_BF16 ? widen_bf16(v) : widen_f16(v);
}

FH_TEMPLATE vector narrow_pair(float_vector low, float_vector high, enum fh_format format,
                               bool is_tame)
{
    return format == FH_AS_BF16
               ? top_halves(round_to_bf16(low, is_tame), round_to_bf16(high, is_tame))
               : join_halves(narrow_f16(low), narrow_f16(high));
}

FH_TEMPLATE word_vector byte_offsets(void)
{
    static const uint32_t offsets[] = {0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60};
    return (word_vector)load((const char *)offsets);
}

FH_TEMPLATE vector choose(vector takes_a, vector a, vector b)
{
    return (takes_a & a) | (~takes_a & b);
}

/* The first `bytes` of `v`, and then `others`. */
FH_TEMPLATE vector first_bytes(vector v, int64_t bytes, vector others)
{
    return bytes >= VECTOR_BYTES ? v
                                 : choose((vector)(byte_offsets() < (uint32_t)bytes), v, others);
}

/* Exchanges neighbouring blocks of a power of two of bytes. */
FH_TEMPLATE vector swap_blocks(vector v, int bytes)
{
    word_vector words = (word_vector)v, order = (byte_offsets() ^ (uint32_t)bytes) / 4;
#ifdef __clang__
    word_vector swapped = words;
#pragma unroll
    for (int i = 0; i < FLOAT_LANES; i++)
        swapped[i] = words[order[i]];
    return (vector)swapped;
#else
    return (vector)__builtin_shuffle(words, order);
#endif
}

/* Of a step that covers `bytes` from `at` on. */
FH_TEMPLATE void fetch_ahead(const char *at, int64_t ahead, int bytes)
{
#pragma GCC unroll 4
    for (int done = 0; done < bytes; done += FH_CACHE_LINE)
        __builtin_prefetch((void *)((uintptr_t)at + (uintptr_t)(ahead + done)), 0, 2);
}

FH_TEMPLATE float_vector greater_f32(float_vector a, float_vector b)
{
    return greater_floats(a, b);
}

FH_TEMPLATE double_vector greater_f64(double_vector a, double_vector b)
{
    return (double_vector)choose((vector)(a > b), (vector)a, (vector)b);
}

FH_TEMPLATE float_vector lifted_exp_f32(float_vector v)
{
    float x[FLOAT_LANES];
    v = greater_floats((float_vector){0} - FH_DEEPEST, v);
    memcpy(x, &v, sizeof v);
#pragma GCC unroll 1
    for (int i = 0; i < FLOAT_LANES; i++)
        x[i] = fh_lifted_exp(x[i]);
    memcpy(&v, x, sizeof v);
    return v;
}

FH_TEMPLATE double_vector lifted_exp_f64(double_vector v)
{
    call_library_f64(FH_MATH_exp, &v, &v, NULL, sizeof v);
    return v;
}

#define T float
#define TYPED(name) name##_f32
#include "cpu/kernels/typed_normalise.h"

#define T double
#define TYPED(name) name##_f64
#include "cpu/kernels/typed_normalise.h"

const struct fh_normalise_kernels OF_ISA(normalise)[] = {
    [FH_LINE_F32] = {update_max_f32, exponentials_f32, FH_LIFT, scale_f32, moments_f32, affine_f32},
    [FH_LINE_F64] = {update_max_f64, exponentials_f64, 1, scale_f64, moments_f64, affine_f64},
};
