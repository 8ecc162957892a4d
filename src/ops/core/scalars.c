#include "ops/core/scalars.h"

#include "base/float_state.h"
#include "check/check.h"

static fh_value new_scalar(struct fh_call *call, const char *name, aclDataType dtype,
                           union fh_element element)
{
    struct fh_value_data *result = fh_new_value(call, name, FH_FROM_SCALAR, dtype);
    result->element = element;
    return result;
}

fh_value fh_integer(struct fh_call *call, int64_t number)
{
    return new_scalar(call, "a constant", ACL_INT64, (union fh_element){.x64 = {(uint64_t)number}});
}

fh_value fh_double(struct fh_call *call, double number)
{
    return new_scalar(call, "a constant", ACL_DOUBLE, (union fh_element){.f64 = {number}});
}

struct fh_number fh_scalar_number(fh_value scalar)
{
    return fh_number_of(scalar->view.dtype, scalar->element);
}

bool fh_scalar_is(fh_value scalar, double number)
{
    struct fh_number own = fh_scalar_number(scalar);
    return own.real == number && own.imaginary == 0;
}

/* Not inlined, so that no conversion is moved out of the default floating-point state. */
static __attribute__((noinline)) void convert(fh_value scalar, aclDataType dtype,
                                              union fh_element *element)
{
    *element = fh_convert(dtype, scalar->view.dtype, scalar->element);
}

union fh_element fh_convert_scalar(fh_value scalar, aclDataType dtype)
{
    if (scalar->view.dtype == dtype && dtype != ACL_BOOL)
        return scalar->element;
    union fh_element element = {.x64 = {0, 0}};
    fh_float_state saved = fh_float_state_enter();
    convert(scalar, dtype, &element);
    fh_float_state_leave(saved);
    return element;
}

fh_value fh_scalar_as(struct fh_call *call, fh_value scalar, aclDataType dtype)
{
    return new_scalar(call, scalar->name, dtype, fh_convert_scalar(scalar, dtype));
}

static bool is_kept(double given, double stored, bool may_round)
{
    if (!may_round)
        return given == stored;
    return isinf(given) == isinf(stored) && (given == 0) == (stored == 0);
}

static struct fh_text number_text(struct fh_number number)
{
    struct fh_text text = {""};
    if (fh_is_integer(number))
        fh_append(&text, "%" PRId64, number.integer);
    else
        fh_append(&text, number.imaginary != 0 ? "%.9g%+.9gi" : "%.9g", number.real,
                  number.imaginary);
    return text;
}

struct fh_text fh_scalar_text(fh_value scalar)
{
    return number_text(fh_scalar_number(scalar));
}

static FH_OFF_PATH void check_holds(fh_value scalar, aclDataType dtype, union fh_element value)
{
    struct fh_number given = fh_scalar_number(scalar), stored = fh_number_of(dtype, value);
    bool holds = fh_is_integer(given) && fh_is_integer(stored)
                     ? given.integer == stored.integer
                     : is_kept(given.real, stored.real, !fh_is_integer(stored)) &&
                           is_kept(given.imaginary, stored.imaginary, true);
    if (!holds) {
        struct fh_text text = {""};
        fh_append(&text, "%s is %s, which %s cannot hold; %s is stored.", scalar->name,
                  number_text(given).chars, fh_dtype_text(dtype).chars, number_text(stored).chars);
        fh_check_mistake(FH_FILL_VALUE, NULL, text.chars);
    }
}

union fh_element fh_convert_fill_value(fh_value scalar, aclDataType dtype)
{
    union fh_element value = fh_convert_scalar(scalar, dtype);
    if (fh_is_checking)
        check_holds(scalar, dtype, value);
    return value;
}

fh_value fh_fill_value_as(struct fh_call *call, fh_value scalar, aclDataType dtype)
{
    return new_scalar(call, scalar->name, dtype, fh_convert_fill_value(scalar, dtype));
}

fh_value fh_fold_scalars(struct fh_call *call, enum fh_formula formula, aclDataType dtype,
                         struct fh_list inputs)
{
    if ((formula != FH_ADD && formula != FH_SUB && formula != FH_MUL) ||
        !fh_dtype_in(dtype, FH_F32 | FH_F64) || !fh_is_scalar(inputs.items[0]) ||
        !fh_is_scalar(inputs.items[1]))
        return NULL;
    fh_float_state saved = fh_float_state_enter();
    double a = fh_number_of(dtype, fh_convert_scalar(inputs.items[0], dtype)).real,
           b = fh_number_of(dtype, fh_convert_scalar(inputs.items[1], dtype)).real;
    /* A double has over twice a float's digits, so rounding twice changes nothing. */
    fh_value result = fh_double(call, formula == FH_ADD   ? a + b
                                      : formula == FH_SUB ? a - b
                                                          : a * b);
    fh_float_state_leave(saved);
    return fh_scalar_as(call, result, dtype);
}
