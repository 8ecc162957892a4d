/* What programs can do beyond any one operator: many tensors, two outputs, random inputs. */
#include <float.h>
#include <math.h>

#include "math/number.h"
#include "math/random.h"
#include "runtime/launch.h"
#include "support.h"

enum { MOST_ELEMENTS = 3 << 16, LAYOUTS = 5 };

static const int64_t shapes[][3] = {{1, 1, 1},  {1, 1, 63},   {1, 1, 1000}, {1, 37, 5},
                                    {50, 3, 2}, {2, 70, 131}, {1, 40, 1100}};

/* Dense, stepped, transposed, padded, or in reverse order of the axes. */
static struct fh_view new_view(aclDataType dtype, const int64_t *dims, uint64_t layout)
{
    struct fh_view view = {NULL, dtype, fh_dtype_width(dtype), 3, .offset = 1};
    int64_t reach = layout == 1 ? 2 : 1;
    for (int turn = 0; turn < 3; turn++) {
        int axis = layout == 4 ? turn : layout == 2 ? (turn + 1) % 3 : 2 - turn;
        view.dims[axis] = dims[axis];
        view.strides[axis] = reach;
        reach = reach * dims[axis] + (layout == 3);
    }
    fh_remeasure(&view);
    OK(aclrtMallocHost((void **)&view.storage, (size_t)(view.span_bytes + view.width)));
    return view;
}

static char *element_at(const struct fh_view *view, int64_t position)
{
    int64_t offset = 0;
    for (int axis = 2; axis >= 0; position /= view->dims[axis--])
        offset += position % view->dims[axis] * view->strides[axis];
    return fh_view_data(view) + offset * view->width;
}

static double value_at(const struct fh_view *view, int64_t position)
{
    return fh_load_number(view->dtype, element_at(view, position)).real;
}

static struct fh_step *begin(struct fh_step_storage *storage, struct fh_program program,
                             const struct fh_view *out)
{
    struct fh_step *step = fh_step_begin(storage, "a test", FH_STEP_FORMULA);
    fh_step_add(step, "out", FH_WRITE, out);
    step->program = program;
    return step;
}

static void run(struct fh_step *step)
{
    struct fh_argument out = {"out", FH_WRITE, .view = &step->operands[0].view};
    struct fh_plan plan = {
        step->call, 1, 1, 0, .arguments = &out, .steps = step, .counted_argument = -1};
    struct fh_launched launched;
    fh_step_arrange(step);
    OK(fh_launch(&plan, NULL, 0, NULL, &launched) || aclrtSynchronizeStream(NULL));
}

static aclDataType any_float(void)
{
    return (aclDataType[]){ACL_FLOAT, ACL_FLOAT, ACL_FLOAT16, ACL_BF16,
                           ACL_DOUBLE}[random_below(5)];
}

/* Small whole numbers, so that every dtype is exact. */
static void check_two_outputs(const int64_t *dims, bool is_in_place)
{
    enum { INPUTS = 5 };
    static double expected[2][MOST_ELEMENTS];
    struct fh_view x[INPUTS], outs[2];
    for (int i = 0; i < INPUTS; i++) {
        x[i] = new_view(any_float(), dims, random_below(LAYOUTS));
        for (int64_t at = 0; at < x[i].count; at++)
            fh_store_number(x[i].dtype, element_at(&x[i], at),
                            fh_signed_number((int64_t)random_below(15) - 7));
        if (i % 2 && random_below(2))
            x[i].strides[random_below(3)] = 0;
    }
    /* Each output is an input of the other. */
    for (int i = 0; i < 2; i++)
        outs[i] = is_in_place ? x[2 - 2 * i] : new_view(any_float(), dims, random_below(LAYOUTS));
    for (int64_t at = 0; at < outs[0].count; at++) {
        expected[0][at] = value_at(&x[0], at) * value_at(&x[1], at);
        expected[1][at] = (value_at(&x[2], at) - value_at(&x[3], at)) * value_at(&x[4], at);
    }

    const aclDataType dtype = ACL_FLOAT;
    struct fh_instruction instructions[] = {
        {FH_SUB, dtype, dtype, ~0, 2, {{3, .dtype = x[2].dtype}, {4, .dtype = x[3].dtype}}},
        {FH_MUL, dtype, ACL_BF16, ~1, 2, {{~0, .dtype = dtype}, {5, .dtype = x[4].dtype}}},
        {FH_MUL, dtype, outs[0].dtype, 0, 2, {{1, .dtype = x[0].dtype}, {2, .dtype = x[1].dtype}}},
        {FH_IDENTITY, dtype, outs[1].dtype, 1 + INPUTS, 1, {{~1, .dtype = ACL_BF16}}},
    };
    struct fh_step_storage storage;
    struct fh_step *step = begin(
        &storage, (struct fh_program){dtype, FH_COUNT_OF(instructions), instructions}, &outs[0]);
    for (int i = 0; i < INPUTS; i++)
        fh_step_add(step, "x", FH_READ | FH_MAY_BE_OUTPUT, &x[i]);
    fh_step_add(step, "second", FH_WRITE, &outs[1]);
    run(step);
    for (int i = 0; i < 2; i++) {
        for (int64_t at = 0; at < outs[i].count; at++)
            assert_true(value_at(&outs[i], at) == expected[i][at]);
        OK(is_in_place ? 0 : aclrtFreeHost(outs[i].storage));
    }
    for (int i = 0; i < INPUTS; i++)
        OK(aclrtFreeHost(x[i].storage));
}

static void five_tensors_give_two_in_any_layouts(void **state)
{
    for (size_t turn = 0; turn < 12 * FH_COUNT_OF(shapes); turn++)
        check_two_outputs(shapes[turn % FH_COUNT_OF(shapes)], turn % 2);
}

/* The vectors that Random123 publishes. */
static void philox_gives_the_known_answers(void **state)
{
    static const struct {
        uint64_t seed, sequence, offset;
        struct fh_random_bits bits;
    } answers[] = {
        {0, 0, 0, {{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}}},
        {UINT64_MAX, UINT64_MAX, UINT64_MAX, {{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}}},
        {0x299f31d0a4093822,
         0x0370734413198a2e,
         0x85a308d3243f6a88,
         {{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}}},
    };
    for (size_t i = 0; i < FH_COUNT_OF(answers); i++) {
        struct fh_random_bits bits =
            fh_philox(answers[i].seed, answers[i].sequence, answers[i].offset);
        assert_memory_equal(&bits, &answers[i].bits, sizeof bits);
    }
}

static const uint64_t SEED = 0x123456789abcdef0, SEQUENCE = 0xfedcba9876543210;
/* The offsets pass 2^32. */
static const int64_t FIRST_OFFSET = 0xffffffe0;

/* The formula's first input is random, and its other two are constants. */
static void run_random(enum fh_formula formula, const struct fh_view *out, double b, double c)
{
    const int64_t *dims = out->dims;
    aclDataType dtype = out->dtype == ACL_DOUBLE ? ACL_DOUBLE : ACL_FLOAT;
    struct fh_view counter = {NULL,
                              dtype,
                              1,
                              3,
                              FIRST_OFFSET,
                              .dims = {dims[0], dims[1], dims[2]},
                              .strides = {dims[1] * dims[2], dims[2], 1}};
    struct fh_step_storage storage;
    struct fh_instruction instruction = {formula, out->dtype, out->dtype, .input_count = 3};
    struct fh_step *step = begin(&storage, (struct fh_program){out->dtype, 1, &instruction}, out);
    fh_step_add(step, "a counter", 0, &counter);
    struct fh_formula_input *inputs = instruction.inputs;
    inputs[0] = (struct fh_formula_input){1, dtype, {.x64 = {SEED, SEQUENCE}}, true};
    for (int i = 1; i < 3; i++)
        inputs[i] = (struct fh_formula_input){
            0, dtype, .constant = fh_element_of(dtype, fh_double_number(i == 1 ? b : c, 0))};
    run(step);
}

static double drawn(int64_t position, bool is_double)
{
    struct fh_random_bits bits = fh_philox(SEED, SEQUENCE, (uint64_t)(FIRST_OFFSET + position));
    uint64_t whole = (uint64_t)(bits.words[0] >> 8) << 29 | (is_double ? bits.words[1] >> 3 : 0);
    return ldexp((double)whole, -53);
}

/* Subtracting a half would show a number that had been rounded to 16 bits on its way in. */
static void random_numbers_depend_on_their_position_alone(void **state)
{
    static const aclDataType dtypes[] = {ACL_FLOAT, ACL_DOUBLE, ACL_FLOAT16, ACL_BF16};
    for (size_t turn = 0; turn < 4 * LAYOUTS * FH_COUNT_OF(shapes); turn++) {
        aclDataType dtype = dtypes[turn % 4];
        struct fh_view out = new_view(dtype, shapes[turn % FH_COUNT_OF(shapes)], turn % LAYOUTS);
        if (turn % 3)
            run_random(FH_UNIFORM, &out, -0.5, 0.5);
        else
            run_random(FH_SUB_SCALED, &out, 0.5, 1);
        for (int64_t at = 0; at < out.count; at++) {
            union fh_element expected =
                fh_element_of(dtype, fh_double_number(drawn(at, dtype == ACL_DOUBLE) - 0.5, 0));
            assert_memory_equal(element_at(&out, at), &expected, out.width);
        }
        OK(aclrtFreeHost(out.storage));
    }
}

static void uniform_numbers_stay_between_any_ends(void **state)
{
    for (int is_double = 0; is_double < 2; is_double++) {
        struct fh_view out = new_view(is_double ? ACL_DOUBLE : ACL_FLOAT, shapes[2], 0);
        double most = is_double ? DBL_MAX : FLT_MAX;
        run_random(FH_UNIFORM, &out, -most, most);
        for (int64_t at = 0; at < out.count; at++)
            assert_true(fabs(value_at(&out, at) / most - (2 * drawn(at, is_double) - 1)) < 1e-6);
        double next = is_double ? nextafter(3, 4) : nextafterf(3, 4);
        run_random(FH_UNIFORM, &out, 3, next);
        for (int64_t at = 0; at < out.count; at++)
            assert_true(value_at(&out, at) == 3 || value_at(&out, at) == next);
        OK(aclrtFreeHost(out.storage));
    }
}

int main(void)
{
    static const char *const sets[] = {"portable", "avx2", "avx512", "neon"};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(philox_gives_the_known_answers),
        DEVICE_TEST(five_tensors_give_two_in_any_layouts),
        DEVICE_TEST(random_numbers_depend_on_their_position_alone),
        DEVICE_TEST(uniform_numbers_stay_between_any_ends),
    };
    int failures = 0;
    for (size_t set = 0; set < (getenv("FOOTHILL_BACKEND") ? 1 : FH_COUNT_OF(sets)); set++) {
        setenv("FOOTHILL_ISA", sets[set], 1);
        if (set == 0 || (aclInit(NULL) == 0 && aclFinalize() == 0))
            failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures;
}
