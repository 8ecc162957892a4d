/* Stands in for src/cuda/ptx.cuh. Memory is touched here and not in ptx.cpp, so that the accesses
 * are watched as the kernel's own. */
#pragma once

#include "cuda/kernel.cuh"

extern "C" {
#include "math/number.h"
}

namespace simulated
{

struct matrix_load {
    uint64_t row[2];
    bool transposes;
    uint32_t *result;
};

struct matrix_product {
    float *c;
    const uint32_t *a;
    uint32_t b[2];
    bool is_bf16;
};

void ldmatrix(void *const *lanes);
void mma(void *const *lanes);
void add_copy(const pending_copy &copy);
bool take_copy(pending_copy *copy);

} // namespace simulated

namespace foothill
{

inline char *dynamic_shared_memory()
{
    return simulated::dynamic_shared_memory();
}

/* Until the wait, the target holds NaN in every floating format. */
template <int BYTES> void copy_async(char *to, const char *from)
{
    auto value = bits_as<vec<16>>(load<BYTES>(from));
    simulated::pending_copy copy = {to, BYTES, {}};
    memcpy(copy.words, &value, sizeof value);
    simulated::add_copy(copy);
    store(to, bits_as<vec<BYTES>>(vec<16>{{~0U, ~0U, ~0U, ~0U}}));
}

inline void wait_for_copies()
{
    for (simulated::pending_copy copy; simulated::take_copy(&copy);)
        if (copy.bytes == 16)
            store(copy.to, bits_as<vec<16>>(copy.words));
        else
            store(copy.to, bits_as<vec<8>>(copy.words));
}

template <bool TRANSPOSES> void load_matrices(uint32_t (&fragment)[4], const char *row)
{
    vec<16> value = load<16>(row);
    simulated::matrix_load own = {{}, TRANSPOSES, fragment};
    memcpy(own.row, &value, sizeof value);
    simulated::run_in_warp(~0U, simulated::ldmatrix, &own);
}

template <aclDataType DTYPE>
void multiply_add(float (&c)[4], const uint32_t (&a)[4], uint32_t b_low, uint32_t b_high)
{
    simulated::matrix_product own = {c, a, {b_low, b_high}, DTYPE == ACL_BF16};
    simulated::run_in_warp(~0U, simulated::mma, &own);
}

template <aclDataType DTYPE> uint32_t rounded_pair(float low, float high)
{
    auto round = DTYPE == ACL_BF16 ? fh_float_to_bf16 : fh_float_to_f16;
    return round(low) | uint32_t{round(high)} << 16;
}

} // namespace foothill
