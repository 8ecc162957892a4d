#include "cpu/machine/machine.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/integers.h"
#include "base/settings.h"

enum { MOST_THREADS = 1024 };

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

/* The whole number in a field of a kernel file, or 0 if there is none. */
static int64_t read_number(const char *path, int field)
{
    char line[64] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char *rest = fgets(line, sizeof line, file);
    fclose(file);
    int64_t number = 0;
    for (int i = 0; rest && i <= field; i++)
        number = strtoll(rest, &rest, 10);
    return number;
}

/* A container may see every core and be paid for few; spinning on the rest would waste its quota.
 */
static int usable_cores(void)
{
    int64_t cores = fh_min(omp_get_num_procs(), MOST_THREADS);
    int64_t quota = read_number("/sys/fs/cgroup/cpu.max", 0);
    int64_t period = read_number("/sys/fs/cgroup/cpu.max", 1);
    return (int)(quota > 0 && period > 0 ? fh_min(cores, fh_divide_up(quota, period)) : cores);
}

static int64_t usable_memory(void)
{
    int64_t physical = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    int64_t limit = read_number("/sys/fs/cgroup/memory.max", 0);
    return limit > 0 ? fh_min(physical, limit) : physical;
}

/* Not sysconf, which knows no sizes on Arm and adds up all of an AMD package's slices. */
static void measure_caches(struct fh_machine *machine)
{
    int64_t level2 = read_number("/sys/devices/system/cpu/cpu0/cache/index2/size", 0) * FH_KIB;
    int64_t level3 = read_number("/sys/devices/system/cpu/cpu0/cache/index3/size", 0) * FH_KIB;
    machine->core_cache_bytes = level2 > 0 ? level2 : FH_MIB;
    machine->shared_cache_bytes = level3 > 0 ? level3 : 16 * FH_MIB;
}

int fh_measure_machine(void)
{
    struct fh_machine machine = {.threads = usable_cores(), .memory_bytes = usable_memory()};
    machine.has_fma = best_level() > 0;
    FH_TRY(choose_kernels(&machine.kernels));
    FH_TRY(fh_setting_integer("FOOTHILL_THREADS", 1, MOST_THREADS, &machine.threads));
    bool allows_bf16 = true;
    FH_TRY(fh_setting_flag("FOOTHILL_BF16_INSTRUCTIONS", &allows_bf16));
    machine.uses_bf16 = allows_bf16 && has_bf16();
    measure_caches(&machine);
    fh_machine = machine;
    return 0;
}
