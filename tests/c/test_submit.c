/* Launches of several steps, built by hand: what a back end and the checker must keep to. */
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/pool.h"
#include "runtime/submit.h"
#include "support.h"

static const char CALL[] = "aclnnByHand";

enum { FAULT = ACL_ERROR_RT_VECTOR_CORE_EXCEPTION };

struct launch {
    int count;
    struct fh_step_storage storage[4];
};

static struct fh_view matrix(void *data, aclDataType dtype, int64_t rows, int64_t columns)
{
    struct fh_view view = {data,
                           dtype,
                           dtype == ACL_INT64 ? 8 : 4,
                           2,
                           .dims = {rows, columns},
                           .strides = {columns, 1}};
    fh_remeasure(&view);
    return view;
}

static struct fh_step *add_step(struct launch *launch, enum fh_step_kind kind, unsigned access,
                                struct fh_view out)
{
    struct fh_step *step = fh_step_begin(&launch->storage[launch->count++], CALL, kind);
    fh_step_add(step, "out", access, &out);
    return step;
}

static void add_input(struct fh_step *step, const char *name, struct fh_view view)
{
    fh_step_add(step, name, FH_READ, &view);
}

static void add_fill(struct launch *launch, float *out, int64_t count, float value)
{
    struct fh_step *step =
        add_step(launch, FH_STEP_FILL, FH_WRITE, matrix(out, ACL_FLOAT, 1, count));
    memcpy(&step->value, &value, sizeof value);
}

static void add_copy(struct launch *launch, float *out, float *from, int64_t count)
{
    add_input(add_step(launch, FH_STEP_COPY, FH_WRITE, matrix(out, ACL_FLOAT, 1, count)), "self",
              matrix(from, ACL_FLOAT, 1, count));
}

/* Two steps: one sets `count` indices to `place`, and one puts the source there, of 4 places. */
static void add_put(struct launch *launch, float *target, int64_t place, float *source,
                    int64_t count)
{
    struct fh_view index = matrix(new_floats(2 * count, 0), ACL_INT64, 1, count),
                   out = matrix(target, ACL_FLOAT, 1, 4);
    memcpy(&add_step(launch, FH_STEP_FILL, FH_WRITE, index)->value, &place, sizeof place);
    struct fh_step *put = add_step(launch, FH_STEP_SCATTER, FH_WRITE | FH_INDEXED, out);
    add_input(put, "source", matrix(source, ACL_FLOAT, 1, count));
    add_input(put, "index", index);
    put->selection = (struct fh_selection){FH_STORE_X32, .index_count = 1, .allows_negative = true,
                                           .indexed_axes = {-1}};
}

/* out = a a, for 8 rows and columns */
static void add_square(struct launch *launch, float *out, float *a)
{
    struct fh_step *step = add_step(launch, FH_STEP_MATMUL, FH_WRITE, matrix(out, ACL_FLOAT, 8, 8));
    step->matmul = (struct fh_matmul){ACL_FLOAT, .scale = 1};
    step->axes = 3;
    add_input(step, "self", matrix(a, ACL_FLOAT, 8, 8));
    add_input(step, "mat2", matrix(a, ACL_FLOAT, 8, 8));
}

/* Empties the launch, so that it can be built again. */
static void submit(struct launch *launch, aclrtStream handle)
{
    struct fh_stream *stream;
    OK(fh_acquire_running_stream(handle, &stream));
    struct fh_step steps[FH_COUNT_OF(launch->storage)];
    for (struct fh_step *step = steps; step < steps + launch->count; step++) {
        *step = launch->storage[step - steps].step;
        fh_step_arrange(step);
        step->follows_fault_check =
            step > steps && (step[-1].follows_fault_check || fh_step_can_fault(step - 1));
        OK(stream->backend->prepare(step, &step->scratch_bytes));
        step->scratch = step->scratch_bytes ? new_memory((size_t)step->scratch_bytes) : NULL;
    }
    OK(fh_enter(CALL));
    OK(fh_submit(stream,
                 &(struct fh_task){FH_TASK_STEPS, .steps = {steps, .count = launch->count}}));
    fh_release(stream);
    memset(launch, 0, sizeof *launch);
}

/* One update runs at once on the CPU and in one kernel on a GPU. Many do neither. */
static void check_fault_drops_the_rest(int64_t count, bool is_held)
{
    aclrtStream stream = new_stream();
    float *source = new_floats(count, 0), *target = new_floats(4, 0), *out = new_floats(12, -1);
    struct launch launch = {0};
    if (is_held)
        hold(stream);
    const int64_t places[] = {1, 9, 2};
    for (int64_t i = 0; i < 3; i++) {
        add_fill(&launch, source, count, (float)(5 + i));
        add_put(&launch, target, places[i], source, count);
        add_copy(&launch, out + 4 * i, target, 4);
        submit(&launch, stream);
    }
    if (is_held)
        let_go(stream);
    REFUSED(aclrtSynchronizeStream(stream), FAULT, "index[0] is 9");
    const float expected[] = {0, 5, 0, 0, -1, -1, -1, -1, 0, 5, 7, 0};
    for (size_t i = 0; i < FH_COUNT_OF(expected); i++)
        assert_true(read_float(out + i) == expected[i]);
    OK(aclrtDestroyStream(stream));
}

static void a_fault_drops_the_rest_of_its_launch_alone(void **state)
{
    for (int is_held = 0; is_held < 2; is_held++) {
        check_fault_drops_the_rest(1, is_held);
        check_fault_drops_the_rest(20000, is_held);
    }
}

static void a_fault_drops_a_later_step_with_indices(void **state)
{
    float *source = new_floats(1, 5), *target = new_floats(4, 0);
    struct launch launch = {0};
    add_put(&launch, target, 9, source, 1);
    add_put(&launch, target, 1, source, 1);
    submit(&launch, NULL);
    REFUSED(aclrtSynchronizeStream(NULL), FAULT, "index[0] is 9");
    OK(aclrtSynchronizeStream(NULL));
    assert_true(read_float(target + 1) == 0);
}

/* How many matmuls the simulated cuBLAS has run, or -1 on another back end. */
static int count_gemms(void)
{
    int (*count)(void) = NULL;
    void *module = dlopen("libfoothill_cuda.so", RTLD_NOW | RTLD_NOLOAD);
    if (module)
        *(void **)&count = dlsym(module, "simulated_gemm_count");
    return count ? count() : -1;
}

/* Each is a new stream's first launch, so a GPU meets the same queue and the same number twice. */
static void a_matmul_runs_unless_its_own_launch_failed(void **state)
{
    for (int is_good = 0; is_good < 2; is_good++) {
        aclrtStream stream = new_stream();
        float *out = new_floats(64, -1);
        struct launch launch = {0};
        add_put(&launch, new_floats(4, 0), is_good ? 1 : 9, new_floats(1, 5), 1);
        add_square(&launch, out, new_floats(64, 3));
        int gemms = count_gemms();
        submit(&launch, stream);
        assert_int_equal(aclrtSynchronizeStream(stream), is_good ? 0 : FAULT);
        assert_true(read_float(out + 63) == (is_good ? 72 : -1));
        if (is_good && gemms >= 0)
            assert_int_equal(count_gemms(), gemms + 1);
        OK(aclrtDestroyStream(stream));
    }
}

enum { THREADS = 4, ROUNDS = 500 };

struct contest {
    aclrtStream stream;
    float *shared, *seen;
    atomic_int next;
};

static void *pass_numbers_through_shared_memory(void *data)
{
    struct contest *contest = data;
    struct launch launch = {0};
    OK(aclrtSetDevice(0));
    for (int i; (i = contest->next++) < THREADS * ROUNDS;) {
        add_fill(&launch, contest->shared, 16384, (float)i);
        add_copy(&launch, contest->seen + i, contest->shared, 1);
        submit(&launch, contest->stream);
    }
    return NULL;
}

static void launches_from_several_threads_do_not_interleave(void **state)
{
    struct contest contest = {new_stream(), new_floats(16384, 0),
                              new_floats((int64_t)THREADS * ROUNDS, -1), 0};
    run_on_threads(THREADS, pass_numbers_through_shared_memory, &contest);
    OK(aclrtSynchronizeStream(contest.stream));
    for (int i = 0; i < THREADS * ROUNDS; i++)
        assert_true(read_float(contest.seen + i) == (float)i);
}

/* Whether the checker says, on stderr, that a step which reads this float reads garbage. */
static bool is_unwritten(float *data)
{
    char text[256] = "";
    struct launch launch = {0};
    add_copy(&launch, new_floats(1, 0), data, 1);
    int saved = dup(STDERR_FILENO), file = memfd_create("stderr", 0);
    dup2(file, STDERR_FILENO);
    submit(&launch, NULL);
    dup2(saved, STDERR_FILENO);
    assert_true(pread(file, text, sizeof text - 1, 0) >= 0);
    OK(close(file) || close(saved));
    return strstr(text, "uninitialised-read");
}

static void the_checker_sees_the_indices_that_a_step_wrote(void **state)
{
    float *target = new_memory(4 * sizeof *target);
    struct launch launch = {0};
    add_put(&launch, target, 2, new_floats(1, 5), 1);
    submit(&launch, NULL);
    assert_false(is_unwritten(target + 2));
    assert_true(is_unwritten(target));
}

static void the_checker_marks_no_dropped_step_as_written(void **state)
{
    float *out = new_memory(2 * sizeof *out);
    struct launch launch = {0};
    add_fill(&launch, out, 1, 1);
    add_put(&launch, new_floats(4, 0), 9, new_floats(1, 5), 1);
    add_fill(&launch, out + 1, 1, 1);
    submit(&launch, NULL);
    assert_int_equal(aclrtSynchronizeStream(NULL), FAULT);
    assert_false(is_unwritten(out));
    assert_true(is_unwritten(out + 1));
}

/* Once on, the checker stays on, so these tests come last. */
static int start_checked(void **state)
{
    setenv("FOOTHILL_CHECK", "1", 1);
    return start_runtime(state);
}

#define CHECKED_TEST(test) cmocka_unit_test_setup_teardown(test, start_checked, stop_runtime)

int main(void)
{
    setenv("FOOTHILL_CHECK_SUPPRESS", "leak", 1);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_fault_drops_the_rest_of_its_launch_alone),
        DEVICE_TEST(a_fault_drops_a_later_step_with_indices),
        DEVICE_TEST(a_matmul_runs_unless_its_own_launch_failed),
        DEVICE_TEST(launches_from_several_threads_do_not_interleave),
        CHECKED_TEST(a_fault_drops_the_rest_of_its_launch_alone),
        CHECKED_TEST(a_fault_drops_a_later_step_with_indices),
        CHECKED_TEST(a_matmul_runs_unless_its_own_launch_failed),
        CHECKED_TEST(launches_from_several_threads_do_not_interleave),
        CHECKED_TEST(the_checker_sees_the_indices_that_a_step_wrote),
        CHECKED_TEST(the_checker_marks_no_dropped_step_as_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
