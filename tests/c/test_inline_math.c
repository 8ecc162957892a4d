/* The error bounds of the library's own float functions, against the C library in double precision,
 * and their bits on each instruction set. As a test it tries a sample of the inputs, and as
 * `make prove-math` all of them. Its arguments name the instruction sets; the default is all. */
#include <float.h>
#include <math.h>

#include "aclnnop/aclnn_gelu_v2.h"
#include "support.h"

/* Floats are tried in runs of neighbours, one run in every STRIDE. */
#ifndef STRIDE
#define STRIDE 4096
#endif
enum { RUN = 256, BATCH = 64 * RUN, BATCHES = (1 << 24) / STRIDE / (BATCH / RUN) };

#define DECLARE(name) aclnnStatus aclnn##name##GetWorkspaceSize(), aclnn##name()
DECLARE(Exp);
DECLARE(Log);
DECLARE(Erf);
DECLARE(Tanh);
DECLARE(Sigmoid);
DECLARE(Silu);
DECLARE(Gelu);

static aclnnStatus plan_gelu_erf(aclTensor *x, aclTensor *y, uint64_t *size, aclOpExecutor **made)
{
    return aclnnGeluV2GetWorkspaceSize(x, 0, y, size, made);
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

static double silu(double x)
{
    return x * sigmoid(x);
}

static double gelu_tanh(double x)
{
    return x * sigmoid(2 * sqrt(2 / M_PI) * (x + 0.044715 * x * x * x));
}

static double gelu_erf(double x)
{
    return x * erfc(-x * M_SQRT1_2) / 2;
}

static const struct function {
    const char *name;
    aclnnStatus (*step)(), (*launch)();
    double (*reference)(double);
    double ulps;
    bool are_of_input;
} functions[] = {
    {"exp", aclnnExpGetWorkspaceSize, aclnnExp, exp, 1, false},
    {"log", aclnnLogGetWorkspaceSize, aclnnLog, log, 3.5, false},
    {"erf", aclnnErfGetWorkspaceSize, aclnnErf, erf, 1, false},
    {"tanh", aclnnTanhGetWorkspaceSize, aclnnTanh, tanh, 3.5, false},
    {"sigmoid", aclnnSigmoidGetWorkspaceSize, aclnnSigmoid, sigmoid, 3, false},
    {"silu", aclnnSiluGetWorkspaceSize, aclnnSilu, silu, 4, false},
    {"gelu (tanh)", aclnnGeluGetWorkspaceSize, aclnnGelu, gelu_tanh, 4, true},
    {"gelu (erf)", plan_gelu_erf, aclnnGeluV2, gelu_erf, 4, true},
};

static union {
    float values[BATCH];
    uint32_t bits[BATCH];
} x, y;

union wide {
    double value;
    uint64_t bits;
};

/* Every other run starts its stride, so the zeros, the infinities and the powers of two are there.
 */
static void choose_inputs(uint32_t batch)
{
    for (uint32_t i = 0; i < BATCH / RUN; i++) {
        uint32_t number = batch * (BATCH / RUN) + i;
        uint32_t first = (number * STRIDE + number % 2 * (number * 40503 % STRIDE)) * RUN;
        for (uint32_t k = 0; k < RUN; k++)
            x.bits[i * RUN + k] = first + k;
    }
}

static void run(const struct function *function)
{
    uint64_t size;
    aclOpExecutor *executor;
    aclTensor *in = new_vector(&x, ACL_FLOAT, BATCH), *out = new_vector(&y, ACL_FLOAT, BATCH);
    OK(function->step(in, out, &size, &executor));
    OK(function->launch(NULL, size, executor, NULL) || aclrtSynchronizeStream(NULL));
    OK(aclDestroyTensor(in) || aclDestroyTensor(out));
}

/* A run is so short that a parabola through three values is nearly always right to 32 bits, which
 * a fourth, where its error is about greatest, confirms. */
static void find_exact(double (*reference)(double), const float *inputs, double *exact)
{
    enum { MIDDLE = RUN / 2, LAST = RUN - 1, PROBE = RUN / 5 };
    double first = reference(inputs[0]), middle = reference(inputs[MIDDLE]),
           last = reference(inputs[LAST]), probe = reference(inputs[PROBE]);
    double slope = (middle - first) / MIDDLE;
    double bend = ((last - middle) / (LAST - MIDDLE) - slope) / LAST;
    bool is_flat = (first == middle && middle == last) || (isnan(first) && isnan(last));
    for (int i = 0; i < RUN; i++)
        exact[i] = is_flat ? first : first + i * (slope + (i - MIDDLE) * bend);
    if (is_flat || (first != 0 && last != 0 && fabs(exact[PROBE] - probe) < 0x1p-32 * fabs(probe)))
        return;
    for (int i = 0; i < RUN; i++)
        exact[i] = reference(inputs[i]);
}

/* In units in the last place. A wrong sign, infinity or NaN is infinitely far off. */
static inline double error_of(float actual, double exact, double size)
{
    union wide unit = {fabs(size) > FLT_MIN ? fabs(size) : FLT_MIN};
    unit.bits = (UINT64_C(2046) << 52) - (unit.bits >> 52 << 52);
    double error = fabs(actual - exact) * unit.value * 0x1p23;
    error = error < INFINITY ? error : INFINITY;
    error = ((fabsf(actual) == INFINITY) & (actual == (float)exact)) ? 0 : error;
    error = copysign(1, actual) == copysign(1, exact) ? error : INFINITY;
    return ((isnan(actual) != 0) & (isnan(exact) != 0)) ? 0 : error;
}

struct worst {
    double error;
    float input;
};

static void measure(const struct function *function, struct worst *worst)
{
    for (int start = 0; start < BATCH; start += RUN) {
        const float *inputs = x.values + start, *results = y.values + start;
        double exact[RUN], errors[RUN];
        int64_t worse = 0;
        find_exact(function->reference, inputs, exact);
        for (int i = 0; i < RUN; i++) {
            errors[i] =
                error_of(results[i], exact[i], function->are_of_input ? inputs[i] : exact[i]);
            worse += errors[i] > worst->error;
        }
        for (int i = 0; worse && i < RUN; i++)
            if (errors[i] > worst->error)
                *worst = (struct worst){errors[i], inputs[i]};
    }
}

/* Of the results, with all NaNs alike. */
static uint64_t digest(void)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < BATCH; i++)
        sum += (uint64_t)(isnan(y.values[i]) ? UINT32_MAX : y.bits[i]) * (i * 2654435762U + 1);
    return sum;
}

static const char *const *sets = (const char *const[]){"avx512", "avx2", "neon", "portable", NULL};

/* The first instruction set is measured, and the others must agree with it. */
static bool holds(const struct function *function)
{
    static uint64_t digests[BATCHES];
    struct worst worst = {0, 0};
    int tried = 0, differences = 0;
    printf("%-12s", function->name);
    for (const char *const *set = sets; *set; set++) {
        setenv("FOOTHILL_ISA", *set, 1);
        if (aclInit(NULL) != 0)
            continue;
        OK(aclrtSetDevice(0));
        for (uint32_t batch = 0; batch < BATCHES; batch++) {
            choose_inputs(batch);
            run(function);
            if (tried == 0) {
                measure(function, &worst);
                digests[batch] = digest();
            } else {
                differences += digests[batch] != digest();
            }
        }
        OK(aclFinalize());
        if (tried++ == 0)
            printf("%.3f ULP at %-16a on %s", worst.error, worst.input, *set);
        else
            printf(", %s on %s", differences ? "OTHER BITS" : "the same", *set);
    }
    printf("\n");
    fflush(stdout);
    return tried > 0 && differences == 0 && worst.error <= function->ulps;
}

static void bounds_hold_and_bits_agree(void **state)
{
    int failures = 0;
    /* A batch is in one core's cache. */
    setenv("FOOTHILL_THREADS", "1", 1);
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        failures += !holds(&functions[i]);
    assert_int_equal(failures, 0);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(bounds_hold_and_bits_agree)};
    if (count > 1)
        sets = (const char *const *)arguments + 1;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
