/* The Ascend chips that Foothill can present. The family decides what operators accept. */
#pragma once

enum fh_family {
    FH_ATLAS_TRAINING = 1 << 0,
    FH_ATLAS_INFERENCE = 1 << 1,
    FH_ATLAS_A2 = 1 << 2,
    FH_ATLAS_A3 = 1 << 3,
};

struct fh_chip {
    const char *name;
    enum fh_family family;
};

/* Reads FOOTHILL_SOC. */
int fh_choose_chip(const struct fh_chip **chip);
