/* Conversions between dtypes. */
#include ISA_HEADER

#include "math/number.h"

struct dtype {
    aclDataType code;
    int width;
};

FH_TEMPLATE void convert(struct dtype target, char *to, struct dtype source, const char *from,
                         int64_t groups)
{
    INDEPENDENT
    for (int64_t i = 0; i < groups * FH_GROUP; i++)
        fh_store_number(target.code, to + i * target.width,
                        fh_load_number(source.code, from + i * source.width));
}

/* PAIR(source, its width, target, its width) */
// clang-format off
#define FROM(PAIR, source, width) \
    PAIR(source, width, BOOL, 1) PAIR(source, width, INT8, 1) PAIR(source, width, UINT8, 1) \
    PAIR(source, width, INT16, 2) PAIR(source, width, UINT16, 2) PAIR(source, width, INT32, 4) \
    PAIR(source, width, UINT32, 4) PAIR(source, width, INT64, 8) PAIR(source, width, UINT64, 8) \
    PAIR(source, width, FLOAT, 4) PAIR(source, width, DOUBLE, 8)
#define PAIRS(PAIR) \
    FROM(PAIR, BOOL, 1) FROM(PAIR, INT8, 1) FROM(PAIR, UINT8, 1) FROM(PAIR, INT16, 2) \
    FROM(PAIR, UINT16, 2) FROM(PAIR, INT32, 4) FROM(PAIR, UINT32, 4) FROM(PAIR, INT64, 8) \
    FROM(PAIR, UINT64, 8) FROM(PAIR, FLOAT, 4) FROM(PAIR, DOUBLE, 8) PAIR(BF16, 2, FLOAT, 4) \
    PAIR(FLOAT, 4, BF16, 2) PAIR(COMPLEX64, 8, FLOAT, 4) PAIR(FLOAT, 4, COMPLEX64, 8) \
    PAIR(COMPLEX64, 8, BOOL, 1) PAIR(COMPLEX128, 16, DOUBLE, 8) PAIR(DOUBLE, 8, COMPLEX128, 16) \
    PAIR(COMPLEX128, 16, BOOL, 1) PAIR(COMPLEX64, 8, COMPLEX128, 16) \
    PAIR(COMPLEX128, 16, COMPLEX64, 8)
// clang-format on

#define DEFINE_CONVERSION(source, source_width, target, target_width)                              \
    static void source##_to_##target(char *to, const char *from, int64_t groups)                   \
    {                                                                                              \
        convert((struct dtype){ACL_##target, target_width}, to,                                    \
                (struct dtype){ACL_##source, source_width}, from, groups);                         \
    }
PAIRS(DEFINE_CONVERSION)

static void widen(char *to, const char *from, int64_t groups)
{
    for (int64_t i = 0; i < groups * FH_GROUP; i += FLOAT_LANES) {
        half_vector v;
        memcpy(&v, from + 2 * i, sizeof v);
        store(to + 4 * i, (vector)widen_f16(v));
    }
}

static void narrow(char *to, const char *from, int64_t groups)
{
    for (int64_t i = 0; i < groups * FH_GROUP; i += FLOAT_LANES) {
        half_vector v = narrow_f16((float_vector)load(from + 4 * i));
        memcpy(to + 2 * i, &v, sizeof v);
    }
}

#define LIST_CONVERSION(source, source_width, target, target_width)                                \
    [ACL_##source][ACL_##target] = source##_to_##target,
const struct fh_conversion_kernels OF_ISA(conversions) = {
    {[ACL_FLOAT16][ACL_FLOAT] = widen, [ACL_FLOAT][ACL_FLOAT16] = narrow, PAIRS(LIST_CONVERSION)}};
