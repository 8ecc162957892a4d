/* What the CPU back end has to work with. Set when the back end opens, and read-only after. */
#pragma once

#include "cpu/kernels/kernels.h"

enum { FH_MOST_THREADS = 1024 };

struct fh_machine {
    const struct fh_kernels *kernels;
    bool has_fma;
    bool uses_bf16; /* the processor has instructions for its products, and they are allowed */
    int threads, cores;
    int64_t spin_time;          /* how long an idle thread waits before it sleeps */
    int64_t core_cache_bytes;   /* the largest cache that a core has to itself */
    int64_t shared_cache_bytes; /* the last level, as one core sees it */
    int64_t memory_bytes;
};

extern struct fh_machine fh_machine;

/* Reads the CPU's settings. */
int fh_measure_machine(void);

/* Whether work on this many bytes would push its own output out of the caches anyway. */
static inline bool fh_exceeds_cache(int64_t bytes)
{
    return bytes >= fh_machine.shared_cache_bytes;
}
