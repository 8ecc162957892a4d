/* What the C tests share. */
#pragma once

#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_fill_scalar.h"
#include "aclnnop/aclnn_frac.h"
#include "aclnnop/aclnn_put.h"

/* Every cmocka test takes a state, which ours do not use. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* Enough floats that a launch is queued, and split over threads. */
enum { LARGE = 1 << 19 };

/* The abort is never reached. It tells compilers that a failed assertion does not return. */
#define OK(call)                                                                                   \
    do {                                                                                           \
        long ok_status = (long)(call);                                                             \
        assert_int_equal(ok_status, 0);                                                            \
        if (ok_status != 0)                                                                        \
            abort();                                                                               \
    } while (0)

/* The call gives `code`, and its message contains `words`. */
#define REFUSED(call, code, words)                                                                 \
    do {                                                                                           \
        aclGetRecentErrMsg();                                                                      \
        assert_int_equal(call, code);                                                              \
        assert_true(message_has(words));                                                           \
    } while (0)

/* A test that runs between aclInit and aclFinalize, on the first of two devices. */
#define DEVICE_TEST(test) cmocka_unit_test_setup_teardown(test, start_runtime, stop_runtime)

#define SKIP_UNLESS(condition)                                                                     \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            skip();                                                                                \
            return;                                                                                \
        }                                                                                          \
    } while (0)

int start_runtime(void **state);
int stop_runtime(void **state);
bool is_on_cpu(void);
int device_count(void);
bool message_has(const char *words);

/* STRESS_ROUNDS, which is how many times longer than usual a stress test runs. */
int stress_rounds(void);

/* A generator for each thread, for a value in [0, bound). STRESS_SEED changes its seed. */
uint64_t random_below(uint64_t bound);

aclrtStream new_stream(void);
aclrtEvent new_event(void);
void *new_memory(size_t bytes);
float *new_floats(int64_t count, float value);
float read_float(const float *device);

aclTensor *new_vector(void *data, aclDataType dtype, int64_t count);

/* Each destroys its descriptors straight after the launch, and returns the first failure. */
int launch_fill(float *data, int64_t count, float value, aclrtStream stream);
int launch_frac(float *input, float *out, int64_t count, aclrtStream stream);
int launch_put(float *target, int64_t size, int64_t *index, float *source, int64_t count,
               aclrtStream stream);
/* A put whose one index is `bad_index`, into 4 elements. */
int launch_bad_put(int64_t bad_index, aclrtStream stream);

/* Holds a stream with a callback that only let_go, on the same thread, runs. */
void hold(aclrtStream stream);
void let_go(aclrtStream stream);

bool is_complete(aclrtStream stream);
void run_on_threads(int count, void *(*body)(void *), void *data);

/* Host memory that ends at an unmapped page, so that a read past it crashes. */
char *new_fenced_area(size_t bytes);
/* Chooses each that the processor has in turn, and then gives NULL. */
const char *next_instruction_set(void);
