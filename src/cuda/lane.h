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
};

/* Each queues a plan of some kernels. */
int run_fill(const lane &lane, const fh_plan &plan);
int run_map(const lane &lane, const fh_plan &plan);
int run_formula(const lane &lane, const fh_plan &plan);
int run_put(const lane &lane, const fh_plan &plan);
int run_transfer(cudaStream_t stream, const fh_plan &plan);

int put_scratch_bytes(const fh_plan &plan, int64_t *bytes);

} // namespace foothill
