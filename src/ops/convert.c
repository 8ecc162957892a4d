#include "ops/convert.h"

#include "base/error.h"
#include "base/float_state.h"
#include "check/check.h"

/* Not inlined, so that no conversion is moved out of the default floating-point state. */
static __attribute__((noinline)) void convert(const struct fh_scalar *scalar, aclDataType dtype,
                                              union fh_element *value)
{
    *value = fh_convert(dtype, scalar->dtype, scalar->value);
}

union fh_element fh_convert_scalar(const struct fh_scalar *scalar, aclDataType dtype)
{
    if (scalar->dtype == dtype && dtype != ACL_BOOL)
        return scalar->value;
    union fh_element value = {.x64 = {0, 0}};
    fh_float_state saved = fh_float_state_enter();
    convert(scalar, dtype, &value);
    fh_float_state_leave(saved);
    return value;
}

struct fh_number fh_scalar_number(const struct fh_scalar *scalar)
{
    return fh_number_of(scalar->dtype, scalar->value);
}

struct fh_scalar fh_integer_scalar(int64_t value)
{
    return (struct fh_scalar){ACL_INT64, {.x64 = {(uint64_t)value, 0}}};
}

struct fh_scalar fh_double_scalar(double value)
{
    return (struct fh_scalar){ACL_DOUBLE, {.f64 = {value, 0}}};
}

static bool is_kept(double given, double stored, bool may_round)
{
    if (!may_round)
        return given == stored;
    return isinf(given) == isinf(stored) && (given == 0) == (stored == 0);
}

struct fh_text fh_number_text(struct fh_number number)
{
    struct fh_text text = {""};
    if (fh_is_integer(number))
        fh_append(&text, "%" PRId64, number.integer);
    else
        fh_append(&text, number.imaginary != 0 ? "%.9g%+.9gi" : "%.9g", number.real,
                  number.imaginary);
    return text;
}

static FH_OFF_PATH void check_holds(const char *name, const struct fh_scalar *scalar,
                                    aclDataType dtype, union fh_element value)
{
    struct fh_number given = fh_scalar_number(scalar), stored = fh_number_of(dtype, value);
    bool holds = fh_is_integer(given) && fh_is_integer(stored)
                     ? given.integer == stored.integer
                     : is_kept(given.real, stored.real, !fh_is_integer(stored)) &&
                           is_kept(given.imaginary, stored.imaginary, true);
    if (!holds) {
        struct fh_text text = {""};
        fh_append(&text, "%s is %s, which %s cannot hold; %s is stored.", name,
                  fh_number_text(given).chars, fh_dtype_text(dtype).chars,
                  fh_number_text(stored).chars);
        fh_check_mistake(FH_FILL_VALUE, NULL, text.chars);
    }
}

union fh_element fh_convert_fill_value(const char *name, const struct fh_scalar *scalar,
                                       aclDataType dtype)
{
    union fh_element value = fh_convert_scalar(scalar, dtype);
    if (fh_is_checking)
        check_holds(name, scalar, dtype, value);
    return value;
}
