#include "cpu/elementwise/sleef.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/error.h"
#include "cpu/machine/machine.h"

static const char LIBRARY[] = "libsleef.so.3";

/* u10 is within 1 ULP. u35, within 3.5, is for where that one is several times slower. */
static const struct {
    const char *accuracy;
    float limit_f32;
    double limit_f64;
} choices[FH_MATH_COUNT] = {
    [FH_MATH_exp] = {NULL, 0, INFINITY},
    [FH_MATH_expm1] = {NULL, 0, INFINITY},
    [FH_MATH_pow] = {NULL, INFINITY, INFINITY},
    [FH_MATH_log] = {"u35", 0, 0},
    [FH_MATH_log2] = {"u35", 0, 0},
    [FH_MATH_log1p] = {NULL, 1e37F, 1e306},
    [FH_MATH_sin] = {"u35", 0, 0},
    [FH_MATH_cos] = {"u35", 0, 0},
    [FH_MATH_tan] = {"u35", 0, 0},
    [FH_MATH_asin] = {"u35", 0, 0},
    [FH_MATH_acos] = {"u35", 0, 0},
    [FH_MATH_atan] = {"u35", 0, 0},
    [FH_MATH_sinh] = {"u35", 87, 708},
    [FH_MATH_cosh] = {"u35", 87, 708},
    [FH_MATH_tanh] = {"u35", 0, 0},
    [FH_MATH_asinh] = {NULL, 1e18F, 1e153},
    [FH_MATH_acosh] = {NULL, 1e18F, 1e153},
    [FH_MATH_erfc] = {"u15", 0, 0},
    [FH_MATH_atan2] = {"u35", 0, 0},
    [FH_MATH_fmod] = {"", 0x1p60F, 0x1p500},
};

struct fh_math_function fh_math_functions[FH_MATH_COUNT];

#define MATH_NAME(name) #name,
static const char *const names[] = {FH_MATH_FUNCTIONS(MATH_NAME)};

double fh_plain_math(enum fh_math function, double x, double z)
{
    switch (function) {
#define CASE_OF_ONE(name)                                                                          \
    case FH_MATH_##name:                                                                           \
        return name(x);
#define CASE_OF_TWO(name)                                                                          \
    case FH_MATH_##name:                                                                           \
        return name(x, z);
        FH_MATH_OF_ONE(CASE_OF_ONE)
        FH_MATH_OF_TWO(CASE_OF_TWO)
    default:
        return NAN;
    }
}

static struct fh_text name_of(const char *family, enum fh_math function, int width)
{
    const struct fh_float_kernels *kernels = fh_machine.kernels->floats;
    const char *accuracy = choices[function].accuracy ? choices[function].accuracy : "u10";
    struct fh_text name = {""};
    fh_append(&name, "Sleef_%s%s%c%d_%s%s", family, names[function],
              width == sizeof(float) ? 'f' : 'd',
              kernels->sleef_bytes ? kernels->sleef_bytes / width : 1, accuracy,
              fh_machine.has_fma ? kernels->sleef_suffix : "purec");
    return name;
}

/* SLEEF's "finz" functions give the same bits on every instruction set that has FMA. Its newer
 * sources have only the plain names. */
static int find(void *library, enum fh_math function, int width, void (**address)(void))
{
    struct fh_text name = name_of(fh_machine.has_fma ? "finz_" : "cinz_", function, width);
    void *found = dlsym(library, name.chars);
    if (!found) {
        name = name_of("", function, width);
        found = dlsym(library, name.chars);
    }
    memcpy(address, &found, sizeof found);
    return found
               ? 0
               : FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                         "on the cpu back end this operator needs %s from %s", name.chars, LIBRARY);
}

static int load(void)
{
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                       "on the cpu back end this operator needs SLEEF (%s); on Debian and Ubuntu, "
                       "install libsleef3",
                       dlerror());
    for (enum fh_math i = 0; i < FH_MATH_COUNT; i++) {
        struct fh_math_function *function = &fh_math_functions[i];
        FH_TRY(find(library, i, sizeof(float), &function->address_f32));
        FH_TRY(find(library, i, sizeof(double), &function->address_f64));
        function->limit_f32 = choices[i].limit_f32;
        function->limit_f64 = choices[i].limit_f64;
    }
    return 0;
}

int fh_open_sleef(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static _Atomic(const struct fh_kernels *) loaded_for;
    if (loaded_for == fh_machine.kernels)
        return 0;
    pthread_mutex_lock(&lock);
    int status = loaded_for == fh_machine.kernels ? 0 : load();
    loaded_for = status == 0 ? fh_machine.kernels : NULL;
    pthread_mutex_unlock(&lock);
    return status;
}

void fh_describe_sleef(struct fh_text *text)
{
    Dl_info place;
    void *address;
    bool is_there = fh_open_sleef() == 0;
    memcpy(&address, &fh_math_functions[0].address_f32, sizeof address);
    fh_append(text, "SLEEF: %s\n",
              is_there && dladdr(address, &place) ? place.dli_fname : "missing");
}
