#pragma once

#include <stdint.h>

#include "base/compiler.h"

#define FH_KIB INT64_C(1024)
#define FH_MIB (1024 * FH_KIB)

struct fh_range {
    int64_t begin, end;
};

FH_ELEMENT int64_t fh_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

FH_ELEMENT int64_t fh_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* For a >= 0 and b > 0. */
FH_ELEMENT int64_t fh_divide_up(int64_t a, int64_t b)
{
    return a / b + (a % b != 0);
}

FH_ELEMENT int64_t fh_round_up(int64_t a, int64_t multiple)
{
    return fh_divide_up(a, multiple) * multiple;
}
