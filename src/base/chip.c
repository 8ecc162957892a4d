#include "base/chip.h"

#include "base/error.h"
#include "base/settings.h"

/* The first is the default. */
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
    {"Ascend310P1", FH_ATLAS_INFERENCE, 24},  {"Ascend310P2", FH_ATLAS_INFERENCE, 24},
    {"Ascend310P3", FH_ATLAS_INFERENCE, 24},  {"Ascend310P4", FH_ATLAS_INFERENCE, 24},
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
