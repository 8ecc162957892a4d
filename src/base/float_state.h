/* Arithmetic may run on the caller's thread, which may flush subnormals, round differently or
 * trap. These put the thread in the default state for a while; the control register is used
 * directly because fegetenv and fesetenv cost more than a whole small launch. */
#pragma once

#include <stdbool.h>

#if defined(__x86_64__)
#include <xmmintrin.h>

typedef unsigned fh_float_state;

static inline bool fh_float_state_is_default(fh_float_state state)
{
    enum { DEFAULT_CONTROL = 0x1f80, STATUS_FLAGS = 0x3f };
    return (state & ~STATUS_FLAGS) == DEFAULT_CONTROL;
}

static inline fh_float_state fh_float_state_enter(void)
{
    fh_float_state saved = _mm_getcsr();
    if (!fh_float_state_is_default(saved))
        _mm_setcsr(_MM_MASK_MASK);
    __asm__ volatile("" ::: "memory");
    return saved;
}

static inline void fh_float_state_leave(fh_float_state saved)
{
    __asm__ volatile("" ::: "memory");
    if (!fh_float_state_is_default(saved))
        _mm_setcsr(saved);
}

#elif defined(__aarch64__)

typedef unsigned long fh_float_state;

static inline fh_float_state fh_float_state_enter(void)
{
    fh_float_state saved;
    __asm__ volatile("mrs %0, fpcr" : "=r"(saved));
    if (saved != 0)
        __asm__ volatile("msr fpcr, xzr" ::: "memory");
    return saved;
}

static inline void fh_float_state_leave(fh_float_state saved)
{
    if (saved != 0)
        __asm__ volatile("msr fpcr, %0" ::"r"(saved) : "memory");
}

#else
#error "Foothill supports x86-64 and AArch64"
#endif
