/* The Ascend chips that Foothill can present. The family decides what operators accept. */
#pragma once

#include "base/dtype.h"

enum fh_family {
    FH_ATLAS_A2 = 1 << 0,
    FH_ATLAS_A3 = 1 << 1,
    FH_ATLAS_TRAINING = 1 << 2,
    FH_ATLAS_INFERENCE = 1 << 3,
};
enum { FH_FAMILY_COUNT = 4, FH_EVERY_FAMILY = (1 << FH_FAMILY_COUNT) - 1 };

struct fh_chip {
    const char *name;
    enum fh_family family;
    int memory_gib; /* nominal, and unconfirmed */
};

/* Reads FOOTHILL_SOC. */
FH_SHARED int fh_choose_chip(const struct fh_chip **chip);

FH_SHARED const struct fh_chip *fh_usual_chip(enum fh_family family);

/* Such as "A2, A3 and 910". */
FH_SHARED struct fh_text fh_families_text(unsigned families);

/* For the end of a refusal that this chip causes. It is empty unless the chip's name misleads. */
FH_SHARED const char *fh_note_on_name(const struct fh_chip *chip);
