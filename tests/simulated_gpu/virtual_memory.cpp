/* Simulated virtual memory, in one sparse file. As in CUDA, a mapping is a whole allocation, and
 * cannot be used before its access is set. */
#include <fcntl.h>
#include <map>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>

#include "cuda.h"
#include "mappings.h"

namespace
{

constexpr size_t GRANULARITY = size_t{2} << 20;

struct allocation {
    size_t bytes;
    int device, references;
};

struct driver {
    std::mutex lock;
    int file = memfd_create("simulated GPU", MFD_CLOEXEC);
    off_t end = GRANULARITY;
    std::map<CUmemGenericAllocationHandle, allocation> allocations; /* by offset in the file */
    std::map<CUdeviceptr, CUmemGenericAllocationHandle> mappings;
};

driver &state()
{
    static auto *only = new driver;
    return *only;
}

char *pointer(CUdeviceptr address)
{
    return reinterpret_cast<char *>(address); // NOLINT(performance-no-int-to-ptr)
}

void *reserve(char *address, size_t bytes, int flags)
{
    return mmap(address, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1,
                0);
}

void drop(CUmemGenericAllocationHandle handle)
{
    allocation &own = state().allocations.at(handle);
    if (--own.references > 0)
        return;
    auto bytes = static_cast<off_t>(own.bytes);
    fallocate(state().file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(handle),
              bytes);
    simulated::charge(-bytes);
    state().allocations.erase(handle);
}

} // namespace

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t bytes, size_t alignment, CUdeviceptr,
                             unsigned long long)
{
    alignment = alignment ? alignment : GRANULARITY;
    if (bytes % GRANULARITY != 0 || (alignment & (alignment - 1)) != 0)
        return CUDA_ERROR_INVALID_VALUE;
    void *start = reserve(nullptr, bytes + alignment, 0);
    if (start == MAP_FAILED)
        return CUDA_ERROR_OUT_OF_MEMORY;
    size_t skipped = -reinterpret_cast<size_t>(start) % alignment;
    *address = reinterpret_cast<size_t>(start) + skipped;
    munmap(start, skipped);
    munmap(pointer(*address + bytes), alignment - skipped);
    return CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes)
{
    return munmap(pointer(address), bytes) == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t bytes,
                     const CUmemAllocationProp *properties, unsigned long long)
{
    if (bytes % GRANULARITY != 0 || properties->type != CU_MEM_ALLOCATION_TYPE_PINNED ||
        properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE)
        return CUDA_ERROR_INVALID_VALUE;
    std::lock_guard<std::mutex> guard(state().lock);
    auto size = static_cast<off_t>(bytes);
    if (ftruncate(state().file, state().end + size) != 0 || !simulated::charge(size))
        return CUDA_ERROR_OUT_OF_MEMORY;
    *handle = state().end;
    state().end += size;
    state().allocations[*handle] = {bytes, properties->location.id, 1};
    return CUDA_SUCCESS;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle)
{
    std::lock_guard<std::mutex> guard(state().lock);
    drop(handle);
    return CUDA_SUCCESS;
}

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long)
{
    std::lock_guard<std::mutex> guard(state().lock);
    allocation &own = state().allocations.at(handle);
    if (offset != 0 || bytes != own.bytes || address % GRANULARITY != 0 ||
        !state().mappings.emplace(address, handle).second)
        return CUDA_ERROR_INVALID_VALUE;
    own.references++;
    simulated::set_mapping(pointer(address), bytes, own.device);
    return mmap(pointer(address), bytes, PROT_NONE, MAP_SHARED | MAP_FIXED, state().file,
                static_cast<off_t>(handle)) == MAP_FAILED
               ? CUDA_ERROR_OUT_OF_MEMORY
               : CUDA_SUCCESS;
}

CUresult cuMemUnmap(CUdeviceptr address, size_t bytes)
{
    std::lock_guard<std::mutex> guard(state().lock);
    auto found = state().mappings.find(address);
    if (found == state().mappings.end() || state().allocations.at(found->second).bytes != bytes)
        return CUDA_ERROR_INVALID_VALUE;
    reserve(pointer(address), bytes, MAP_FIXED);
    simulated::set_mapping(pointer(address), bytes, -1);
    drop(found->second);
    state().mappings.erase(found);
    return CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc *access, size_t)
{
    std::lock_guard<std::mutex> guard(state().lock);
    if (access->flags != CU_MEM_ACCESS_FLAGS_PROT_READWRITE ||
        access->location.id != state().allocations.at(state().mappings.at(address)).device)
        return CUDA_ERROR_INVALID_VALUE;
    mprotect(pointer(address), bytes, PROT_READ | PROT_WRITE);
    return CUDA_SUCCESS;
}
