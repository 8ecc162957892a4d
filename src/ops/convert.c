#include "ops/convert.h"

#include "base/error.h"
#include "base/float_state.h"
#include "check/check.h"

/* Holds every scalar exactly. */
struct number {
    bool is_integer;
    int64_t integer;
    double real, imaginary;
};

static struct number integer(int64_t value)
{
    return (struct number){true, value, (double)value, 0};
}

static struct number floating(double real, double imaginary)
{
    return (struct number){false, 0, real, imaginary};
}

static struct number widen(const struct fh_scalar *scalar)
{
    const union fh_value *value = &scalar->value;
    switch (scalar->dtype) {
    case ACL_BOOL:
        return integer(value->x8 != 0);
    case ACL_UINT8:
        return integer(value->x8);
    case ACL_INT8:
        return integer((int8_t)value->x8);
    case ACL_INT16:
        return integer((int16_t)value->x16);
    case ACL_INT32:
        return integer((int32_t)value->x32);
    case ACL_INT64:
        return integer((int64_t)value->x64[0]);
    case ACL_FLOAT16:
        return floating(fh_f16_to_float(value->x16), 0);
    case ACL_BF16:
        return floating(fh_bf16_to_float(value->x16), 0);
    case ACL_FLOAT:
    case ACL_COMPLEX64:
        return floating(value->f32[0], value->f32[1]);
    default:
        return floating(value->f64[0], value->f64[1]);
    }
}

static int64_t to_integer(struct number number, int64_t least, int64_t most)
{
    if (number.is_integer)
        return number.integer;
    if (isnan(number.real))
        return 0;
    if (number.real <= (double)least)
        return least;
    return number.real >= (double)most ? most : (int64_t)number.real;
}

/* The 16-bit floats are rounded from this too, as PyTorch rounds them. */
static float to_float(struct number number)
{
    return number.is_integer ? (float)number.integer : (float)number.real;
}

static void narrow(struct number number, aclDataType dtype, union fh_value *value)
{
    switch (dtype) {
    case ACL_BOOL:
        value->x8 = number.real != 0 || number.imaginary != 0;
        break;
    case ACL_UINT8:
        value->x8 = (uint8_t)to_integer(number, 0, UINT8_MAX);
        break;
    case ACL_INT8:
        value->x8 = (uint8_t)to_integer(number, INT8_MIN, INT8_MAX);
        break;
    case ACL_INT16:
        value->x16 = (uint16_t)to_integer(number, INT16_MIN, INT16_MAX);
        break;
    case ACL_INT32:
        value->x32 = (uint32_t)to_integer(number, INT32_MIN, INT32_MAX);
        break;
    case ACL_INT64:
        value->x64[0] = (uint64_t)to_integer(number, INT64_MIN, INT64_MAX);
        break;
    case ACL_FLOAT16:
        value->x16 = fh_float_to_f16(to_float(number));
        break;
    case ACL_BF16:
        value->x16 = fh_float_to_bf16(to_float(number));
        break;
    case ACL_FLOAT:
    case ACL_COMPLEX64:
        value->f32[0] = to_float(number);
        value->f32[1] = (float)number.imaginary;
        break;
    default:
        value->f64[0] = number.real;
        value->f64[1] = number.imaginary;
    }
}

/* Not inlined, so that no conversion is moved out of the default floating-point state. */
static __attribute__((noinline)) void convert(const struct fh_scalar *scalar, aclDataType dtype,
                                              union fh_value *value)
{
    narrow(widen(scalar), dtype, value);
}

union fh_value fh_convert_scalar(const struct fh_scalar *scalar, aclDataType dtype)
{
    if (scalar->dtype == dtype && dtype != ACL_BOOL)
        return scalar->value;
    union fh_value value = {.x64 = {0, 0}};
    fh_float_state saved = fh_float_state_enter();
    convert(scalar, dtype, &value);
    fh_float_state_leave(saved);
    return value;
}

static bool is_kept(double given, double stored, bool may_round)
{
    if (!may_round)
        return given == stored;
    return isinf(given) == isinf(stored) && (given == 0) == (stored == 0);
}

static struct fh_text number_text(struct number number)
{
    struct fh_text text = {""};
    if (number.is_integer)
        fh_append(&text, "%" PRId64, number.integer);
    else
        fh_append(&text, number.imaginary != 0 ? "%.9g%+.9gi" : "%.9g", number.real,
                  number.imaginary);
    return text;
}

static FH_OFF_PATH void check_holds(const char *name, const struct fh_scalar *scalar, aclDataType dtype, union fh_value value)
{
    struct number given = widen(scalar), stored = widen(&(struct fh_scalar){dtype, value});
    bool holds = given.is_integer && stored.is_integer
                     ? given.integer == stored.integer
                     : is_kept(given.real, stored.real, !stored.is_integer) &&
                           is_kept(given.imaginary, stored.imaginary, true);
    if (!holds) {
        struct fh_text text = {""};
        fh_append(&text, "%s is %s, which %s cannot hold; %s is stored.", name,
                  number_text(given).chars, fh_dtype_text(dtype).chars, number_text(stored).chars);
        fh_check_mistake(FH_FILL_VALUE, NULL, text.chars);
    }
}

union fh_value fh_convert_fill_value(const char *name, const struct fh_scalar *scalar, aclDataType dtype)
{
    union fh_value value = fh_convert_scalar(scalar, dtype);
    if (fh_is_checking)
        check_holds(name, scalar, dtype, value);
    return value;
}
