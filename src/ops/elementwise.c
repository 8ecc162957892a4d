/* Unary and binary operators: from the arguments to a formula and the dtype that it computes in. */
#include <float.h>

#include "base/float_state.h"
#include "ops/planners.h"
#include "ops/promotion.h"
#include "ops/steps.h"

/* The tensors and scalars that the parameters start with. */
static int count_inputs(const struct fh_call *call)
{
    const struct fh_operator *op = call->op;
    int count = 1;
    while (count < op->parameter_count &&
           (op->parameters[count].kind == FH_INPUT || op->parameters[count].kind == FH_SCALAR))
        count++;
    return count;
}

/* Whether converting to a floating dtype only rounds a number, and leaves it in range. A comparison
 * rounds it to the dtype itself, and anything else to FLOAT. */
static bool is_in_range(double number, aclDataType dtype, bool compares)
{
    double size = fabs(number);
    if (size == 0 || !isfinite(size) || dtype == ACL_DOUBLE || dtype == ACL_COMPLEX128)
        return true;
    if (!compares)
        return size >= FLT_MIN && size <= FLT_MAX;
    size = fabs(fh_number_of(dtype, fh_element_of(dtype, fh_double_number(size, 0))).real);
    return size != 0 && isfinite(size);
}

static FH_OFF_PATH bool holds(aclDataType dtype, const struct fh_scalar *scalar,
                              enum fh_formula formula)
{
    struct fh_number given = fh_scalar_number(scalar);
    if (!fh_dtype_in(dtype, FH_INEXACT))
        return fh_number_of(dtype, fh_element_of(dtype, given)).real == given.real;
    /* A rounded exponent could change from odd to even. */
    if (formula == FH_POW && fh_dtype_in(dtype, FH_FLT) && fabs(given.real) > 0x1p24)
        return false;
    return is_in_range(given.real, dtype, fh_gives_bool(formula)) &&
           is_in_range(given.imaginary, dtype, fh_gives_bool(formula));
}

/* Sums, products and bits wrap alike whether or not their scalars do, and bounds saturate. */
static bool needs_whole_integers(enum fh_formula formula)
{
    return fh_gives_bool(formula) || formula == FH_DIV_TRUNC || formula == FH_DIV_FLOOR ||
           formula == FH_FMOD || formula == FH_REMAINDER || formula == FH_POW;
}

/* A scalar beyond *dtype widens it, so that the scalar keeps its value. */
static int make_room(struct fh_given *input, enum fh_formula formula, aclDataType *dtype)
{
    static const struct fh_scalar above = {ACL_DOUBLE, {.f64 = {INFINITY}}},
                                  below = {ACL_DOUBLE, {.f64 = {-INFINITY}}};
    bool is_inexact = fh_dtype_in(*dtype, FH_INEXACT);
    if (!is_inexact && !needs_whole_integers(formula))
        return 0;
    fh_float_state saved = fh_float_state_enter();
    bool is_held = holds(*dtype, input->scalar, formula);
    fh_float_state_leave(saved);
    if (is_held)
        return 0;
    if (is_inexact) {
        *dtype = fh_dtype_in(*dtype, FH_CPLX) ? ACL_COMPLEX128 : ACL_DOUBLE;
    } else if (fh_gives_bool(formula)) {
        /* It is beyond every element, and no integer dtype holds both -1 and a UINT64. */
        input->scalar = fh_scalar_number(input->scalar).real > 0 ? &above : &below;
        *dtype = ACL_DOUBLE;
    } else if (holds(ACL_INT64, input->scalar, formula)) {
        *dtype = ACL_INT64;
    } else {
        return FH_REFUSE("%s is %" PRIu64 "; beside integers it must be below 2^63", input->name,
                         input->scalar->value.x64[0]);
    }
    return 0;
}

static int finish(struct fh_call *call, enum fh_formula formula, aclDataType dtype,
                  const struct fh_given *inputs, int count)
{
    FH_TRY(fh_check_result(call, fh_gives_bool(formula) ? ACL_BOOL : dtype));
    FH_TRY(fh_check_broadcast(call, inputs, count));
    if (formula == FH_IDENTITY) {
        fh_add_copy(call, call->out, inputs[0].tensor, dtype);
        return 0;
    }
    if (formula == FH_BITWISE_NOT && dtype == ACL_BOOL)
        formula = FH_LOGICAL_NOT;
    struct fh_given held[FH_MAX_INPUTS];
    for (int i = 0; i < count; i++) {
        held[i] = inputs[i];
        if (!held[i].tensor)
            FH_TRY(make_room(&held[i], formula, &dtype));
    }
    struct fh_plan *step = fh_add_formula(call, call->out, formula, dtype);
    /* As in PyTorch, x == 0.1 is true of the float16 that is nearest. */
    for (int i = 0; i < count; i++)
        fh_add_given(step, &held[i], fh_gives_bool(formula));
    return 0;
}

static int finish_promoted(struct fh_call *call, enum fh_formula formula,
                           aclDataType (*adjust)(aclDataType))
{
    aclDataType dtype;
    int count = count_inputs(call);
    FH_TRY(fh_promote(call, call->given, count, &dtype));
    return finish(call, formula, adjust ? adjust(dtype) : dtype, call->given, count);
}

int fh_plan_promoted(struct fh_call *call)
{
    return finish_promoted(call, call->op->variant, NULL);
}

int fh_plan_floating(struct fh_call *call)
{
    return finish_promoted(call, call->op->variant, fh_floating_dtype);
}

int fh_plan_same(struct fh_call *call)
{
    FH_TRY(fh_check_kept_dtype(call));
    return fh_plan_promoted(call);
}

static bool is_floating(const struct fh_call *call)
{
    return fh_dtype_in(call->given[0].tensor->view.dtype, FH_INEXACT);
}

int fh_plan_rounding(struct fh_call *call)
{
    FH_TRY(fh_check_kept_dtype(call));
    return finish_promoted(
        call, is_floating(call) ? (enum fh_formula)call->op->variant : FH_IDENTITY, NULL);
}

int fh_plan_in_out_dtype(struct fh_call *call)
{
    FH_TRY(fh_check_listed(call, call->given[0].tensor));
    aclDataType dtype = (is_floating(call) ? call->given[0].tensor : call->out)->view.dtype;
    return finish(call, call->op->variant, dtype, call->given, 1);
}

static int check_real_scalars(const struct fh_call *call)
{
    for (int i = 1; i < call->op->parameter_count; i++)
        if (call->given[i].scalar)
            FH_TRY(fh_check_dtype(call, call->given[i].name, call->given[i].scalar->dtype,
                                  FH_REAL_OR_BOOL | FH_WIDE_UINT, ""));
    return 0;
}

int fh_plan_activation(struct fh_call *call)
{
    FH_TRY(fh_check_listed(call, call->given[0].tensor));
    FH_TRY(check_real_scalars(call));
    return finish(call, call->op->variant, call->given[0].tensor->view.dtype, call->given,
                  count_inputs(call));
}

int fh_plan_gelu(struct fh_call *call)
{
    FH_TRY(fh_check_kept_dtype(call));
    FH_TRY(fh_check_choice(&call->given[1], 0, 1, "0 (erf) or 1 (tanh)"));
    return finish_promoted(call, call->given[1].number.integer ? FH_GELU_TANH : FH_GELU_ERF, NULL);
}

int fh_plan_nan_to_num(struct fh_call *call)
{
    enum { INPUTS = 4 };
    struct fh_scalar scalars[INPUTS];
    struct fh_given inputs[INPUTS] = {call->given[0]};
    FH_TRY(fh_check_kept_dtype(call));
    for (int i = 1; i < INPUTS; i++) {
        scalars[i] = fh_double_scalar(call->given[i].number.real);
        inputs[i].scalar = &scalars[i];
    }
    return finish(call, is_floating(call) ? FH_NAN_TO_NUM : FH_IDENTITY, call->out->view.dtype,
                  inputs, INPUTS);
}

static __attribute__((noinline)) struct fh_scalar power_of_ten(double exponent, bool is_integer)
{
    enum { MOST_DIGITS = 18 };
    if (is_integer)
        return fh_integer_scalar(exponent > MOST_DIGITS ? 0
                                                        : fh_integer_power(10, (int64_t)exponent));
    return fh_double_scalar(pow(10, exponent));
}

int fh_plan_round_decimals(struct fh_call *call)
{
    int64_t decimals = call->given[1].number.integer;
    aclDataType dtype = call->out->view.dtype;
    FH_TRY(fh_check_kept_dtype(call));
    if (!is_floating(call) && decimals >= 0)
        return finish(call, FH_IDENTITY, dtype, call->given, 1);
    /* A double holds no greater power of ten, and twice as many decimals change no double. */
    int64_t first = decimals > DBL_MAX_10_EXP ? DBL_MAX_10_EXP : decimals;
    fh_float_state saved = fh_float_state_enter();
    struct fh_scalar unit = power_of_ten(fabs((double)first), !is_floating(call));
    struct fh_scalar more = power_of_ten(fmin((double)(decimals - first), DBL_MAX_10_EXP), false);
    fh_float_state_leave(saved);
    struct fh_given inputs[] = {call->given[0], {.scalar = &unit}, {.scalar = &more}};
    if (decimals > first)
        return finish(call, FH_ROUND_TO_TINY_PARTS, ACL_DOUBLE, inputs, 3);
    return finish(call, decimals < 0 ? FH_ROUND_TO_MULTIPLE : FH_ROUND_TO_PARTS,
                  is_floating(call) ? dtype : ACL_INT64, inputs, 2);
}

/* The variant is the formula for a single bound. */
int fh_plan_clamp(struct fh_call *call)
{
    const struct fh_given *given = call->given;
    int count = count_inputs(call), present = 1;
    aclDataType dtype = given[0].tensor->view.dtype;
    if (call->op->parameters[1].kind == FH_SCALAR && !call->op->is_unconfirmed) {
        FH_TRY(fh_check_kept_dtype(call));
        FH_TRY(check_real_scalars(call));
    } else {
        FH_TRY(fh_promote(call, given, count, &dtype));
    }
    struct fh_given inputs[3] = {given[0]};
    struct fh_scalar bounds[3];
    enum fh_formula formula = FH_IDENTITY;
    for (int i = 1; i < count; i++)
        if (given[i].tensor || given[i].scalar) {
            inputs[present] = given[i];
            if (given[i].scalar && fh_dtype_in(dtype, FH_INT & ~FH_I64)) {
                /* A float saturates, where an integer such as INT64_MAX would wrap. */
                bounds[i] = fh_double_scalar(fh_scalar_number(given[i].scalar).real);
                inputs[present].scalar = &bounds[i];
            } else if (given[i].scalar && dtype == ACL_INT64 &&
                       given[i].scalar->dtype == ACL_UINT64 &&
                       given[i].scalar->value.x64[0] > INT64_MAX) {
                bounds[i] = fh_integer_scalar(INT64_MAX);
                inputs[present].scalar = &bounds[i];
            }
            present++;
            formula = present == 3 ? FH_CLAMP
                      : i == 1     ? (enum fh_formula)call->op->variant
                                   : FH_MINIMUM;
        }
    return finish(call, formula, dtype, inputs, present);
}

static bool equals(const struct fh_scalar *scalar, double value)
{
    struct fh_number number = fh_scalar_number(scalar);
    return number.real == value && number.imaginary == 0;
}

/* For two operands and an alpha. The variant is the formula for an alpha of 1. */
static int finish_scaled(struct fh_call *call, const struct fh_given *inputs)
{
    const struct fh_given *alpha = &inputs[2];
    aclDataType dtype;
    FH_TRY(fh_promote(call, inputs, 2, &dtype));
    FH_TRY(fh_check_alpha(call, alpha, dtype));
    if (equals(alpha->scalar, 1))
        return finish(call, call->op->variant, dtype, inputs, 2);
    return finish(call, call->op->variant == FH_ADD ? FH_ADD_SCALED : FH_SUB_SCALED, dtype, inputs,
                  3);
}

int fh_plan_scaled(struct fh_call *call)
{
    return finish_scaled(call, call->given);
}

int fh_plan_reversed(struct fh_call *call)
{
    return finish_scaled(call, (struct fh_given[]){call->given[1], call->given[0], call->given[2]});
}

int fh_plan_divide(struct fh_call *call)
{
    const struct fh_given *mode = &call->given[2];
    aclDataType dtype;
    FH_TRY(fh_check_choice(mode, 0, 2, "0 (none), 1 (trunc) or 2 (floor)"));
    FH_TRY(fh_promote(call, call->given, 2, &dtype));
    if (mode->number.integer == 0)
        return finish(call, FH_DIV, fh_floating_dtype(dtype), call->given, 2);
    if (fh_dtype_in(dtype, FH_CPLX))
        FH_TRY(fh_check_choice(mode, 0, 0, "0 for complex numbers"));
    return finish(call, mode->number.integer == 1 ? FH_DIV_TRUNC : FH_DIV_FLOOR, dtype, call->given,
                  2);
}

/* For a scalar exponent. The usual ones take the short ways that PyTorch takes. */
int fh_plan_power(struct fh_call *call)
{
    static const struct {
        double exponent;
        enum fh_formula formula;
    } short_ways[] = {{1, FH_IDENTITY},
                      {2, FH_SQUARE},
                      {3, FH_CUBE},
                      {0.5, FH_POW_HALF},
                      {-0.5, FH_POW_MINUS_HALF},
                      {-1, FH_RECIPROCAL},
                      {-2, FH_RECIPROCAL_SQUARE}};
    const struct fh_scalar *exponent = call->given[1].scalar;
    aclDataType dtype;
    FH_TRY(fh_promote(call, call->given, 2, &dtype));
    if (!fh_dtype_in(dtype, FH_INEXACT) && fh_scalar_number(exponent).real < 0)
        return FH_REFUSE("exponent is %s; for integers it must not be negative",
                         fh_number_text(fh_scalar_number(exponent)).chars);
    for (size_t i = 0; i < FH_COUNT_OF(short_ways); i++)
        if (equals(exponent, short_ways[i].exponent))
            return finish(call, short_ways[i].formula, dtype, call->given, 1);
    return finish(call, FH_POW, dtype, call->given, 2);
}
