/* gcc compiles the kernels with -fsanitize=thread, which puts a call before each access, and this
 * file takes those calls in place of the sanitizer's library. Shared memory is the module's
 * thread-local storage. */
#include "accesses.h"

#include <algorithm>
#include <atomic>
#include <link.h>

#include "base/compiler.h"

namespace simulated
{
namespace
{

constexpr unsigned WHOLE_WARP = 1 << 14, WHOLE_BLOCK = 1 << 15;
/* Memory moves in sectors. The cache is one block's share of a level 2 cache that a thousand use.
 */
constexpr int64_t SECTOR_BYTES = 32, CACHE_SECTORS = (64 << 10) / SECTOR_BYTES;

thread_local shadow_memory *watcher;
alignas(16) thread_local char dynamic_memory[MOST_SHARED_BYTES];
std::atomic<int64_t> bytes_moved;
std::atomic<int> watcher_count; /* which is quicker to read */

address_range thread_local_storage()
{
    address_range found = {reinterpret_cast<uintptr_t>(dynamic_memory), 0};
    auto visit = [](dl_phdr_info *module, size_t, void *data) {
        auto &range = *static_cast<address_range *>(data);
        auto start = reinterpret_cast<uintptr_t>(module->dlpi_tls_data);
        for (const auto *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
             part++)
            if (part->p_type == PT_TLS && start && range.first - start < part->p_memsz)
                range = {start, start + part->p_memsz};
        return static_cast<int>(range.second != 0);
    };
    dl_iterate_phdr(visit, &found);
    return found;
}

bool holds(address_range range, uintptr_t address)
{
    return address >= range.first && address < range.second;
}

} // namespace

char *dynamic_shared_memory()
{
    return dynamic_memory;
}

void shadow_memory::begin_grid(size_t dynamic_bytes)
{
    static thread_local address_range storage = thread_local_storage();
    auto start = reinterpret_cast<uintptr_t>(dynamic_memory);
    shared = storage;
    unasked = {start + dynamic_bytes, start + sizeof dynamic_memory};
    histories.resize(shared.second - shared.first);
    counted = counted_memory();
    blocks_without_sharing = 0;
    watcher = this;
    watcher_count++;
}

static void stop_watching()
{
    watcher_count -= std::exchange(watcher, nullptr) != nullptr;
}

void shadow_memory::end_grid()
{
    stop_watching();
    bytes_moved += std::exchange(misses, 0) * SECTOR_BYTES;
    last_use.clear();
}

void shadow_memory::begin_block()
{
    /* Watching is slow, and a kernel whose first blocks share nothing has nothing to find. */
    constexpr int ENOUGH_BLOCKS = 64;
    if (blocks_without_sharing++ == ENOUGH_BLOCKS && counted.empty())
        stop_watching();
    block_start = block_barrier = ++now;
}

void shadow_memory::order_block()
{
    block_barrier = ++now;
}

void shadow_memory::order_warp()
{
    warp_barriers[thread / WARP] = ++now;
}

bool shadow_memory::races(access earlier) const
{
    if (earlier.time < block_barrier || earlier.who == static_cast<unsigned>(thread))
        return false;
    bool is_in_warp = (earlier.who & ~WHOLE_WARP) / WARP == static_cast<unsigned>(thread / WARP);
    return !is_in_warp || earlier.time >= warp_barriers[thread / WARP];
}

void shadow_memory::note_shared(uintptr_t address, size_t bytes, bool writes)
{
    if (holds(unasked, address + bytes - 1))
        trap("it goes past the shared memory of its launch");
    blocks_without_sharing = INT32_MIN;
    history *first = &histories[address - shared.first];
    for (history *byte = first; byte < first + bytes; byte++) {
        if (races(byte->write) || (writes && races(byte->read)))
            trap("a barrier is missing: it %s shared memory that another thread has %s",
                 writes ? "writes" : "reads", races(byte->write) ? "written" : "read");
        if (!writes && byte->write.time < block_start)
            trap("it reads shared memory that its block has not written");
        access &latest = writes ? byte->write : byte->read;
        unsigned who = thread;
        if (!writes && races(latest))
            who |= (latest.who & ~WHOLE_WARP) / WARP == who / WARP ? WHOLE_WARP : WHOLE_BLOCK;
        latest.time = now;
        latest.who = who;
    }
}

void shadow_memory::count(uintptr_t address, size_t bytes, bool writes)
{
    if (std::none_of(counted.begin(), counted.end(),
                     [&](address_range range) { return holds(range, address); }))
        return;
    for (uintptr_t sector = address / SECTOR_BYTES; sector * SECTOR_BYTES < address + bytes;
         sector++) {
        auto [use, is_new] = last_use.try_emplace(2 * sector + writes);
        misses += is_new || misses - use->second > CACHE_SECTORS;
        use->second = misses;
    }
}

void shadow_memory::note(uintptr_t address, size_t bytes, bool writes)
{
    if (holds(shared, address))
        note_shared(address, bytes, writes);
    else if (!counted.empty())
        count(address, bytes, writes);
}

#ifdef WATCHES_ACCESSES
static void watch(const void *address, size_t bytes, bool writes)
{
    if (watcher_count.load(std::memory_order_relaxed) > 0 && watcher)
        watcher->note(reinterpret_cast<uintptr_t>(address), bytes, writes);
}

// NOLINTBEGIN(bugprone-reserved-identifier)
#define WATCH(bytes)                                                                               \
    void __tsan_read##bytes(void *address)                                                         \
    {                                                                                              \
        watch(address, bytes, false);                                                              \
    }                                                                                              \
    void __tsan_write##bytes(void *address)                                                        \
    {                                                                                              \
        watch(address, bytes, true);                                                               \
    }

extern "C" {
WATCH(1)
WATCH(2)
WATCH(4)
WATCH(8)
WATCH(16)

void __tsan_read_range(void *address, long bytes)
{
    watch(address, bytes, false);
}

void __tsan_write_range(void *address, long bytes)
{
    watch(address, bytes, true);
}

unsigned __tsan_atomic32_load(const volatile void *address, int)
{
    return __atomic_load_n(static_cast<const volatile unsigned *>(address), __ATOMIC_ACQUIRE);
}

void __tsan_atomic32_store(volatile void *address, unsigned value, int)
{
    __atomic_store_n(static_cast<volatile unsigned *>(address), value, __ATOMIC_RELEASE);
}

void __tsan_init()
{
}

/* Since the last call, with SIMULATED_GPU=traffic. */
FH_SHARED int64_t simulated_bytes_moved()
{
    return bytes_moved.exchange(0);
}
}
// NOLINTEND(bugprone-reserved-identifier)
#endif

} // namespace simulated
