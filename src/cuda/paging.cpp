/* Virtual memory. CUDA maps only the whole of an allocation, and AscendCL any of its pages, so each
 * page is an allocation of its own. */
#include <cstdlib>

#include "cuda/driver.h"

#define DRIVER_TRY(call) FH_TRY(status_of_driver(driver.call, #call))

namespace foothill
{
namespace
{

struct physical_pages {
    int device;
    size_t count;
    CUmemGenericAllocationHandle *handles;
};

int status_of_driver(CUresult result, const char *call)
{
    bool lacks_memory = result == CUDA_ERROR_OUT_OF_MEMORY;
    return result == CUDA_SUCCESS ? 0
                                  : FH_FAIL(lacks_memory ? ACL_ERROR_RT_MEMORY_ALLOCATION
                                                         : ACL_ERROR_RT_INTERNAL_ERROR,
                                            "%s%.*s failed with CUDA's error %d",
                                            lacks_memory ? "there is not enough memory: " : "",
                                            static_cast<int>(strcspn(call, "(")), call, result);
}

CUdeviceptr on_device(void *address)
{
    return reinterpret_cast<uintptr_t>(address);
}

int reserve(size_t bytes, size_t alignment, void **address)
{
    CUdeviceptr start;
    DRIVER_TRY(cuMemAddressReserve(&start, bytes, alignment, 0, 0));
    memcpy(address, &start, sizeof start);
    return 0;
}

void unreserve(void *address, size_t bytes)
{
    driver.cuMemAddressFree(on_device(address), bytes);
}

void destroy(void *pages, size_t)
{
    auto *own = static_cast<physical_pages *>(pages);
    for (size_t i = 0; i < own->count; i++)
        driver.cuMemRelease(own->handles[i]);
    free(own);
}

int add_pages(physical_pages &own, size_t count)
{
    CUmemAllocationProp properties = {};
    properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, own.device};
    for (; own.count < count; own.count++)
        DRIVER_TRY(cuMemCreate(&own.handles[own.count], FH_PAGE_BYTES, &properties, 0));
    return 0;
}

int create(int device, size_t bytes, void **pages)
{
    device_scope scope;
    size_t count = bytes / FH_PAGE_BYTES, free_bytes, total_bytes;
    FH_TRY(scope.enter(device));
    CUDA_TRY(cudaMemGetInfo(&free_bytes, &total_bytes));
    if (bytes > free_bytes)
        return FH_FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION, "there is not enough memory for %zu bytes",
                       bytes);
    auto *own = static_cast<physical_pages *>(
        malloc(sizeof(physical_pages) + count * sizeof(CUmemGenericAllocationHandle)));
    if (!own)
        return fh_out_of_memory("the list of an allocation's pages");
    *own = {device, 0, reinterpret_cast<CUmemGenericAllocationHandle *>(own + 1)};
    int status = add_pages(*own, count);
    if (status == 0)
        *pages = own;
    else
        destroy(own, bytes);
    return status;
}

int unmap(void *address, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += FH_PAGE_BYTES)
        DRIVER_TRY(cuMemUnmap(on_device(address) + done, FH_PAGE_BYTES));
    return 0;
}

int map_pages(const physical_pages &own, void *address, size_t bytes, size_t offset, size_t &done)
{
    for (; done < bytes; done += FH_PAGE_BYTES)
        DRIVER_TRY(cuMemMap(on_device(address) + done, FH_PAGE_BYTES, 0,
                            own.handles[(offset + done) / FH_PAGE_BYTES], 0));
    CUmemAccessDesc access = {{CU_MEM_LOCATION_TYPE_DEVICE, own.device},
                              CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    DRIVER_TRY(cuMemSetAccess(on_device(address), bytes, &access, 1));
    return 0;
}

int map(void *address, size_t bytes, void *pages, size_t offset)
{
    const auto &own = *static_cast<physical_pages *>(pages);
    device_scope scope;
    size_t done = 0;
    FH_TRY(scope.enter(own.device));
    int status = map_pages(own, address, bytes, offset, done);
    if (status != 0)
        unmap(address, done);
    return status;
}

} // namespace

const fh_paging paging = {reserve, unreserve, create, destroy, map, unmap};

} // namespace foothill
