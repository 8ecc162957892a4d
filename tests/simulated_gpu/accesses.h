/* Watches every load and store of a kernel: for races in shared memory, and to count bytes. */
#pragma once

#include <unordered_map>
#include <utility>

#include "device.h"

namespace simulated
{

using address_range = std::pair<uintptr_t, uintptr_t>;

/* The device's allocations if SIMULATED_GPU is `traffic`, and else none. */
std::vector<address_range> counted_memory();

class shadow_memory
{
  public:
    int thread = 0;

    void begin_grid(size_t dynamic_bytes);
    void end_grid();
    void begin_block();
    void order_block();
    void order_warp();
    void note(uintptr_t address, size_t bytes, bool writes);

  private:
    /* `who` is a thread, or for several readers WHOLE_WARP or WHOLE_BLOCK past one of them. */
    struct access {
        uint64_t time : 48, who : 16;
    };
    struct history {
        access write, read;
    };

    bool races(access earlier) const;
    void note_shared(uintptr_t address, size_t bytes, bool writes);
    void count(uintptr_t address, size_t bytes, bool writes);

    address_range shared,
        unasked; /* the second is dynamic memory that the launch did not ask for */
    std::vector<history> histories;
    int64_t blocks_without_sharing = 0; /* negative once one has shared */
    /* Time advances at each barrier. */
    uint64_t now = 0, block_start = 0, block_barrier = 0, warp_barriers[MOST_THREADS / WARP] = {};

    std::vector<address_range> counted;
    std::unordered_map<uintptr_t, int64_t> last_use; /* of each sector, as a number of misses */
    int64_t misses = 0;
};

} // namespace simulated
