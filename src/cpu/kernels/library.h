/* Calls of SLEEF's functions on whole vectors. `z` is NULL for those with one argument. */
#pragma once

#include "cpu/kernels/vector.h"

#ifdef IS_PORTABLE
typedef float library_f32;
typedef double library_f64;
#else
typedef float_vector library_f32;
typedef double library_f64 __attribute__((vector_size(VECTOR_BYTES)));
#endif

#define DEFINE_LIBRARY_CALL(suffix)                                                                \
    FH_TEMPLATE void call_library_##suffix(enum fh_math function, void *y, const void *x,          \
                                           const char *z, size_t bytes)                            \
    {                                                                                              \
        typedef library_##suffix lanes;                                                            \
        void (*address)(void) = fh_math_functions[function].address_##suffix;                      \
        for (size_t done = 0; done < bytes; done += sizeof(lanes)) {                               \
            lanes first, second;                                                                   \
            memcpy(&first, (const char *)x + done, sizeof first);                                  \
            if (z) {                                                                               \
                memcpy(&second, z + done, sizeof second);                                          \
                first = ((lanes(*)(lanes, lanes))address)(first, second);                          \
            } else {                                                                               \
                first = ((lanes(*)(lanes))address)(first);                                         \
            }                                                                                      \
            memcpy((char *)y + done, &first, sizeof first);                                        \
        }                                                                                          \
    }
DEFINE_LIBRARY_CALL(f32)
DEFINE_LIBRARY_CALL(f64)
