/* The little of cmocka that the tests use, for where it cannot be installed: in a cross build, or
 * on a GPU machine with no network. The first failure ends the program. */
#pragma once

#undef NDEBUG
#include <assert.h>
#include <stdio.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*test)(void **state);
    int (*setup)(void **state);
    int (*teardown)(void **state);
};

#define assert_true(condition) assert(condition)
#define assert_false(condition) assert(!(condition))
#define assert_null(pointer) assert(!(pointer))
#define assert_non_null(pointer) assert(pointer)
#define assert_in_range(value, low, high) assert((low) <= (value) && (value) <= (high))
#define assert_string_equal(a, b) assert(strcmp((a), (b)) == 0)
#define skip() fputs("skipped\n", stderr)
#define cmocka_unit_test(test)                                                                     \
    {                                                                                              \
#test, test, NULL, NULL                                                                    \
    }
#define cmocka_run_group_tests(tests, setup, teardown)                                             \
    cmocka_run_group_tests_name(#tests, tests, setup, teardown)
#define assert_int_equal(a, b) assert((a) == (b))
#define assert_memory_equal(a, b, bytes) assert(memcmp((a), (b), (bytes)) == 0)
#define print_error(...) fprintf(stderr, __VA_ARGS__)
#define cmocka_unit_test_setup_teardown(test, setup, teardown)                                     \
    {                                                                                              \
#test, test, setup, teardown                                                               \
    }
#define cmocka_run_group_tests_name(group, tests, setup, teardown)                                 \
    run_group(group, tests, sizeof(tests) / sizeof *(tests))

static inline int run_group(const char *group, const struct CMUnitTest *tests, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        fprintf(stderr, "%s: %s\n", group, tests[i].name);
        assert(!tests[i].setup || tests[i].setup(NULL) == 0);
        tests[i].test(NULL);
        assert(!tests[i].teardown || tests[i].teardown(NULL) == 0);
    }
    return 0;
}
