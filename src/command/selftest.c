/* `foothill selftest`: runs each case twice on the chosen back end, and once on the CPU's portable
 * kernels with every coarse step decomposed, and compares the results. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "acl/acl.h"
#include "command/command.h"
#include "command/selftest_fixture.h"
#include "math/number.h"
#include "runtime/config.h"

enum { FIRST_RUN, SECOND_RUN, REFERENCE, RUNS, MOST_TESTS = 64 };

static struct test {
    const struct selftest_case *own;
    aclDataType dtype;
    struct fixture runs[RUNS];
} tests[MOST_TESTS];
static int test_count;

static void list_tests(void)
{
    for (const struct selftest_case *own = selftest_cases; own->name; own++)
        for (fh_dtype_set rest = own->dtypes; rest != 0; rest &= rest - 1) {
            FH_ASSERT(test_count < MOST_TESTS);
            tests[test_count].own = own;
            tests[test_count++].dtype = (aclDataType)__builtin_ctzll(rest);
        }
}

static void run_tests(int run)
{
    for (struct test *test = tests; test < tests + test_count; test++) {
        test->own->run(&test->runs[run], test->dtype);
        end_case(&test->runs[run]);
    }
}

static double value_at(const struct output *own, int64_t i)
{
    return fh_load_number(own->dtype, own->values + i * fh_dtype_width(own->dtype)).real;
}

/* As a share of an output's largest value. Sums may take any order, and a 16-bit result may round
 * the other way and then feed the next operator. */
static double tolerance_of(aclDataType dtype)
{
    return dtype == ACL_BF16      ? 0x1p-6
           : dtype == ACL_FLOAT16 ? 0x1p-9
           : dtype == ACL_FLOAT   ? 0x1p-16
           : dtype == ACL_DOUBLE  ? 0x1p-40
                                  : 0;
}

static bool agrees(const struct output *found, const struct output *expected, struct fh_text *why)
{
    double largest = 0;
    if (found->count != expected->count) {
        fh_append(why, "has %" PRId64 " elements, and on the CPU %" PRId64, found->count,
                  expected->count);
        return false;
    }
    for (int64_t i = 0; i < found->count; i++)
        largest =
            isfinite(value_at(expected, i)) ? fmax(largest, fabs(value_at(expected, i))) : largest;
    for (int64_t i = 0; i < found->count; i++) {
        double one = value_at(found, i), other = value_at(expected, i);
        if (one == other || fabs(one - other) <= tolerance_of(found->dtype) * largest)
            continue;
        fh_append(why, "has %.9g at element %" PRId64 ", and on the CPU %.9g", one, i, other);
        return false;
    }
    return true;
}

/* Empty if the test has passed. */
static struct fh_text fault_of(const struct test *test)
{
    struct fh_text text = {""};
    for (int run = 0; run < RUNS && !text.chars[0]; run++)
        if (test->runs[run].failure.chars[0])
            fh_append(&text, "%s%s", run == REFERENCE ? "on the CPU, " : "",
                      test->runs[run].failure.chars);
    for (int i = 0; i < test->runs->output_count && !text.chars[0]; i++) {
        const struct output *first = &test->runs[FIRST_RUN].outputs[i],
                            *second = &test->runs[SECOND_RUN].outputs[i];
        struct fh_text why = {""};
        if (!agrees(first, &test->runs[REFERENCE].outputs[i], &why))
            fh_append(&text, "output %d %s", i + 1, why.chars);
        else if (first->count != second->count ||
                 memcmp(first->values, second->values,
                        (size_t)(first->count * fh_dtype_width(first->dtype))) != 0)
            fh_append(&text, "output %d has other bits in a second run", i + 1);
    }
    return text;
}

static int report(void)
{
    int failures = 0;
    uint64_t kinds = 0;
    for (const struct test *test = tests; test < tests + test_count; test++) {
        struct fh_text fault = fault_of(test);
        printf("%s %s, %s%s%s\n", fault.chars[0] ? "FAILED" : "ok    ", test->own->name,
               fh_dtype_text(test->dtype).chars, fault.chars[0] ? ": " : "", fault.chars);
        failures += fault.chars[0] != 0;
        kinds |= test->runs[FIRST_RUN].kinds;
    }
    /* A GPU decomposes some kinds, and the CPU needs the parts of others only if it is told to. */
    for (int has_run = 1; has_run >= 0; has_run--) {
        printf("kinds of step that %s:", has_run ? "ran" : "this back end did not need");
        for (int kind = 0; kind < FH_STEP_KIND_COUNT; kind++)
            if ((int)(kinds >> kind & 1) == has_run)
                printf(" %s", fh_step_kinds[kind].name);
        putchar('\n');
    }
    printf("%d of %d tests passed\n", test_count - failures, test_count);
    return failures > 0;
}

static bool start(void)
{
    return aclInit(NULL) == 0 && aclrtSetDevice(0) == 0;
}

int run_selftest(const struct options *options)
{
    (void)options;
    const struct fh_config *config;
    setenv("FOOTHILL_KEEP_GOING", "1", 1); /* what a card would refuse is no matter here */
    if (!start() || fh_get_config(&config) != 0)
        return report_setting();
    struct fh_text details = {""};
    config->backend->describe(&details);
    printf("version: %s\nback end: %s\n%s", FOOTHILL_VERSION, config->backend->name, details.chars);
    fflush(stdout);
    list_tests();
    run_tests(FIRST_RUN);
    run_tests(SECOND_RUN);
    aclFinalize();

    setenv("FOOTHILL_BACKEND", "cpu", 1);
    setenv("FOOTHILL_ISA", "portable", 1);
    setenv("FOOTHILL_DECOMPOSE", "1", 1);
    unsetenv("ASCEND_RT_VISIBLE_DEVICES");
    if (!start())
        return report_setting();
    run_tests(REFERENCE);
    return report();
}
