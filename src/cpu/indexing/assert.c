/* A check of data that stops the launch. */
#include <string.h>

#include "cpu/step.h"

static bool check(const struct fh_step *step, struct fh_fault *fault)
{
    *fault = (struct fh_fault){.assertion = step->assertion};
    memcpy(&fault->index, fh_view_data(&step->operands[0].view), sizeof fault->index);
    return fault->index == 0;
}

static int64_t cost(const struct fh_step *step)
{
    return step->operands[0].view.width;
}

const struct fh_cpu_step fh_cpu_assert_step = {.run_or_fault = check, .cost = cost};
