/* The CUDA back end's table, its start and its memory. */
#include <cstdlib>
#include <mutex>

#include "cuda/queue.h"
#include "cuda/stream_context.h"

namespace foothill
{

namespace
{

/* The driver's calls on a thread's context, which the runtime does not offer. */
int (*get_context)(void **context);
int (*set_context)(void *context);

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
    has_entered = get_context(&saved) == 0;
    CUDA_TRY(cudaSetDevice(device));
    return 0;
}

device_scope::~device_scope()
{
    if (has_entered)
        set_context(saved);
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

template <class Function> int find_in_driver(const char *name, Function *function)
{
    void *address = nullptr;
    CUDA_TRY(cudaGetDriverEntryPointByVersion(name, &address, CUDART_VERSION / 1000 * 1000,
                                              cudaEnableDefault, nullptr));
    memcpy(function, &address, sizeof address);
    return address ? 0 : FH_FAIL(ACL_ERROR_RT_NO_DEVICE, "the NVIDIA driver has no %s", name);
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
    FH_TRY(find_in_driver("cuCtxGetCurrent", &get_context));
    return find_in_driver("cuCtxSetCurrent", &set_context);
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

/* cudaFreeHost waits for every stream, so freed blocks are kept in a list until all are idle. */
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

/* Device memory is from the stream-ordered allocator, because cudaFree waits for every stream.
 * Its pool keeps nothing back, so what is freed shows as free: clients have pools of their own. */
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
    cudaStream_t stream;
    FH_TRY(find_own_stream(device, &stream));
    CUDA_TRY(cudaMallocAsync(address, bytes, stream));
    CUDA_TRY(cudaStreamSynchronize(stream));
    return 0;
}

void release(int device, fh_memory_kind kind, size_t, void *address)
{
    device_scope scope;
    cudaStream_t stream;
    if (scope.enter(device) != 0)
        return;
    if (kind == FH_MEMORY_PINNED) {
        release_pinned(address);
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

int supports(fh_step_kind kind)
{
    const step_kernels *kernels = kernels_of(kind);
    return kernels && kernels->open_library ? kernels->open_library() : 0;
}

bool takes_whole(const fh_step *step)
{
    const step_kernels *kernels = kernels_of(step->kind);
    return kernels && (!kernels->takes || kernels->takes(step));
}

int prepare(const fh_step *step, int64_t *bytes)
{
    *bytes = 0;
    FH_TRY(supports(step->kind));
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
