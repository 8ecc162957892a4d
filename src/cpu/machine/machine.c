#include "cpu/machine/machine.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/deadline.h"
#include "base/error.h"
#include "base/integers.h"
#include "base/settings.h"
#include "cpu/machine/cgroup.h"
#include "cpu/machine/kernel_files.h"

struct fh_machine fh_machine;

const float fh_one = 1;

/* The instruction sets of this build, from the lowest. */
#if defined(__x86_64__)
#include <cpuid.h>

static const struct fh_kernels *const levels[] = {&fh_portable_kernels, &fh_avx2_kernels,
                                                  &fh_avx512_kernels};

static int best_level(void)
{
    /* Older compilers' __builtin_cpu_supports does not know F16C. */
    unsigned eax, ebx, ecx, edx;
    bool has_f16c = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);
    if (!has_f16c || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2"))
        return 0;
    bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
    return has_avx512 ? 2 : 1;
}

static bool has_bf16(void)
{
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) && (eax & bit_AVX512BF16);
}
#else
static const struct fh_kernels *const levels[] = {&fh_portable_kernels, &fh_neon_kernels};

static int best_level(void)
{
    return 1;
}

static bool has_bf16(void)
{
    return false;
}
#endif

static int choose_kernels(const struct fh_kernels **kernels)
{
    int level = best_level();
    const char *names[FH_COUNT_OF(levels)];
    for (size_t i = 0; i < FH_COUNT_OF(levels); i++)
        names[i] = levels[i]->name;
    FH_TRY(fh_setting_choice("FOOTHILL_ISA", names, (size_t)level + 1, &level));
    *kernels = levels[level];
    return 0;
}

/* The first of OMP_NUM_THREADS's list, or 0: a bad value is not ours to refuse. OpenMP's own
 * reading is no use, as it dates from loading and a host may have replaced it for this thread. */
static int64_t threads_asked_of_openmp(void)
{
    char *rest;
    int64_t threads = strtoll(fh_setting_text("OMP_NUM_THREADS").chars, &rest, 10);
    rest += strspn(rest, " \t\r\n");
    return threads > 0 && (!*rest || *rest == ',') ? threads : 0;
}

static int default_threads(int cores)
{
    int64_t asked = threads_asked_of_openmp();
    return (int)fh_min(asked ? asked : cores, FH_MOST_THREADS);
}

static int64_t physical_memory(void)
{
    return (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

/* Not sysconf, which knows no sizes on Arm and adds up all of an AMD package's slices. */
static void measure_caches(struct fh_machine *machine)
{
    const char *caches = "/sys/devices/system/cpu/cpu0/cache";
    int64_t level2 = fh_read_number(caches, "index2/size", 0) * FH_KIB;
    int64_t level3 = fh_read_number(caches, "index3/size", 0) * FH_KIB;
    machine->core_cache_bytes = level2 > 0 ? level2 : FH_MIB;
    machine->shared_cache_bytes = level3 > 0 ? level3 : 16 * FH_MIB;
}

int fh_measure_machine(void)
{
    struct fh_cgroup_limits limits =
        fh_read_cgroup_limits("/proc/self/cgroup", "/proc/self/mountinfo");
    /* A container may see every core and be paid for few; spinning on the rest would waste its
     * quota. */
    int cores = (int)fh_min(omp_get_num_procs(), limits.cores);
    bool is_passive = strcasecmp(fh_setting_text("OMP_WAIT_POLICY").chars, "passive") == 0;
    struct fh_machine machine = {.threads = default_threads(cores),
                                 .cores = cores,
                                 .spin_time = is_passive ? 50 * FH_MICROSECOND : 3 * FH_MILLISECOND,
                                 .memory_bytes = fh_min(physical_memory(), limits.memory_bytes)};
    machine.has_fma = best_level() > 0;
    FH_TRY(choose_kernels(&machine.kernels));
    FH_TRY(fh_setting_integer("FOOTHILL_THREADS", 1, FH_MOST_THREADS, &machine.threads));
    bool allows_bf16 = true;
    FH_TRY(fh_setting_flag("FOOTHILL_BF16_INSTRUCTIONS", &allows_bf16));
    machine.uses_bf16 = allows_bf16 && has_bf16();
    measure_caches(&machine);
    fh_machine = machine;
    return 0;
}
