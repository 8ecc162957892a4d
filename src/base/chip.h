/* The Ascend chips that Foothill can present. The family decides what operators accept. */
#pragma once

#include "base/dtype.h"

enum fh_family {
    FH_ATLAS_TRAINING = 1 << 0,
    FH_ATLAS_INFERENCE = 1 << 1,
    FH_ATLAS_A2 = 1 << 2,
    FH_ATLAS_A3 = 1 << 3,
};

struct fh_chip {
    const char *name;
    enum fh_family family;
    int memory_gib; /* nominal, and unconfirmed */
};

/* Reads FOOTHILL_SOC. */
FH_SHARED int fh_choose_chip(const struct fh_chip **chip);

/* The dtypes that a chip supports, out of an operator's list for Atlas A2. */
static inline fh_dtype_set fh_dtypes_on(const struct fh_chip *chip, fh_dtype_set listed)
{
    return chip->family & (FH_ATLAS_A2 | FH_ATLAS_A3) ? listed : listed & ~FH_BF16;
}
