/* What the formulas of every type share. */
#pragma once

#include <stdalign.h>

#include "cpu/kernels/vector.h"

enum {
#define DECLARE(name, gives_bool) GIVES_BOOL_##name = (gives_bool),
#include "plan/formulas.def"
};

FH_TEMPLATE void next_group(struct fh_group_inputs *inputs, int width)
{
#pragma GCC unroll 4
    for (int i = 0; i < FH_MAX_INPUTS; i++)
        inputs->data[i] += inputs->is_uniform[i] ? 0 : FH_GROUP * width;
}

/* Streams a group's results on from where they were made, and returns the next group's place. */
FH_TEMPLATE char *end_group(char *to, const char *made, int width, bool streams)
{
    if (streams)
#pragma GCC unroll 8
        for (int done = 0; done < FH_GROUP * width; done += VECTOR_BYTES)
            stream(to + done, load(made + done));
    return to + FH_GROUP * width;
}
