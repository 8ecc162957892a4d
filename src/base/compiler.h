/* The few compiler attributes that the library relies on. */
#pragma once

/* Exported for Foothill's other libraries, under the private symbol version. */
#define FH_SHARED __attribute__((visibility("default")))

/* A template: each caller passes constants and gets a specialised copy of the body. A sanitizer
 * learns as much from one copy, and takes minutes over them all. */
#ifdef FH_SANITIZED
#define FH_TEMPLATE static inline
#else
#define FH_TEMPLATE static inline __attribute__((always_inline))
#endif

/*
 * A small call takes about a hundred nanoseconds. Its main functions inline all that they call,
 * except functions that are marked as off that path.
 */
#define FH_HOT_PATH __attribute__((flatten))
#define FH_OFF_PATH __attribute__((noinline))

/* For the address of a thread-local variable. In a shared library, finding it is a call, which
 * compilers would repeat at every use. */
static inline void *fh_found_once(void *address)
{
    __asm__("" : "+r"(address));
    return address;
}

/* Code that runs per element, on every back end. */
#ifdef __CUDACC__
#define FH_ELEMENT static __host__ __device__ __forceinline__
#else
#define FH_ELEMENT FH_TEMPLATE
#endif

#define FH_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
