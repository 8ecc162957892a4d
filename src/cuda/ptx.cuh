/* The instructions that CUDA C++ has no words for. The simulated GPU has its own copy of this file,
 * so include it with angle brackets. */
#pragma once

#include "cuda/kernel.cuh"

namespace foothill
{

FH_DEVICE char *dynamic_shared_memory()
{
    extern __shared__ __align__(16) char memory[];
    return memory;
}

FH_DEVICE uint32_t shared_address(const char *address)
{
    return static_cast<uint32_t>(__cvta_generic_to_shared(address));
}

/* Starts a copy of 8 or 16 aligned bytes to shared memory, which takes no registers. */
template <int BYTES> FH_DEVICE void copy_async(char *to, const char *from)
{
    if constexpr (BYTES == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                     :
                     : "r"(shared_address(to)), "l"(from)
                     : "memory");
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], 8;"
                     :
                     : "r"(shared_address(to)), "l"(from)
                     : "memory");
}

/* For this thread's own. Other threads need a barrier too. */
FH_DEVICE void wait_for_copies()
{
    asm volatile("cp.async.wait_all;" : : : "memory");
}

/* Four 8 x 8 matrices of 16-bit numbers. Lanes 8i to 8i + 7 give the rows of matrix i. */
template <bool TRANSPOSES> FH_DEVICE void load_matrices(uint32_t (&fragment)[4], const char *row)
{
    if constexpr (TRANSPOSES)
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(fragment[0]), "=r"(fragment[1]), "=r"(fragment[2]), "=r"(fragment[3])
                     : "r"(shared_address(row))
                     : "memory");
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(fragment[0]), "=r"(fragment[1]), "=r"(fragment[2]), "=r"(fragment[3])
                     : "r"(shared_address(row))
                     : "memory");
}

/* On the tensor cores, C += A B, where A is 16 x 16 and B is 16 x 8. */
template <aclDataType DTYPE>
FH_DEVICE void multiply_add(float (&c)[4], const uint32_t (&a)[4], uint32_t b_low, uint32_t b_high)
{
    if constexpr (DTYPE == ACL_BF16)
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                     "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_low), "r"(b_high));
    else
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                     "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                     : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_low), "r"(b_high));
}

template <aclDataType DTYPE> FH_DEVICE uint32_t rounded_pair(float low, float high)
{
    uint32_t pair;
    if constexpr (DTYPE == ACL_BF16)
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    else
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
    return pair;
}

} // namespace foothill
