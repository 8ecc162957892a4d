/* The kernels of every instruction set, through the public calls, against plain loops.
 * Operands end at an unmapped page, so that a read past one crashes. */
#include <fenv.h>
#include <math.h>

#include "aclnnop/aclnn_amax.h"
#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_flip.h"
#include "aclnnop/aclnn_index_select.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_reduce_sum.h"
#include "aclnnop/aclnn_rms_norm.h"
#include "base/float_state.h"
#include "support.h"

enum { AREA_BYTES = 16 << 20, MARGIN = 128 };

static const aclDataType floats[] = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16};
static const aclDataType widths[] = {ACL_UINT8, ACL_INT16, ACL_INT32, ACL_INT64, ACL_COMPLEX128};

struct shape {
    int rank;
    int64_t dims[4], strides[4];
};

/* One for each way that the kernels cut up work, large enough for threads. */
static const struct shape shapes[] = {
    {1, {150001}, {1}},
    {1, {40001}, {2}},
    {1, {30001}, {7}},
    {2, {15001, 3}, {4, 1}},
    {2, {3001, 13}, {15, 1}},
    {2, {301, 203}, {211, 1}},
    {2, {301, 203}, {1, 303}},
    {2, {256, 192}, {1, 256}},
    {2, {201, 103}, {2, 403}},
    {2, {9001, 3}, {1, 9001}},
    {4, {13, 11, 12, 14}, {12, 2184, 1, 156}},
};

struct operand {
    struct shape shape;
    int64_t count, width, bytes; /* bytes includes the margin before the data */
    char *start, *data, *expected;
    aclTensor *tensor;
};

static char *areas[3];
static char noise[1 << 16];

static char *element(const struct operand *operand, char *start, int64_t position)
{
    int64_t offset = 0;
    for (int axis = operand->shape.rank - 1; axis >= 0; position /= operand->shape.dims[axis--])
        offset += position % operand->shape.dims[axis] * operand->shape.strides[axis];
    return start + MARGIN + offset * operand->width;
}

static struct shape dense(struct shape shape)
{
    for (int64_t axis = shape.rank - 1, stride = 1; axis >= 0; stride *= shape.dims[axis--])
        shape.strides[axis] = stride;
    return shape;
}

/* Random bytes that end `gap` bytes before the fence of one of the areas. */
static struct operand make(int area, struct shape shape, aclDataType dtype, int gap)
{
    struct operand made = {.shape = shape, .count = 1, .width = (int64_t)aclDataTypeSize(dtype)};
    int64_t span = 1;
    for (int axis = 0; axis < shape.rank; axis++) {
        made.count *= shape.dims[axis];
        span += (shape.dims[axis] - 1) * shape.strides[axis];
    }
    made.bytes = MARGIN + span * made.width + gap;
    made.start = areas[area] + AREA_BYTES - made.bytes;
    made.data = made.start + MARGIN;
    for (int64_t done = 0; done < made.bytes; done += 4096)
        memcpy(made.start + done, noise + random_below(sizeof noise - 4096),
               made.bytes - done < 4096 ? made.bytes - done : 4096);
    made.expected = memcpy(malloc(made.bytes), made.start, made.bytes);
    made.tensor = aclCreateTensor(shape.dims, shape.rank, dtype, shape.strides, 0, ACL_FORMAT_ND,
                                  NULL, 0, made.data);
    return made;
}

static void set_both(struct operand *operand, int64_t position, const void *value)
{
    memcpy(element(operand, operand->start, position), value, operand->width);
    memcpy(element(operand, operand->expected, position), value, operand->width);
}

static void verify(struct operand *operand)
{
    OK(memcmp(operand->start, operand->expected, operand->bytes));
    OK(aclDestroyTensor(operand->tensor));
    free(operand->expected);
}

static void check_fill(struct shape shape, aclDataType dtype, int gap)
{
    uint64_t size;
    aclOpExecutor *executor;
    struct operand target = make(0, shape, dtype, gap);
    char *value = noise + random_below(1000);
    aclScalar *scalar = aclCreateScalar(value, dtype);
    OK(aclnnInplaceFillScalarGetWorkspaceSize(target.tensor, scalar, &size, &executor));
    OK(aclnnInplaceFillScalar(NULL, size, executor, NULL) || aclrtSynchronizeStream(NULL));
    for (int64_t i = 0; i < target.count; i++)
        memcpy(element(&target, target.expected, i), value, target.width);
    verify(&target);
    OK(aclDestroyScalar(scalar));
}

/* For values that the dtype holds exactly. */
static void encode(char *to, aclDataType dtype, float value)
{
    aclFloat16 half = aclFloatToFloat16(value);
    if (dtype == ACL_FLOAT16)
        memcpy(to, &half, 2);
    else
        memcpy(to, (char *)&value + (dtype == ACL_BF16 ? 2 : 0), dtype == ACL_BF16 ? 2 : 4);
}

/* In place if `out_shape` is NULL. */
static void check_frac(struct shape shape, const struct shape *out_shape, aclDataType dtype,
                       int gap)
{
    uint64_t size;
    aclOpExecutor *executor;
    struct operand input = make(0, shape, dtype, out_shape ? 0 : gap);
    struct operand out = out_shape ? make(1, *out_shape, dtype, gap) : input;
    for (int64_t i = 0; i < input.count; i++) {
        int sixteenths = (int)random_below(511) - 255;
        char value[4];
        encode(value, dtype, (float)sixteenths / 16);
        set_both(&input, i, value);
        encode(element(&out, out.expected, i), dtype, (float)(sixteenths % 16) / 16);
    }
    OK(aclnnFracGetWorkspaceSize(input.tensor, out.tensor, &size, &executor));
    OK(aclnnFrac(NULL, size, executor, NULL) || aclrtSynchronizeStream(NULL));
    verify(&input);
    if (out_shape)
        verify(&out);
}

/* Accumulates if the dtype is ACL_FLOAT, where the order shows in the rounding. */
static void check_put(struct shape shape, struct shape updates, aclDataType dtype,
                      aclDataType index_dtype, int gap)
{
    uint64_t size;
    aclOpExecutor *executor;
    bool accumulates = dtype == ACL_FLOAT;
    struct operand target = make(0, shape, dtype, gap);
    struct operand index = make(1, updates, index_dtype, gap);
    struct operand source = make(2, updates, dtype, gap);
    bool is_sorted = random_below(3) == 0;
    for (int64_t i = 0; accumulates && i < target.count; i++)
        set_both(&target, i, &(float){1});
    for (int64_t i = 0; i < index.count; i++) {
        int64_t place =
            is_sorted ? i * target.count / index.count : (int64_t)random_below(target.count);
        set_both(&index, i, &(int64_t){is_sorted || i % 3 ? place : place - target.count});
        char *expected = element(&target, target.expected, place);
        if (accumulates) {
            float sum, term = 1 / (float)(1 + random_below(1000));
            set_both(&source, i, &term);
            memcpy(&sum, expected, sizeof sum);
            memcpy(expected, &(float){sum + term}, sizeof sum);
        } else {
            memcpy(expected, element(&source, source.start, i), target.width);
        }
    }
    OK(aclnnInplacePutGetWorkspaceSize(target.tensor, index.tensor, source.tensor, accumulates,
                                       &size, &executor));
    OK(aclnnInplacePut(NULL, size, executor, NULL) || aclrtSynchronizeStream(NULL));
    verify(&target);
    verify(&index);
    verify(&source);
}

static void every_length_and_alignment(void **state)
{
    for (int length = 1; length <= 130; length++)
        for (int gap = 0; gap < 64; gap++) {
            struct shape run = {1, {length}, {1}};
            check_fill(run, widths[(length + gap) % 5], gap);
            check_frac(run, length % 2 ? &run : NULL, floats[(length + gap) % 3], gap);
            check_put((struct shape){1, {17}, {1}}, run, gap % 6 ? widths[gap % 6 - 1] : ACL_FLOAT,
                      length % 2 ? ACL_INT32 : ACL_INT64, gap);
        }
}

static void updates_that_outnumber_the_elements(void **state)
{
    for (int i = 0; i < 10; i++)
        check_put((struct shape){2, {31, 33}, {1, 37}}, (struct shape){1, {70001}, {1 + i % 2}},
                  widths[i / 2], i % 3 ? ACL_INT64 : ACL_INT32, 0);
}

/* Half of the target lies in the fence. Another stream could be writing there. */
static void a_put_touches_only_what_it_selects(void **state)
{
    enum { SELECTED = 1000, UPDATES = 100 * SELECTED };
    int64_t *target = (int64_t *)(areas[0] + AREA_BYTES) - SELECTED, *index = (int64_t *)areas[1];
    for (int i = 0; i < UPDATES; i++)
        index[i] = i * 7 % SELECTED;
    aclTensor *whole = new_vector(target, ACL_INT64, 2 * (int64_t)SELECTED),
              *list = new_vector(index, ACL_INT64, UPDATES);
    for (int accumulates = 0; accumulates < 2; accumulates++) {
        uint64_t size;
        aclOpExecutor *executor;
        OK(aclnnInplacePutGetWorkspaceSize(whole, list, list, accumulates, &size, &executor));
        OK(aclnnInplacePut(NULL, size, executor, NULL) || aclrtSynchronizeStream(NULL));
        for (int64_t i = 0; i < SELECTED; i++)
            assert_int_equal(target[i], i + i * accumulates * UPDATES / SELECTED);
    }
    OK(aclDestroyTensor(whole) || aclDestroyTensor(list));
}

static void every_short_row_and_step(void **state)
{
    for (int row = 1; row <= 34; row++)
        for (int spare = 1; spare <= 4; spare++) {
            struct shape rows = {2, {30 + (int64_t)random_below(70), row}, {row + spare, 1}};
            struct shape packed = dense(rows);
            for (int i = 0; i < 5; i++)
                check_fill(rows, widths[i], 0);
            for (int i = 0; i < 3; i++) {
                check_frac(rows, &packed, floats[i], 0);
                check_frac(packed, &rows, floats[i], 0);
            }
        }
}

static void large_layouts(void **state)
{
    for (size_t s = 0; s < sizeof shapes / sizeof *shapes; s++) {
        struct shape packed = dense(shapes[s]);
        for (int i = 0; i < 5; i++)
            check_fill(shapes[s], widths[i], 0);
        for (int i = 0; i < 3; i++) {
            check_frac(shapes[s], &packed, floats[i], 0);
            check_frac(packed, &shapes[s], floats[i], 0);
            check_frac(shapes[s], NULL, floats[i], 0);
        }
        check_put(shapes[s], packed, ACL_FLOAT, ACL_INT64, 0);
        check_put(shapes[s], packed, widths[s % 5], ACL_INT32, 0);
        check_put((struct shape){1, {1001}, {1}}, shapes[s], ACL_FLOAT, ACL_INT32, 0);
        check_put((struct shape){1, {1001}, {1}}, packed, widths[s % 5], ACL_INT64, 0);
    }
}

#define RUN(operator, ...)                                                                         \
    do {                                                                                           \
        uint64_t size = 0;                                                                         \
        aclOpExecutor *executor = NULL;                                                            \
        OK(operator##GetWorkspaceSize(__VA_ARGS__, &size, &executor));                             \
        OK(operator(NULL, size, executor, NULL) || aclrtSynchronizeStream(NULL));                  \
    } while (0)

/* Small whole numbers, with which all the arithmetic below is exact. */
static float number_at(int64_t position)
{
    return (float)(noise[position % (int64_t)sizeof noise] % 8);
}

static struct operand make_numbers(int area, struct shape shape, aclDataType dtype, bool only_signs)
{
    struct operand made = make(area, shape, dtype, 0);
    for (int64_t i = 0; i < made.count; i++) {
        char value[4];
        encode(value, dtype, only_signs ? copysignf(2, number_at(i)) : number_at(i));
        set_both(&made, i, value);
    }
    return made;
}

static void expect_number(struct operand *out, int64_t position, aclDataType dtype, float value)
{
    encode(element(out, out->expected, position), dtype, value);
}

static void check_formula_and_moves(struct shape shape, aclDataType dtype, aclDataType other_dtype)
{
    struct operand a = make_numbers(0, shape, dtype, false),
                   b = make_numbers(1, dense(shape), other_dtype, false);
    struct operand out = make(2, shape, dtype, 0);
    RUN(aclnnMul, a.tensor, b.tensor, out.tensor);
    for (int64_t i = 0; i < out.count; i++)
        expect_number(&out, i, dtype, number_at(i) * number_at(i));
    verify(&out);
    verify(&b);

    int64_t rows = shape.dims[0], length = a.count / rows, last = shape.rank - 1;
    aclIntArray *axes = aclCreateIntArray(&last, 1);
    out = make(2, dense(shape), dtype, 0);
    RUN(aclnnFlip, a.tensor, axes, out.tensor);
    for (int64_t i = 0, size = shape.dims[last]; i < out.count; i++)
        expect_number(&out, i, dtype, number_at(i / size * size + size - 1 - i % size));
    verify(&out);

    struct operand index = make(1, (struct shape){1, {rows}, {1}}, ACL_INT32, 0);
    out = make(2, dense(shape), dtype, 0);
    for (int64_t row = 0; row < rows; row++) {
        int32_t chosen = (int32_t)random_below(rows);
        set_both(&index, row, &chosen);
        for (int64_t i = 0; i < length; i++)
            expect_number(&out, row * length + i, dtype, number_at(chosen * length + i));
    }
    RUN(aclnnIndexSelect, a.tensor, 0, index.tensor, out.tensor);
    verify(&out);
    verify(&index);
    verify(&a);
    OK(aclDestroyIntArray(axes));
}

static void check_reductions(struct shape shape, aclDataType dtype, int64_t axis)
{
    struct shape kept = shape;
    int64_t inner = 1, length = shape.dims[axis];
    kept.dims[axis] = 1;
    for (int64_t i = axis + 1; i < shape.rank; i++)
        inner *= shape.dims[i];
    aclIntArray *axes = aclCreateIntArray(&axis, 1);
    struct operand x = make_numbers(0, shape, dtype, false);
    struct operand sums = make(1, dense(kept), ACL_FLOAT, 0), most = make(2, dense(kept), dtype, 0);
    RUN(aclnnReduceSum, x.tensor, axes, true, ACL_FLOAT, sums.tensor);
    RUN(aclnnAmax, x.tensor, axes, true, most.tensor);
    for (int64_t line = 0; line < sums.count; line++) {
        float sum = 0, greatest = -INFINITY;
        for (int64_t i = 0; i < length; i++) {
            float value = number_at((line / inner * length + i) * inner + line % inner);
            sum += value;
            greatest = fmaxf(greatest, value);
        }
        expect_number(&sums, line, ACL_FLOAT, sum);
        expect_number(&most, line, dtype, greatest);
    }
    verify(&most);
    verify(&sums);
    verify(&x);
    OK(aclDestroyIntArray(axes));
}

/* In place, on elements of 2 and -2, whose root mean square is 2. */
static void check_norm(struct shape shape, aclDataType dtype)
{
    struct shape kept = shape;
    int64_t length = shape.dims[shape.rank - 1];
    kept.dims[shape.rank - 1] = 1;
    struct operand x = make_numbers(0, shape, dtype, true),
                   gamma = make_numbers(1, (struct shape){1, {length}, {1}}, dtype, true);
    struct operand rstd = make(2, dense(kept), ACL_FLOAT, 0);
    RUN(aclnnRmsNorm, x.tensor, gamma.tensor, 0, x.tensor, rstd.tensor);
    for (int64_t i = 0; i < x.count; i++) {
        expect_number(&x, i, dtype,
                      copysignf(1, number_at(i)) * copysignf(2, number_at(i % length)));
        expect_number(&rstd, i / length, ACL_FLOAT, 0.5F);
    }
    verify(&rstd);
    verify(&gamma);
    verify(&x);
}

static void check_other_engines(struct shape shape, int turn)
{
    check_formula_and_moves(shape, floats[turn % 3], floats[turn / 3 % 3]);
    check_reductions(shape, floats[turn % 3], 0);
    check_reductions(shape, floats[(turn + 1) % 3], shape.rank - 1);
    check_norm(shape, floats[turn % 3]);
}

static void check_copy(struct shape shape, struct shape out_shape, aclDataType dtype)
{
    struct operand from = make(0, shape, dtype, 0), to = make(1, out_shape, dtype, 0);
    RUN(aclnnInplaceCopy, to.tensor, from.tensor);
    for (int64_t i = 0; i < from.count; i++)
        memcpy(element(&to, to.expected, i), element(&from, from.start, i), from.width);
    verify(&to);
    verify(&from);
}

static void every_narrow_transposition(void **state)
{
    for (int side = 2; side <= 17; side++)
        for (int spare = 0; spare <= 1; spare++) {
            int64_t length = 256 + (int64_t)random_below(side % 4 ? 130 : 4000);
            struct shape planes = {2, {length, side}, {1, length + spare}};
            struct shape pixels = {2, {length, side}, {side + spare, 1}};
            for (int i = 0; i < 5; i++) {
                check_copy(planes, pixels, widths[i]);
                check_copy(pixels, planes, widths[i]);
            }
            check_frac(planes, &pixels, floats[side % 3], 0);
            check_frac(pixels, &planes, floats[side % 3], 0);
            check_formula_and_moves(planes, floats[side % 3], ACL_FLOAT);
            check_formula_and_moves((struct shape){2, {side, length}, {1, side + spare}},
                                    floats[side % 3], ACL_FLOAT);
        }
}

static void the_other_engines(void **state)
{
    for (int s = 0; s < (int)(sizeof shapes / sizeof *shapes); s++)
        check_other_engines(shapes[s], s);
    for (int length = 1; length <= 200; length++)
        check_other_engines((struct shape){2, {1 + length % 5, length}, {length + length % 2, 1}},
                            length);
}

static void flush_subnormals(void)
{
#if defined(__x86_64__)
    _mm_setcsr(_mm_getcsr() | 0x8040);
#else
    __asm__ volatile("msr fpcr, %0" ::"r"(UINT64_C(1) << 24));
#endif
}

static void the_callers_float_state_changes_nothing(void **state)
{
    static float values[LARGE];
    for (int64_t count = 2; count <= LARGE; count *= 64) {
        for (int64_t i = 0; i < count; i++)
            values[i] = i % 2 ? 1e-40F : 3;
        flush_subnormals();
        OK(fesetround(FE_DOWNWARD)); /* where 3 - 3 is -0 */
        OK(launch_frac(values, values, count, NULL) || aclrtSynchronizeStream(NULL));
        assert_int_equal(fegetround(), FE_DOWNWARD);
        OK(fesetenv(FE_DFL_ENV));
        for (int64_t i = 0; i < count; i += 2)
            assert_memory_equal(values + i, ((float[]){0, 1e-40F}), 2 * sizeof(float));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(every_length_and_alignment),
        DEVICE_TEST(updates_that_outnumber_the_elements),
        DEVICE_TEST(a_put_touches_only_what_it_selects),
        DEVICE_TEST(every_short_row_and_step),
        DEVICE_TEST(large_layouts),
        DEVICE_TEST(every_narrow_transposition),
        DEVICE_TEST(the_other_engines),
        DEVICE_TEST(the_callers_float_state_changes_nothing),
    };
    for (int i = 0; i < 3; i++)
        areas[i] = new_fenced_area(AREA_BYTES);
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (char)random_below(256);

    int failures = 0;
    for (const char *set; (set = next_instruction_set());)
        failures += cmocka_run_group_tests_name(set, tests, NULL, NULL);
    return failures;
}
