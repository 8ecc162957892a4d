/* The CUDA back end's table, its start and its memory. */
#include <cstdlib>
#include <mutex>

#include "cuda/driver.h"
#include "cuda/library.h"
#include "cuda/queue.h"

namespace foothill
{

namespace
{

/* CUDA's sticky errors, after which the process must be started again. */
bool spoils_the_context(cudaError_t error)
{
    const cudaError_t sticky[] = {
        cudaErrorIllegalAddress,      cudaErrorLaunchTimeout,      cudaErrorAssert,
        cudaErrorHardwareStackError,  cudaErrorIllegalInstruction, cudaErrorMisalignedAddress,
        cudaErrorInvalidAddressSpace, cudaErrorInvalidPc,          cudaErrorLaunchFailure};
    return std::find(std::begin(sticky), std::end(sticky), error) != std::end(sticky);
}

} // namespace

int device_scope::enter(int device)
{
    has_entered = driver.cuCtxGetCurrent(&saved) == CUDA_SUCCESS;
    CUDA_TRY(cudaSetDevice(device));
    return 0;
}

device_scope::~device_scope()
{
    if (has_entered)
        driver.cuCtxSetCurrent(saved);
}

int report_failure(cudaError_t error, const char *call)
{
    cudaGetLastError(); /* which clears it */
    bool is_sticky = spoils_the_context(error);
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
    int version = 0, needed = CUDART_VERSION / 1000;
    cudaDriverGetVersion(&version);
    if (version == 0)
        return FH_FAIL(ACL_ERROR_RT_NO_DEVICE,
                       "FOOTHILL_BACKEND is cuda, but there is no NVIDIA driver (libcuda.so.1)");
    if (version / 1000 < needed)
        return FH_FAIL(ACL_ERROR_RT_NO_DEVICE,
                       "FOOTHILL_BACKEND is cuda, but the NVIDIA driver is for CUDA %d and the "
                       "module needs %d",
                       version / 1000, needed);
    return 0;
}

int open_cuda(int *device_count)
{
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
    return open_driver();
}

/* For work outside the queues. CUDA's stream for each thread would wait for its default stream, and
 * so for whatever the program or a library has put there. In a scope of the device. */
int find_own_stream(int device, cudaStream_t *stream)
{
    static std::mutex lock;
    static cudaStream_t streams[FH_MAX_DEVICES];
    std::lock_guard<std::mutex> guard(lock);
    if (!streams[device])
        CUDA_TRY(cudaStreamCreateWithFlags(&streams[device], cudaStreamNonBlocking));
    *stream = streams[device];
    return 0;
}

void describe(fh_text *text)
{
    int version = 0;
    cudaDriverGetVersion(&version);
    fh_append(text, "CUDA: %d.%d, with a driver for %d.%d\n", CUDART_VERSION / 1000,
              CUDART_VERSION % 1000 / 10, version / 1000, version % 1000 / 10);
    cudaDeviceProp card;
    for (int device = 0; cudaGetDeviceProperties(&card, device) == cudaSuccess && device < 2;
         device++)
        fh_append(text, "GPU %d: %.40s, compute capability %d.%d\n", device, card.name, card.major,
                  card.minor);
    cudaGetLastError(); /* which clears that of the number past the last */
    describe_cublas(text);
    describe_cudnn(text);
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

/* Freed pinned blocks, in lists that are linked through their first bytes. Small ones are kept for
 * good, in sizes that are powers of two, since a launch takes one for its constants and pinning is
 * slow. cudaFreeHost waits for every stream, so large ones are kept until all are idle. */
class pinned_blocks
{
  public:
    static size_t rounded(size_t bytes)
    {
        return list_of(bytes) < LARGE ? LEAST_BYTES << list_of(bytes) : bytes;
    }

    void *take(size_t bytes)
    {
        std::lock_guard<std::mutex> guard(lock);
        if (list_of(bytes) < LARGE)
            return pop(list_of(bytes));
        release_large();
        return nullptr;
    }

    void give(void *block, size_t bytes)
    {
        std::lock_guard<std::mutex> guard(lock);
        memcpy(block, &lists[list_of(bytes)], sizeof block);
        lists[list_of(bytes)] = block;
        release_large();
    }

  private:
    static constexpr size_t LEAST_BYTES = 256;
    static constexpr int LARGE = 9;

    static int list_of(size_t bytes)
    {
        int list = 0;
        while (list < LARGE && LEAST_BYTES << list < bytes)
            list++;
        return list;
    }

    void *pop(int list)
    {
        void *block = lists[list];
        if (block)
            memcpy(&lists[list], block, sizeof block);
        return block;
    }

    void release_large()
    {
        if (lists[LARGE] && every_queue_is_idle())
            while (void *block = pop(LARGE))
                cudaFreeHost(block);
    }

    std::mutex lock;
    void *lists[LARGE + 1] = {};
} pinned;

/* Device memory is from the stream-ordered allocator, because cudaFree waits for every stream.
 * Its pool keeps nothing back, so what is freed shows as free: clients have pools of their own. */
int allocate(int device, fh_memory_kind kind, size_t bytes, void **address)
{
    device_scope scope;
    FH_TRY(scope.enter(device));
    if (kind == FH_MEMORY_PINNED) {
        *address = pinned.take(bytes);
        if (!*address)
            CUDA_TRY(cudaHostAlloc(address, pinned_blocks::rounded(bytes),
                                   cudaHostAllocPortable | cudaHostAllocMapped));
        return 0;
    }
    cudaStream_t stream;
    FH_TRY(find_own_stream(device, &stream));
    CUDA_TRY(cudaMallocAsync(address, bytes, stream));
    CUDA_TRY(cudaStreamSynchronize(stream));
    return 0;
}

void release(int device, fh_memory_kind kind, size_t bytes, void *address)
{
    device_scope scope;
    cudaStream_t stream;
    if (scope.enter(device) != 0)
        return;
    if (kind == FH_MEMORY_PINNED) {
        pinned.give(address, bytes);
    } else if (find_own_stream(device, &stream) == 0) {
        cudaFreeAsync(address, stream);
        cudaStreamSynchronize(stream);
    }
}

/* Not cudaMemcpy, which may return before a copy to the device has arrived. */
int transfer(int device, const fh_step *step)
{
    device_scope scope;
    cudaStream_t stream;
    FH_TRY(scope.enter(device));
    FH_TRY(find_own_stream(device, &stream));
    FH_TRY(run_transfer(stream, *step));
    CUDA_TRY(cudaStreamSynchronize(stream));
    return 0;
}

/* Where a library is absent, kernels of our own stand in. */
int supports(fh_step_kind)
{
    return 0;
}

bool takes_whole(const fh_step *step)
{
    const step_kernels *kernels = kernels_of(step->kind);
    return kernels && (!kernels->takes || kernels->takes(step));
}

int prepare(const fh_step *step, int64_t *bytes)
{
    *bytes = 0;
    const step_kernels &runner = *kernels_of(step->kind);
    return runner.measure_scratch ? runner.measure_scratch(*step, bytes) : 0;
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
    table.paging = &paging;
    table.transfer = transfer;
    table.takes_whole = takes_whole;
    table.prepare = prepare;
    table.queue_create = queue_create;
    table.queue_destroy = queue_destroy;
    table.queue_wait = queue_wait;
    table.queue_throttle = queue_throttle;
    table.submit_steps = submit_steps;
    table.submit_wait = submit_wait;
    table.submit_call = submit_call;
    table.submit_event = submit_event;
    table.event_wait = event_wait;
    table.event_elapsed = event_elapsed;
    table.event_destroy = event_destroy;
    return table;
}

} // namespace
} // namespace foothill

extern "C" FH_SHARED const fh_backend fh_cuda_backend = foothill::make_table();
