/* What the formulas of every type share. */
#pragma once

#include <stdalign.h>

#include "base/invariant.h"
#include "cpu/kernels/vector.h"

FH_TEMPLATE void next_group(struct fh_group_inputs *inputs, int count, int width)
{
#pragma GCC unroll 6
    for (int i = 0; i < count; i++)
        if (inputs->prefetches && !inputs->is_uniform[i])
            read_on(inputs->data[i], FH_GROUP * width);
#pragma GCC unroll 6
    for (int i = 0; i < count; i++)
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
