/* Where a plan runs, and how its kernels tell of a bad index without the host waiting. */
#pragma once

#include "cuda/common.h"

namespace foothill
{

constexpr unsigned long long NO_POSITION = ~0ULL;

/* In device memory, one for each stream. */
struct lane_state {
    unsigned long long first_bad; /* of the plan that is running, or NO_POSITION */
    unsigned is_stopped;
};

/* In pinned memory: a ring that the device writes and the host reads. A full one takes no more,
 * which loses little, since a synchronise reports only the first failure that it covers. */
struct mailbox {
    static constexpr unsigned SIZE = 256;
    volatile unsigned written, read;
    fh_fault faults[SIZE];
};

struct lane {
    cudaStream_t stream;
    lane_state *state;
    mailbox *mail;
    uint64_t launch;
    bool stops_on_fault;
    bool is_guarded; /* kernels do nothing while the state has a bad position */
    void **blas;     /* the stream's cuBLAS handle, once it has needed one */
};

/* Each queues a plan of some kernels. */
int run_fill(const lane &lane, const fh_plan &plan);
int run_map(const lane &lane, const fh_plan &plan);
int run_formula(const lane &lane, const fh_plan &plan);
int run_put(const lane &lane, const fh_plan &plan);
int run_gather(const lane &lane, const fh_plan &plan);
int run_scatter(const lane &lane, const fh_plan &plan);
int run_list(const lane &lane, const fh_plan &plan);
int run_compact(const lane &lane, const fh_plan &plan);
int run_reduce(const lane &lane, const fh_plan &plan);
int run_scan(const lane &lane, const fh_plan &plan);
int run_normalise(const lane &lane, const fh_plan &plan);
int run_product(const lane &lane, const fh_plan &plan);
int run_transfer(cudaStream_t stream, const fh_plan &plan);

int put_scratch_bytes(const fh_plan &plan, int64_t *bytes);
int scatter_scratch_bytes(const fh_plan &plan, int64_t *bytes);
int64_t compact_scratch_bytes(const fh_plan &plan);
int64_t partials_bytes(const fh_plan &plan); /* of a reduction or a scan */
int open_cublas();

/* The workspace may start at any address, so each that asks for scratch asks for this much more. */
inline char *aligned_scratch(char *scratch)
{
    return scratch + -reinterpret_cast<uintptr_t>(scratch) % FH_WORKSPACE_ALIGNMENT;
}

} // namespace foothill
