/* The CPU back end's table, and its memory: device and pinned memory are both ordinary. */
#include "cpu/backend.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "base/error.h"
#include "base/integers.h"
#include "base/settings.h"
#include "cpu/elementwise/sleef.h"
#include "cpu/machine/machine.h"
#include "cpu/queue.h"
#include "cpu/run.h"

enum { HUGE_PAGE = 2 * FH_MIB, MAPPED_UNIT = 64 * FH_KIB };

/* Linux promises more than it has and later kills the process, so we keep count ourselves. */
static _Atomic int64_t bytes_in_use;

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
    fh_append(text, "bfloat16 instructions: %s\n",
              fh_machine.uses_bf16 && fh_machine.kernels->products->has_pairs ? "used"
                                                                              : "not used");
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
    *free_bytes = (size_t)fh_max(0, fh_machine.memory_bytes - bytes_in_use);
    return 0;
}

/* A multiple of every page size in use. */
static size_t mapped_bytes(size_t bytes)
{
    return (size_t)fh_round_up((int64_t)bytes, MAPPED_UNIT);
}

static void *map_huge_pages(size_t bytes)
{
    size_t length = mapped_bytes(bytes);
    char *area =
        mmap(NULL, length + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED)
        return NULL;
    size_t before = -(uintptr_t)area % HUGE_PAGE;
    if (before > 0)
        munmap(area, before);
    munmap(area + before + length, HUGE_PAGE - before);
    madvise(area + before, length, MADV_HUGEPAGE);
    return area + before;
}

static int allocate(int device, enum fh_memory_kind kind, size_t bytes, void **address)
{
    (void)device;
    (void)kind;
    int64_t left = fh_machine.memory_bytes - atomic_fetch_add(&bytes_in_use, (int64_t)bytes);
    void *memory = NULL;
    if ((int64_t)bytes <= left)
        memory =
            bytes >= HUGE_PAGE
                ? map_huge_pages(bytes)
                : aligned_alloc(FH_CACHE_LINE, (size_t)fh_round_up((int64_t)bytes, FH_CACHE_LINE));
    if (!memory) {
        bytes_in_use -= (int64_t)bytes;
        return FH_FAIL(ACL_ERROR_RT_MEMORY_ALLOCATION,
                       "there is not enough memory for %zu bytes; at most %" PRId64 " of %" PRId64
                       " are free",
                       bytes, left, fh_machine.memory_bytes);
    }
    *address = memory;
    return 0;
}

static void release(int device, enum fh_memory_kind kind, size_t bytes, void *address)
{
    (void)device;
    (void)kind;
    if (bytes >= HUGE_PAGE)
        munmap(address, mapped_bytes(bytes));
    else
        free(address);
    bytes_in_use -= (int64_t)bytes;
}

static int transfer(int device, const struct fh_plan *plan)
{
    (void)device;
    fh_cpu_run(plan, NULL);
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
    .transfer = transfer,
    .prepare = fh_cpu_prepare,
    .queue_create = fh_cpu_queue_create,
    .queue_destroy = fh_cpu_queue_destroy,
    .queue_wait = fh_cpu_queue_wait,
    .submit_steps = fh_cpu_submit_steps,
    .submit_wait = fh_cpu_submit_wait,
    .submit_call = fh_cpu_submit_call,
    .submit_marker = fh_cpu_submit_marker,
    .marker_wait = fh_cpu_marker_wait,
    .marker_elapsed = fh_cpu_marker_elapsed,
    .marker_destroy = fh_cpu_marker_destroy,
};
