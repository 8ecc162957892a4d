/* A simulated GPU. It keeps the rules of CUDA that a caller could get wrong unnoticed:
 *  - work is asynchronous, and a launch needs the stream's device to be current;
 *  - a call on a thread with no context would make one on GPU 0, and here aborts;
 *  - new memory holds garbage, an overlapping copy is refused, and so are a memset of pageable
 *    memory and a copy between GPUs that is no peer copy;
 *  - cudaFreeHost waits for every stream.
 * SIMULATED_GPU chooses a failure (no-card, old-driver, old-card, sticky, or wrong) or one more
 * rule: with second-only a context on GPU 0 aborts, and with strict-exit so does a call after main,
 * by when pinned memory holds garbage. With traffic, kernels count the bytes that they move. */
#include "cuda_runtime.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "accesses.h"
#include "cuda.h"
#include "mappings.h"

using moment = std::chrono::steady_clock::time_point;
using guard = std::unique_lock<std::mutex>;

struct simulated_stream {
    int device;
    std::deque<std::function<void()>> work;
    size_t submitted, finished;
    bool has_thread;
    std::condition_variable arrived;
};

struct simulated_event {
    int device;
    bool is_timed;
    simulated_stream *stream;
    size_t ticket;
    std::shared_ptr<moment> time;
};

namespace
{

constexpr int DEVICES = 2;
constexpr size_t TOTAL_BYTES = size_t{16} << 30;

/* Never destroyed, since streams may still run while the process exits. */
struct machine {
    std::mutex lock;
    std::condition_variable progress;
    std::vector<simulated_stream *> streams;
    struct allocation {
        size_t bytes;
        cudaPointerAttributes info;
    };
    std::map<char *, allocation, std::less<>> allocations;
    size_t used_bytes = 0;
    std::map<std::pair<int, void (*)()>, size_t> shared_limits;
    std::atomic<bool> is_broken{false}, has_exited{false};
};

machine &gpu()
{
    static auto *only = new machine;
    return *only;
}

/* A context is the address of its device's byte. */
char contexts[DEVICES];
thread_local char *current_context;

bool simulates(const char *failure)
{
    const char *chosen = getenv("SIMULATED_GPU");
    return chosen && strcmp(chosen, failure) == 0;
}

int current_device()
{
    if (!current_context || gpu().has_exited)
        abort();
    return static_cast<int>(current_context - contexts);
}

cudaError_t health()
{
    current_device();
    return gpu().is_broken && simulates("sticky") ? cudaErrorIllegalAddress : cudaSuccess;
}

void end_runtime()
{
    guard lock(gpu().lock);
    gpu().has_exited = true;
    for (auto &[start, allocation] : gpu().allocations)
        if (allocation.info.type == cudaMemoryTypeHost)
            memset(start, 0xdd, allocation.bytes);
}

void run_stream(simulated_stream *stream)
{
    guard lock(gpu().lock);
    while (stream->arrived.wait_for(lock, std::chrono::milliseconds(50),
                                    [&] { return !stream->work.empty(); })) {
        auto work = std::move(stream->work.front());
        stream->work.pop_front();
        lock.unlock();
        work();
        lock.lock();
        stream->finished++;
        gpu().progress.notify_all();
    }
    stream->has_thread = false;
}

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work, size_t *ticket = nullptr)
{
    if (health() != cudaSuccess)
        return health();
    if (!stream || stream->device != current_device())
        return cudaErrorInvalidResourceHandle;
    guard lock(gpu().lock);
    stream->work.push_back(std::move(work));
    stream->submitted++;
    if (ticket)
        *ticket = stream->submitted;
    stream->arrived.notify_one();
    if (!std::exchange(stream->has_thread, true))
        std::thread(run_stream, stream).detach();
    return cudaSuccess;
}

bool reach(simulated_stream *stream, const size_t &ticket, bool waits)
{
    guard lock(gpu().lock);
    size_t goal = ticket;
    if (waits)
        gpu().progress.wait(lock, [&] { return stream->finished >= goal; });
    return stream->finished >= goal;
}

cudaError_t state_of(bool is_reached)
{
    return is_reached || health() != cudaSuccess ? health() : cudaErrorNotReady;
}

cudaPointerAttributes info_of(const void *address)
{
    guard lock(gpu().lock);
    const auto *byte = static_cast<const char *>(address);
    auto after = gpu().allocations.upper_bound(byte);
    if (after == gpu().allocations.begin() ||
        byte >= std::prev(after)->first + std::prev(after)->second.bytes)
        return {cudaMemoryTypeUnregistered, -2};
    return std::prev(after)->second.info;
}

cudaError_t copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t bytes,
                      size_t rows, cudaStream_t stream)
{
    return enqueue(stream, [=] {
        for (size_t row = 0; row < rows; row++)
            memcpy(static_cast<char *>(to) + row * to_pitch,
                   static_cast<const char *>(from) + row * from_pitch, bytes);
    });
}

cudaError_t allocate(void **address, size_t bytes, cudaMemoryType type)
{
    guard lock(gpu().lock);
    if (bytes > TOTAL_BYTES - gpu().used_bytes || posix_memalign(address, 256, bytes) != 0)
        return cudaErrorMemoryAllocation;
    memset(*address, 0xcd, std::min<size_t>(bytes, 1 << 24));
    gpu().allocations[static_cast<char *>(*address)] = {bytes, {type, current_device()}};
    gpu().used_bytes += bytes;
    return cudaSuccess;
}

void release(void *address)
{
    guard lock(gpu().lock);
    gpu().used_bytes -= gpu().allocations.at(static_cast<char *>(address)).bytes;
    gpu().allocations.erase(static_cast<char *>(address));
    free(address);
}

} // namespace

std::vector<simulated::address_range> simulated::counted_memory()
{
    std::vector<address_range> ranges;
    guard lock(gpu().lock);
    if (simulates("traffic"))
        for (const auto &[start, allocation] : gpu().allocations)
            ranges.emplace_back(reinterpret_cast<uintptr_t>(start),
                                reinterpret_cast<uintptr_t>(start) + allocation.bytes);
    return ranges;
}

bool simulated::charge(int64_t bytes)
{
    guard lock(gpu().lock);
    bool fits = gpu().used_bytes + bytes <= TOTAL_BYTES;
    gpu().used_bytes += fits ? bytes : 0;
    return fits;
}

void simulated::set_mapping(char *address, size_t bytes, int device)
{
    guard lock(gpu().lock);
    if (device < 0)
        gpu().allocations.erase(address);
    else
        gpu().allocations[address] = {bytes, {cudaMemoryTypeDevice, device}};
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = reinterpret_cast<CUcontext>(current_context);
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    current_context = reinterpret_cast<char *>(context);
    return CUDA_SUCCESS;
}

cudaError_t cudaGetLastError()
{
    return cudaSuccess;
}

const char *cudaGetErrorName(cudaError_t error)
{
    return error == cudaErrorIllegalAddress ? "cudaErrorIllegalAddress" : "a simulated error";
}

const char *cudaGetErrorString(cudaError_t)
{
    return "simulated";
}

cudaError_t cudaDriverGetVersion(int *version)
{
    *version = simulates("old-driver") ? 11080 : CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = DEVICES;
    if (simulates("strict-exit"))
        atexit(end_runtime);
    return simulates("no-card") ? cudaErrorNoDevice : cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int device)
{
    *properties = {"simulated", 9, 0};
    return device < DEVICES ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr, int)
{
    *value = simulates("old-card") ? 7 : 9;
    return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned, unsigned,
                                             void *)
{
#define ENTRY(function)                                                                            \
    {                                                                                              \
#function, reinterpret_cast < void *>(function)                                            \
    }
    const std::map<std::string, void *> entries = {
        ENTRY(cuCtxGetCurrent),  ENTRY(cuCtxSetCurrent), ENTRY(cuMemAddressReserve),
        ENTRY(cuMemAddressFree), ENTRY(cuMemCreate),     ENTRY(cuMemRelease),
        ENTRY(cuMemMap),         ENTRY(cuMemUnmap),      ENTRY(cuMemSetAccess)};
    *function = entries.at(name);
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    if (gpu().has_exited || (device == 0 && simulates("second-only")))
        abort();
    current_context = &contexts[device];
    return cudaSuccess;
}

bool simulated_thread_has_context()
{
    return current_context;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *info, const void *address)
{
    *info = info_of(address);
    return health();
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t bytes, cudaStream_t stream)
{
    if (info_of(to).device != to_device || info_of(from).device != from_device)
        return cudaErrorInvalidValue;
    return copy_rows(to, bytes, from, bytes, bytes, 1, stream);
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    guard lock(gpu().lock);
    *total_bytes = TOTAL_BYTES;
    *free_bytes = TOTAL_BYTES - gpu().used_bytes;
    return cudaSuccess;
}

cudaError_t cudaMallocAsync(void **address, size_t bytes, cudaStream_t)
{
    return allocate(address, bytes, cudaMemoryTypeDevice);
}

cudaError_t cudaFreeAsync(void *address, cudaStream_t stream)
{
    return enqueue(stream, [=] { release(address); });
}

cudaError_t cudaHostAlloc(void **address, size_t bytes, unsigned)
{
    return allocate(address, bytes, cudaMemoryTypeHost);
}

cudaError_t cudaFreeHost(void *address)
{
    guard lock(gpu().lock);
    std::vector<simulated_stream *> streams = gpu().streams;
    lock.unlock();
    for (simulated_stream *stream : streams)
        cudaStreamSynchronize(stream);
    release(address);
    return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t stream)
{
    return info_of(to).type == cudaMemoryTypeUnregistered
               ? cudaErrorInvalidValue
               : enqueue(stream, [=] { memset(to, value, bytes); });
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    if (static_cast<size_t>(std::abs(static_cast<char *>(to) - static_cast<const char *>(from))) <
        bytes)
        return cudaErrorInvalidValue;
    return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t bytes, size_t rows, cudaMemcpyKind, cudaStream_t stream)
{
    cudaPointerAttributes target = info_of(to), source = info_of(from);
    if (target.type == cudaMemoryTypeDevice && source.type == cudaMemoryTypeDevice &&
        target.device != source.device)
        return cudaErrorInvalidValue;
    return copy_rows(to, to_pitch, from, from_pitch, bytes, rows, stream);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    if (flags != cudaStreamNonBlocking)
        return cudaErrorInvalidValue;
    guard lock(gpu().lock);
    *stream = gpu().streams.emplace_back(new simulated_stream{});
    (*stream)->device = current_device();
    return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return state_of(reach(stream, stream->submitted, false));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return state_of(reach(stream, stream->submitted, true));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned)
{
    return enqueue(stream, [record = *event] { reach(record.stream, record.ticket, true); });
}

cudaError_t simulate_launch(cudaStream_t stream, std::function<void()> kernel)
{
    cudaError_t error = enqueue(stream, std::move(kernel));
    gpu().is_broken = simulates("sticky");
    return error;
}

void set_simulated_shared_limit(void (*kernel)(), size_t bytes)
{
    guard lock(gpu().lock);
    gpu().shared_limits[{current_device(), kernel}] = bytes;
}

static size_t shared_limit(void (*kernel)())
{
    guard lock(gpu().lock);
    auto found = gpu().shared_limits.find({current_device(), kernel});
    return found == gpu().shared_limits.end() ? simulated::USUAL_SHARED_BYTES : found->second;
}

cudaError_t simulate_grid(void (*kernel)(), dim3 grid, dim3 block, size_t shared_bytes,
                          cudaStream_t stream, std::function<void()> thread)
{
    if (grid.x == 0 || block.x > simulated::MOST_THREADS || block.x % simulated::WARP != 0 ||
        shared_bytes > shared_limit(kernel))
        return cudaErrorInvalidValue;
    return simulate_launch(stream, [=, thread = std::move(thread)] {
        /* A wrong card loses the last block of a kernel that has dynamic shared memory. */
        bool loses = shared_bytes > 0 && grid.x > 1 && simulates("wrong");
        simulated::run_grid(grid.x - loses, block, shared_bytes, thread);
    });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    *event = new simulated_event{current_device(), !(flags & cudaEventDisableTiming), nullptr, 0,
                                 std::make_shared<moment>()};
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    delete event;
    return health();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    event->stream = stream;
    if (event->device != event->stream->device)
        return cudaErrorInvalidResourceHandle;
    return enqueue(
        stream, [time = event->time] { *time = std::chrono::steady_clock::now(); }, &event->ticket);
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return state_of(reach(event->stream, event->ticket, false));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return state_of(reach(event->stream, event->ticket, true));
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    if (!start->is_timed || !end->is_timed || start->device != end->device)
        return cudaErrorInvalidResourceHandle;
    *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
    return cudaSuccess;
}
