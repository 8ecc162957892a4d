/* The CUDA back end's table, its start and its memory. */
#include <cstdlib>
#include <mutex>

#include "cuda/lane.h"
#include "cuda/queue.h"

namespace foothill
{

int report_failure(cudaError_t error, const char *call)
{
    /* That clears an ordinary error. One that a kernel caused comes straight back. */
    cudaGetLastError();
    bool is_sticky = cudaGetLastError() != cudaSuccess;
    int code = error == cudaErrorMemoryAllocation ? ACL_ERROR_RT_MEMORY_ALLOCATION
                                                  : ACL_ERROR_RT_INTERNAL_ERROR;
    return FH_FAIL(code, "%s%.*s failed with %s (%s)%s",
                   error == cudaErrorMemoryAllocation ? "there is not enough memory: " : "",
                   static_cast<int>(strcspn(call, "(")), call, cudaGetErrorName(error),
                   cudaGetErrorString(error),
                   is_sticky ? "; CUDA will refuse all further work in this process" : "");
}

namespace
{

int check_driver()
{
    int driver = 0, needed = CUDART_VERSION / 1000;
    cudaDriverGetVersion(&driver);
    if (driver == 0)
        return FH_FAIL(ACL_ERROR_RT_NO_DEVICE,
                       "FOOTHILL_BACKEND is cuda, but there is no NVIDIA driver (libcuda.so.1)");
    if (driver / 1000 < needed)
        return FH_FAIL(ACL_ERROR_RT_NO_DEVICE,
                       "FOOTHILL_BACKEND is cuda, but the NVIDIA driver is for CUDA %d and the "
                       "module needs %d",
                       driver / 1000, needed);
    return 0;
}

int open_cuda(int *device_count)
{
    /* Loading a kernel at its first launch may wait for a stream that a callback holds. */
    setenv("CUDA_MODULE_LOADING", "EAGER", 0);
    FH_TRY(check_driver());
    cudaError_t error = cudaGetDeviceCount(device_count);
    if (error != cudaSuccess || *device_count == 0)
        return FH_FAIL(ACL_ERROR_RT_NO_DEVICE,
                       "FOOTHILL_BACKEND is cuda, but the driver has no GPU to offer (%s); see "
                       "nvidia-smi and CUDA_VISIBLE_DEVICES",
                       cudaGetErrorString(error));
    *device_count = std::min<int>(*device_count, FH_MAX_DEVICES);
    for (int device = 0; device < *device_count; device++) {
        int major;
        CUDA_TRY(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device));
        if (major < 8)
            return FH_FAIL(ACL_ERROR_RT_NO_DEVICE,
                           "GPU %d has compute capability %d, and the module needs 8; hide it with "
                           "CUDA_VISIBLE_DEVICES",
                           device, major);
    }
    return 0;
}

void describe(fh_text *text)
{
    int driver = 0;
    cudaDriverGetVersion(&driver);
    fh_append(text, "CUDA: %d.%d, with a driver for %d.%d\n", CUDART_VERSION / 1000,
              CUDART_VERSION % 1000 / 10, driver / 1000, driver % 1000 / 10);
}

int processor_info(int device, fh_processor *processor)
{
    int cores, cache_bytes;
    CUDA_TRY(cudaDeviceGetAttribute(&cores, cudaDevAttrMultiProcessorCount, device));
    CUDA_TRY(cudaDeviceGetAttribute(&cache_bytes, cudaDevAttrL2CacheSize, device));
    *processor = {cores, cache_bytes};
    return 0;
}

int memory_info(int device, size_t *free_bytes, size_t *total_bytes)
{
    device_scope scope;
    FH_TRY(scope.enter(device));
    CUDA_TRY(cudaMemGetInfo(free_bytes, total_bytes));
    return 0;
}

/* cudaFreeHost waits for every stream, so freed blocks are chained up until none has work. */
void release_pinned(void *address)
{
    static std::mutex lock;
    static void *chain;
    std::lock_guard<std::mutex> guard(lock);
    if (address) {
        memcpy(address, &chain, sizeof chain);
        chain = address;
    }
    if (!chain || !every_queue_is_idle())
        return;
    while (void *block = chain) {
        memcpy(&chain, block, sizeof chain);
        cudaFreeHost(block);
    }
}

/* Device memory is from the stream-ordered allocator, because cudaFree waits for every stream. */
int allocate(int device, fh_memory_kind kind, size_t bytes, void **address)
{
    device_scope scope;
    FH_TRY(scope.enter(device));
    if (kind == FH_MEMORY_PINNED) {
        release_pinned(nullptr);
        CUDA_TRY(cudaHostAlloc(address, std::max(bytes, sizeof(void *)),
                               cudaHostAllocPortable | cudaHostAllocMapped));
        return 0;
    }
    CUDA_TRY(cudaMallocAsync(address, bytes, cudaStreamPerThread));
    CUDA_TRY(cudaStreamSynchronize(cudaStreamPerThread));
    return 0;
}

void release(int device, fh_memory_kind kind, size_t, void *address)
{
    device_scope scope;
    if (scope.enter(device) != 0)
        return;
    if (kind == FH_MEMORY_PINNED) {
        release_pinned(address);
    } else {
        cudaFreeAsync(address, cudaStreamPerThread);
        cudaStreamSynchronize(cudaStreamPerThread);
    }
}

/* Not cudaMemcpy, which may return before a copy to the device has arrived. */
int transfer(int device, const fh_plan *plan)
{
    device_scope scope;
    FH_TRY(scope.enter(device));
    FH_TRY(run_transfer(cudaStreamPerThread, *plan));
    CUDA_TRY(cudaStreamSynchronize(cudaStreamPerThread));
    return 0;
}

int supports(fh_step_kind kind)
{
    return step_of(kind).open_library ? step_of(kind).open_library() : 0;
}

int prepare(const fh_plan *plan, int64_t *bytes)
{
    *bytes = 0;
    FH_TRY(supports(plan->kind));
    const step &runner = step_of(plan->kind);
    return runner.measure_scratch ? runner.measure_scratch(*plan, bytes) : 0;
}

constexpr fh_backend make_table()
{
    fh_backend table = {};
    table.version = FH_BACKEND_VERSION;
    table.name = "cuda";
    table.supports = supports;
    table.open = open_cuda;
    table.describe = describe;
    table.processor_info = processor_info;
    table.memory_info = memory_info;
    table.allocate = allocate;
    table.release = release;
    table.transfer = transfer;
    table.prepare = prepare;
    table.queue_create = queue_create;
    table.queue_destroy = queue_destroy;
    table.queue_wait = queue_wait;
    table.submit_steps = submit_steps;
    table.submit_wait = submit_wait;
    table.submit_call = submit_call;
    table.submit_marker = submit_marker;
    table.marker_wait = marker_wait;
    table.marker_elapsed = marker_elapsed;
    table.marker_destroy = marker_destroy;
    return table;
}

} // namespace
} // namespace foothill

extern "C" FH_SHARED const fh_backend fh_cuda_backend = foothill::make_table();
