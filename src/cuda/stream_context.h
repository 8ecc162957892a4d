/* Where a step runs, and how its kernels tell of a bad index without the host waiting. */
#pragma once

#include "cuda/common.h"

namespace foothill
{

constexpr unsigned long long NO_POSITION = ~0ULL;

/* In device memory, one for each stream. */
struct stream_state {
    unsigned long long first_bad; /* of the step that is running, or NO_POSITION */
    uint64_t failed_launch;       /* the latest, or 0 */
    unsigned is_stopped;
};

/* In pinned memory: a ring that the device writes and the host reads. A full one takes no more,
 * which loses little, since a synchronise reports only the first failure that it covers. */
struct error_ring {
    static constexpr unsigned SIZE = 256;
    volatile unsigned written, read;
    fh_fault faults[SIZE];
};

/* The host reads the error ring while a kernel posts more, so each count publishes what came
 * before. */
FH_ELEMENT unsigned acquire_count(const volatile unsigned &count)
{
#ifdef __CUDA_ARCH__
    return count;
#else
    return __atomic_load_n(&count, __ATOMIC_ACQUIRE);
#endif
}

FH_ELEMENT void release_count(volatile unsigned &count, unsigned value)
{
#ifdef __CUDA_ARCH__
    __threadfence_system();
    count = value;
#else
    __atomic_store_n(&count, value, __ATOMIC_RELEASE);
#endif
}

/* What a stream keeps for NVIDIA's libraries, once it has needed them. */
struct library_state {
    void *blas, *dnn, *workspace;
    size_t workspace_bytes;
};

struct stream_context {
    cudaStream_t stream;
    stream_state *state;
    error_ring *errors;
    uint64_t launch;
    bool stops_on_fault;
    bool follows_fault_check; /* an earlier step of the launch can fault, which would drop this one
                               */
    bool is_guarded;          /* kernels do nothing while the state has a bad position */
    library_state *libraries;
};

/* What the back end knows of a kind of step. Each stands beside the code that runs it. */
struct step_kernels {
    int (*run)(const stream_context &context, const fh_step &step); /* queues some kernels */
    /* Optional. It asks for scratch memory. */
    int (*measure_scratch)(const fh_step &step, int64_t *bytes) = nullptr;
    /* Optional, for a coarse kind: false for a step that needs its decomposition. */
    bool (*takes)(const fh_step *step) = nullptr;
};

#define KIND(constant, name, ...) extern const step_kernels name##_step;
/* A weak symbol that nothing defines has the address nullptr. */
#define COARSE(constant, name, ...)                                                                \
    extern const step_kernels name##_step __attribute__((weak, visibility("hidden")));
#include "plan/kinds.def"

inline const step_kernels *kernels_of(fh_step_kind kind)
{
    static const step_kernels *const steps[] = {
#define KIND(constant, name, ...) &name##_step,
#include "plan/kinds.def"
    };
    return steps[kind];
}

int run_transfer(cudaStream_t stream, const fh_step &step);

/* The workspace may start at any address, so each that asks for scratch asks for this much more. */
inline char *aligned_scratch(char *scratch)
{
    return scratch + -reinterpret_cast<uintptr_t>(scratch) % FH_WORKSPACE_ALIGNMENT;
}

} // namespace foothill
