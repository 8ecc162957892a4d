/* The primitives in plain C, for any processor. */
#define ISA_NAME "portable"
#define KERNEL_TABLE fh_portable_kernels
#define VECTOR_BYTES 16

#include "cpu/kernels/unmasked.h"

FH_TEMPLATE void stream(char *to, vector v)
{
    store(to, v);
}

FH_TEMPLATE vector load_lanes(const char *from, int64_t pitch)
{
    (void)pitch;
    return load(from);
}

FH_TEMPLATE vector zip_from(vector a, vector b, int width, int64_t start)
{
    char zipped[VECTOR_BYTES];
    for (int64_t i = 0; i < VECTOR_BYTES / 2; i += width) {
        memcpy(zipped + 2 * i, (const char *)&a + start + i, width);
        memcpy(zipped + 2 * i + width, (const char *)&b + start + i, width);
    }
    return load(zipped);
}

FH_TEMPLATE vector zip_low(vector a, vector b, int width)
{
    return zip_from(a, b, width, 0);
}

FH_TEMPLATE vector zip_high(vector a, vector b, int width)
{
    return zip_from(a, b, width, VECTOR_BYTES / 2);
}

FH_TEMPLATE struct float_pair widen_f16(vector v)
{
    uint16_t halves[2 * FLOAT_LANES];
    float floats[2 * FLOAT_LANES];
    memcpy(halves, &v, sizeof v);
    for (int i = 0; i < 2 * FLOAT_LANES; i++)
        floats[i] = fh_f16_to_float(halves[i]);
    struct float_pair wide;
    memcpy(&wide, floats, sizeof wide);
    return wide;
}

FH_TEMPLATE vector narrow_f16(struct float_pair wide)
{
    float floats[2 * FLOAT_LANES];
    uint16_t halves[2 * FLOAT_LANES];
    memcpy(floats, &wide, sizeof wide);
    for (int i = 0; i < 2 * FLOAT_LANES; i++)
        halves[i] = fh_float_to_f16(floats[i]);
    return load((const char *)halves);
}

#include "cpu/kernels/table.h"
