/* Elements of any dtype, as the type that a kernel computes in. */
#pragma once

#include <cuda/std/complex>

#include "cuda/grid.cuh"

extern "C" {
#include "math/number.h"
}

using fh_complex = cuda::std::complex<double>;
#define FH_COMPLEX(real, imaginary) fh_complex(real, imaginary)
#define FH_RE(z) (z).real()
#define FH_IM(z) (z).imag()
#include "math/formulas/complex.h"

namespace foothill
{

template <class T> FH_DEVICE T as(fh_number number)
{
    if constexpr (std::is_same_v<T, fh_complex>)
        return {number.real, number.imaginary};
    else if constexpr (std::is_integral_v<T>)
        return static_cast<T>(number.integer);
    else
        return static_cast<T>(sizeof(T) == sizeof(float) ? number.single : number.real);
}

template <class T> FH_DEVICE fh_number number_from(T value)
{
    if constexpr (std::is_same_v<T, fh_complex>)
        return fh_double_number(value.real(), value.imag());
    else if constexpr (std::is_same_v<T, uint64_t>)
        return fh_unsigned_number(value);
    else if constexpr (std::is_integral_v<T>)
        return fh_signed_number(value);
    else if constexpr (std::is_same_v<T, float>)
        return fh_single_number(value);
    else
        return fh_double_number(value, 0);
}

/* Calls `function` with a value of the type that `dtype` computes in. */
template <class Function> int with_computing_type(aclDataType dtype, Function function)
{
    if (fh_dtype_in(dtype, FH_FLT))
        return function(float{});
    if (fh_dtype_in(dtype, FH_INEXACT))
        return dtype == ACL_DOUBLE ? function(double{}) : function(fh_complex{});
    return function(int64_t{});
}

/* An element of FLOAT, FLOAT16 or BF16, at any address. */
FH_DEVICE float read_float(aclDataType dtype, const char *from)
{
    if (dtype == ACL_FLOAT)
        return bits_as<float>(load<4>(from, is_aligned(from, 4)));
    uint16_t half = load<2>(from, is_aligned(from, 2)).words[0];
    return dtype == ACL_BF16 ? fh_bf16_to_float(half) : fh_f16_to_float(half);
}

FH_DEVICE void write_float(aclDataType dtype, char *to, float value)
{
    if (dtype == ACL_FLOAT)
        store(to, bits_as<vec<4>>(value), is_aligned(to, 4));
    else
        store(to, vec<2>{{dtype == ACL_BF16 ? fh_float_to_bf16(value) : fh_float_to_f16(value)}},
              is_aligned(to, 2));
}

/* A tensor's memory, whose dtype is known only at run time. */
struct typed_memory {
    char *data = nullptr;
    aclDataType dtype = ACL_DT_UNDEFINED;
    int width = 0;
    bool aligned = false;

    typed_memory() = default;

    explicit typed_memory(const fh_view &view)
        : data(fh_view_data(&view)), dtype(view.dtype), width(view.width), aligned(is_aligned(view))
    {
    }

    FH_DEVICE fh_element read_value(int64_t offset) const
    {
        const char *from = data + offset;
        switch (width) {
        case 1:
            return bits_as<fh_element>(load<1>(from));
        case 2:
            return bits_as<fh_element>(load<2>(from, aligned));
        case 4:
            return bits_as<fh_element>(load<4>(from, aligned));
        case 8:
            return bits_as<fh_element>(load<8>(from, aligned));
        default:
            return bits_as<fh_element>(load<16>(from, aligned));
        }
    }

    FH_DEVICE void write_value(int64_t offset, fh_element value) const
    {
        char *to = data + offset;
        switch (width) {
        case 1:
            return store(to, bits_as<vec<1>>(value));
        case 2:
            return store(to, bits_as<vec<2>>(value), aligned);
        case 4:
            return store(to, bits_as<vec<4>>(value), aligned);
        case 8:
            return store(to, bits_as<vec<8>>(value), aligned);
        default:
            return store(to, bits_as<vec<16>>(value), aligned);
        }
    }

    /* By way of `through`, to which the element is rounded. */
    FH_DEVICE fh_number read(int64_t offset, aclDataType through) const
    {
        return rounded(fh_number_of(dtype, read_value(offset)), dtype, through);
    }

    FH_DEVICE void write(int64_t offset, fh_number number, aclDataType through) const
    {
        write_value(offset, fh_element_of(dtype, rounded(number, dtype, through)));
    }

    static FH_DEVICE fh_number rounded(fh_number number, aclDataType own, aclDataType through)
    {
        return own == through ? number : fh_number_of(through, fh_element_of(through, number));
    }
};

} // namespace foothill
