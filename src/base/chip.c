#include "base/chip.h"

#include <string.h>

#include "base/error.h"
#include "base/settings.h"

/* The first is the default, and the first of each family stands for it. */
static const struct fh_chip chips[] = {
    {"Ascend910B3", FH_ATLAS_A2, 64},         {"Ascend910B1", FH_ATLAS_A2, 64},
    {"Ascend910B2", FH_ATLAS_A2, 64},         {"Ascend910B2C", FH_ATLAS_A2, 64},
    {"Ascend910B4", FH_ATLAS_A2, 32},         {"Ascend910B4-1", FH_ATLAS_A2, 64},
    {"Ascend910_9391", FH_ATLAS_A3, 64},      {"Ascend910_9392", FH_ATLAS_A3, 64},
    {"Ascend910_9381", FH_ATLAS_A3, 64},      {"Ascend910_9382", FH_ATLAS_A3, 64},
    {"Ascend910_9372", FH_ATLAS_A3, 64},      {"Ascend910_9362", FH_ATLAS_A3, 64},
    {"Ascend910_9363", FH_ATLAS_A3, 64},      {"Ascend910A", FH_ATLAS_TRAINING, 32},
    {"Ascend910B", FH_ATLAS_TRAINING, 32},    {"Ascend910ProA", FH_ATLAS_TRAINING, 32},
    {"Ascend910ProB", FH_ATLAS_TRAINING, 32}, {"Ascend910PremiumA", FH_ATLAS_TRAINING, 32},
    {"Ascend310P3", FH_ATLAS_INFERENCE, 24},  {"Ascend310P2", FH_ATLAS_INFERENCE, 24},
    {"Ascend310P1", FH_ATLAS_INFERENCE, 24},  {"Ascend310P4", FH_ATLAS_INFERENCE, 24},
    {"Ascend310P5", FH_ATLAS_INFERENCE, 24},  {"Ascend310P7", FH_ATLAS_INFERENCE, 24},
};

int fh_choose_chip(const struct fh_chip **chip)
{
    const char *names[FH_COUNT_OF(chips)];
    for (size_t i = 0; i < FH_COUNT_OF(chips); i++)
        names[i] = chips[i].name;
    int choice = 0;
    FH_TRY(fh_setting_choice("FOOTHILL_SOC", names, FH_COUNT_OF(chips), &choice));
    *chip = &chips[choice];
    return 0;
}

const struct fh_chip *fh_usual_chip(enum fh_family family)
{
    const struct fh_chip *chip = chips;
    while (chip->family != family)
        chip++;
    return chip;
}

struct fh_text fh_families_text(unsigned families)
{
    static const char *const names[FH_FAMILY_COUNT] = {"A2", "A3", "910", "310P"};
    struct fh_text text = {""};
    for (; families; families &= families - 1) {
        int later = __builtin_popcount(families) - 1;
        fh_append(&text, "%s%s", names[__builtin_ctz(families)],
                  later > 1 ? ", "
                  : later   ? " and "
                            : "");
    }
    return text;
}

const char *fh_note_on_name(const struct fh_chip *chip)
{
    return strcmp(chip->name, "Ascend910B") != 0
               ? ""
               : ". Ascend910B names the first-generation 910; for Atlas A2, which is often "
                 "called 910B, choose Ascend910B1 to Ascend910B4";
}
