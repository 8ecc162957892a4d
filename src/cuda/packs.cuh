/* A pack is eight neighbouring elements of FLOAT, FLOAT16 or BF16, which move 16 bytes at a time.
 * The dtype is known only at run time, and a warp takes one branch for it. */
#pragma once

#include <cuda/ptx.cuh>

#include "cuda/numbers.cuh"

namespace foothill
{

constexpr int PACK = 8;

/* Loading is apart from widening, so that several loads can be in flight. */
struct pack {
    vec<VECTOR> low, high; /* the second only for FLOAT */
};

FH_DEVICE pack load_pack(aclDataType dtype, const char *from)
{
    pack loaded = {load<VECTOR>(from), {}};
    if (dtype == ACL_FLOAT)
        loaded.high = load<VECTOR>(from + VECTOR);
    return loaded;
}

FH_DEVICE void store_pack(aclDataType dtype, char *to, const pack &value)
{
    store(to, value.low);
    if (dtype == ACL_FLOAT)
        store(to + VECTOR, value.high);
}

/* Eight copies of the element at `from`. */
FH_DEVICE pack repeated(int width, const char *from)
{
    uint32_t word = width == 4   ? load<4>(from).words[0]
                    : width == 2 ? load<2>(from).words[0] * 0x10001U
                                 : load<1>(from).words[0] * 0x1010101U;
    vec<VECTOR> words = {{word, word, word, word}};
    return {words, words};
}

template <aclDataType DTYPE> FH_DEVICE float half_of(uint32_t pair, int which)
{
    auto bits = static_cast<uint16_t>(pair >> 16 * which);
    return DTYPE == ACL_BF16 ? fh_bf16_to_float(bits) : fh_f16_to_float(bits);
}

FH_DEVICE void widen(aclDataType dtype, const pack &value, float (&x)[PACK])
{
    if (dtype == ACL_FLOAT) {
#pragma unroll
        for (int i = 0; i < PACK; i++)
            x[i] = fh_bits_float((i < 4 ? value.low : value.high).words[i % 4]);
    } else if (dtype == ACL_BF16) {
#pragma unroll
        for (int i = 0; i < PACK; i++)
            x[i] = half_of<ACL_BF16>(value.low.words[i / 2], i % 2);
    } else {
#pragma unroll
        for (int i = 0; i < PACK; i++)
            x[i] = half_of<ACL_FLOAT16>(value.low.words[i / 2], i % 2);
    }
}

FH_DEVICE pack narrowed(aclDataType dtype, const float (&x)[PACK])
{
    pack value = {};
    if (dtype == ACL_FLOAT) {
#pragma unroll
        for (int i = 0; i < PACK; i++)
            (i < 4 ? value.low : value.high).words[i % 4] = fh_float_bits(x[i]);
    } else if (dtype == ACL_BF16) {
#pragma unroll
        for (int i = 0; i < PACK; i += 2)
            value.low.words[i / 2] = rounded_pair<ACL_BF16>(x[i], x[i + 1]);
    } else {
#pragma unroll
        for (int i = 0; i < PACK; i += 2)
            value.low.words[i / 2] = rounded_pair<ACL_FLOAT16>(x[i], x[i + 1]);
    }
    return value;
}

/* Whether each row of the layout starts a run of aligned packs. */
inline bool has_packs(const fh_view &view, const fh_layout &layout, int operand)
{
    return fh_dtype_in(view.dtype, FH_FLT | FH_BOOL) &&
           layout.stride_bytes[operand][0] == view.width &&
           (layout.rank == 1 || layout.dims[0] % PACK == 0) &&
           is_aligned(fh_view_data(&view), std::min(VECTOR, PACK * view.width)) &&
           keeps_alignment(layout, operand, 1, std::min(VECTOR, PACK * view.width));
}

/* Whether each row of the layout is one aligned element, repeated. */
inline bool has_repeats(const fh_view &view, const fh_layout &layout, int operand)
{
    return fh_dtype_in(view.dtype, FH_FLT | FH_BOOL) && layout.stride_bytes[operand][0] == 0 &&
           is_aligned(view);
}

} // namespace foothill
