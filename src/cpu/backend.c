/* The CPU back end's table, and its memory: device and pinned memory are both ordinary. */
#include "cpu/backend.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/integers.h"
#include "base/settings.h"
#include "cpu/elementwise/sleef.h"
#include "cpu/kernels/matmul.h"
#include "cpu/linalg/lapack.h"
#include "cpu/machine/machine.h"
#include "cpu/pages.h"
#include "cpu/queue.h"
#include "cpu/run.h"

enum { HUGE_PAGE = 2 * FH_MIB, MAPPED_UNIT = 64 * FH_KIB, ALIGNMENT = 256 };

static int open_cpu(int *device_count)
{
    *device_count = 1;
    FH_TRY(fh_setting_integer("FOOTHILL_CPU_DEVICES", 1, FH_MAX_DEVICES, device_count));
    FH_TRY(fh_measure_machine());
    /* An executor from before aclFinalize may meet another instruction set. */
    return fh_math_functions[0].address_f32 ? fh_open_sleef() : 0;
}

static int supports(enum fh_step_kind kind)
{
    /* Which of SLEEF's functions are needed depends on the instruction set. */
    if (!fh_machine.kernels)
        FH_TRY(fh_measure_machine());
    return fh_cpu_open_library(kind);
}

static void describe(struct fh_text *text)
{
    fh_append(text, "instruction set: %s\nthreads: %d\n", fh_machine.kernels->name,
              fh_machine.threads);
    fh_describe_sleef(text);
    fh_describe_lapack(text);
    fh_append(text, "bfloat16 instructions: %s\n",
              fh_machine.uses_bf16 && fh_machine.kernels->matmul->has_pairs ? "used" : "not used");
}

static int processor_info(int device, struct fh_processor *processor)
{
    (void)device;
    *processor = (struct fh_processor){fh_machine.threads, fh_machine.shared_cache_bytes};
    return 0;
}

static int memory_info(int device, size_t *free_bytes, size_t *total_bytes)
{
    (void)device;
    *total_bytes = (size_t)fh_machine.memory_bytes;
    *free_bytes = (size_t)fh_free_host_bytes();
    return 0;
}

/* A multiple of every page size in use. */
static size_t mapped_bytes(size_t bytes)
{
    return (size_t)fh_round_up((int64_t)bytes, MAPPED_UNIT);
}

static void *map_huge_pages(size_t bytes)
{
    void *spare = fh_take_spare_mapping(mapped_bytes(bytes));
    if (spare)
        return spare;
    void *area = fh_map_aligned(mapped_bytes(bytes), HUGE_PAGE, PROT_READ | PROT_WRITE);
    if (area)
        madvise(area, mapped_bytes(bytes), MADV_HUGEPAGE);
    return area;
}

/* The checker guards pinned memory by the page. */
static void *allocate_small(size_t bytes, enum fh_memory_kind kind)
{
    void *memory;
    int64_t page = kind == FH_MEMORY_PINNED ? sysconf(_SC_PAGESIZE) : 0;
    size_t whole = (size_t)fh_round_up((int64_t)bytes, page ? page : FH_CACHE_LINE);
    return posix_memalign(&memory, page ? (size_t)page : ALIGNMENT, whole) == 0 ? memory : NULL;
}

static int allocate(int device, enum fh_memory_kind kind, size_t bytes, void **address)
{
    (void)device;
    if (!fh_take_host_bytes(bytes))
        return fh_refuse_host_bytes(bytes);
    void *memory = bytes >= HUGE_PAGE ? map_huge_pages(bytes) : allocate_small(bytes, kind);
    if (!memory) {
        fh_return_host_bytes(bytes);
        return fh_refuse_host_bytes(bytes);
    }
    *address = memory;
    return 0;
}

static void release(int device, enum fh_memory_kind kind, size_t bytes, void *address)
{
    (void)device;
    (void)kind;
    if (bytes >= HUGE_PAGE)
        fh_give_back_mapping(address, mapped_bytes(bytes));
    else
        free(address);
    fh_return_host_bytes(bytes);
}

static int transfer(int device, const struct fh_step *step)
{
    (void)device;
    fh_cpu_run(step, NULL);
    return 0;
}

const struct fh_backend fh_cpu_backend = {
    .version = FH_BACKEND_VERSION,
    .name = "cpu",
    .reaches_any_memory = true,
    .supports = supports,
    .open = open_cpu,
    .describe = describe,
    .processor_info = processor_info,
    .memory_info = memory_info,
    .allocate = allocate,
    .release = release,
    .paging = &fh_cpu_paging,
    .transfer = transfer,
    .takes_whole = fh_cpu_takes_whole,
    .prepare = fh_cpu_prepare,
    .queue_create = fh_cpu_queue_create,
    .queue_destroy = fh_cpu_queue_destroy,
    .queue_wait = fh_cpu_queue_wait,
    .queue_throttle = fh_cpu_queue_throttle,
    .submit_steps = fh_cpu_submit_steps,
    .submit_wait = fh_cpu_submit_wait,
    .submit_call = fh_cpu_submit_call,
    .submit_event = fh_cpu_submit_event,
    .event_wait = fh_cpu_event_wait,
    .event_elapsed = fh_cpu_event_elapsed,
    .event_destroy = fh_cpu_event_destroy,
};
