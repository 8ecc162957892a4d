/* The error bounds of the library functions, against long double, and their bits on each
 * instruction set. In C, so that SLEEF is the system's and not the one that PyTorch brings. */
#include <dlfcn.h>
#include <float.h>
#include <math.h>

#include "support.h"

// clang-format off
#define FUNCTIONS(ROW) \
    ROW(Exp, expl, 1) ROW(Exp2, exp2l, 1) ROW(Expm1, expm1l, 1) ROW(Log, logl, 3.5) \
    ROW(Log2, log2l, 3.5) ROW(Log10, log10l, 1) ROW(Log1p, log1pl, 1) ROW(Sin, sinl, 3.5) \
    ROW(Cos, cosl, 3.5) ROW(Tan, tanl, 3.5) ROW(Asin, asinl, 3.5) ROW(Acos, acosl, 3.5) \
    ROW(Atan, atanl, 3.5) ROW(Sinh, sinhl, 3.5) ROW(Cosh, coshl, 3.5) ROW(Tanh, tanhl, 3.5) \
    ROW(Asinh, asinhl, 1.5) ROW(Acosh, acoshl, 1) ROW(Atanh, atanhl, 1.5) ROW(Erf, erfl, 1) \
    ROW(Erfc, erfcl, 1.5)
// clang-format on
#define FUNCTIONS_OF_TWO(ROW)                                                                      \
    ROW(Atan2, atan2l, 3.5) ROW(PowTensorTensor, powl, 1) ROW(FmodTensor, fmodl, 0)

#define DECLARE(name, reference, ulps) aclnnStatus aclnn##name##GetWorkspaceSize(), aclnn##name();
FUNCTIONS(DECLARE)
FUNCTIONS_OF_TWO(DECLARE)

static const struct function {
    const char *name;
    aclnnStatus (*step)(), (*launch)();
    double ulps;
    long double (*of_one)(long double), (*of_two)(long double, long double);
} functions[] = {
#define OF_ONE(name, reference, ulps)                                                              \
    {#name, aclnn##name##GetWorkspaceSize, aclnn##name, ulps, reference, NULL},
#define OF_TWO(name, reference, ulps)                                                              \
    {#name, aclnn##name##GetWorkspaceSize, aclnn##name, ulps, NULL, reference},
    FUNCTIONS(OF_ONE) FUNCTIONS_OF_TWO(OF_TWO)};

enum { COUNT = 40000 };

static union numbers {
    float f32[COUNT];
    double f64[COUNT];
} x, z, y, first;

/* Every magnitude, the range where most is computed, and the edges of overflow. */
static double draw(bool is_wide)
{
    double unit = (double)random_below(UINT64_C(1) << 53) * 0x1p-52 - 1;
    int range = is_wide ? 1074 : 149;
    switch (random_below(6)) {
    case 5:
        return (is_wide ? log(DBL_MAX) : log((double)FLT_MAX)) +
               ldexp(unit, -(int)random_below(30));
    case 0:
        return ldexp(unit, (int)random_below(2 * (uint64_t)range) - range);
    case 1:
        return unit * (is_wide ? 750 : 105);
    case 2:
        return unit * 10;
    case 3:
        return (double[]){
                   0, INFINITY, NAN, 1, 2, 3, 0.5, is_wide ? DBL_MAX : FLT_MAX}[random_below(8)] *
               (unit < 0 ? -1 : 1);
    default:
        return unit;
    }
}

static void run(const struct function *function, aclDataType dtype)
{
    uint64_t size;
    aclOpExecutor *executor;
    aclTensor *tensors[] = {new_vector(&x, dtype, COUNT), new_vector(&z, dtype, COUNT),
                            new_vector(&y, dtype, COUNT)};
    OK(function->of_one ? function->step(tensors[0], tensors[2], &size, &executor)
                        : function->step(tensors[0], tensors[1], tensors[2], &size, &executor));
    OK(function->launch(NULL, size, executor, NULL) || aclrtSynchronizeStream(NULL));
    OK(aclDestroyTensorList(aclCreateTensorList((const aclTensor **)tensors, 3)));
}

static long double at(const union numbers *numbers, int i, bool is_wide)
{
    return is_wide ? numbers->f64[i] : numbers->f32[i];
}

static bool is_same(long double a, long double b)
{
    return (a == b && !signbit(a) == !signbit(b)) || (isnan(a) && isnan(b));
}

static int count_errors(const struct function *function, bool is_wide, bool checks_bound)
{
    int errors = 0;
    for (int i = 0; i < COUNT; i++) {
        long double a = at(&x, i, is_wide), b = at(&z, i, is_wide), actual = at(&y, i, is_wide),
                    exact = at(&first, i, is_wide);
        bool is_right = is_same(actual, exact);
        if (checks_bound) {
            exact = function->of_one ? function->of_one(a) : function->of_two(a, b);
            long double ulp =
                ldexpl(is_wide ? DBL_EPSILON : FLT_EPSILON,
                       ilogbl(fmaxl(fabsl(exact), is_wide ? DBL_MIN : FLT_MIN)) % 20000);
            is_right =
                is_same(actual, is_wide ? (double)exact : (float)exact) ||
                (isfinite(exact) && exact != 0 && fabsl(actual - exact) <= function->ulps * ulp);
        }
        if (!is_right && errors++ == 0)
            print_error("%s(%La, %La) in %d bits is %La; %s %La\n", function->name, a, b,
                        is_wide ? 64 : 32, actual,
                        checks_bound ? "it should be" : "another instruction set gave", exact);
    }
    return errors;
}

/* Without its finz variants, SLEEF keeps only the bounds on each instruction set. */
static bool sleef_promises_bits(void)
{
    void *library = dlopen("libsleef.so.3", RTLD_LAZY);
    assert_non_null(library);
    return dlsym(library, "Sleef_finz_sind1_u35purecfma") != NULL;
}

static void bounds_hold_and_bits_agree(void **state)
{
    static const char *const sets[] = {"portable", "avx2", "avx512", "neon"};
    bool compares_bits = sleef_promises_bits();
    int errors = 0;
    setenv("FOOTHILL_KEEP_GOING", "1", 1); /* a card refuses some of these in DOUBLE */
    for (size_t f = 0; f < 2 * sizeof functions / sizeof *functions; f++) {
        bool is_wide = f % 2;
        for (int i = 0; i < COUNT; i++)
            if (is_wide)
                x.f64[i] = draw(true), z.f64[i] = draw(true);
            else
                x.f32[i] = (float)draw(false), z.f32[i] = (float)draw(false);
        for (size_t set = 0; set < sizeof sets / sizeof *sets; set++) {
            setenv("FOOTHILL_ISA", sets[set], 1);
            if (set > 0 && aclInit(NULL) != 0)
                continue;
            OK((set == 0 && aclInit(NULL)) || aclrtSetDevice(0));
            run(&functions[f / 2], is_wide ? ACL_DOUBLE : ACL_FLOAT);
            errors += count_errors(&functions[f / 2], is_wide, set == 0 || !compares_bits);
            if (set == 0)
                first = y;
            OK(aclFinalize());
        }
    }
    assert_int_equal(errors, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(bounds_hold_and_bits_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
