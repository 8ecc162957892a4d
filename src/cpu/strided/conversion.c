#include "cpu/strided/conversion.h"

#include <stdalign.h>

#include "cpu/machine/machine.h"

void fh_begin_conversion(struct fh_conversion *conversion, aclDataType from)
{
    conversion->dtype = from;
    conversion->from_width = conversion->to_width = conversion->widest = fh_dtype_width(from);
    conversion->hops = 0;
}

/* The dtype that has kernels to all the others, and holds the real part of this one exactly. */
static aclDataType gateway_of(aclDataType dtype)
{
    if (dtype == ACL_COMPLEX128)
        return ACL_DOUBLE;
    return fh_dtype_in(dtype, FH_FLT | FH_C64) ? ACL_FLOAT : dtype;
}

void fh_extend_conversion(struct fh_conversion *conversion, aclDataType to)
{
    while (conversion->dtype != to) {
        const fh_conversion_kernel *kernels =
            fh_machine.kernels->conversions->between[conversion->dtype];
        aclDataType next = kernels[to] ? to : gateway_of(conversion->dtype);
        if (next == conversion->dtype)
            next = gateway_of(to);
        conversion->kernels[conversion->hops++] = kernels[next];
        conversion->dtype = next;
        conversion->to_width = fh_dtype_width(next);
        conversion->widest = (int)fh_max(conversion->widest, conversion->to_width);
    }
}

void fh_convert_groups(const struct fh_conversion *conversion, char *to, const char *from,
                       int64_t groups)
{
    alignas(FH_CACHE_LINE) char between[2][FH_BLOCK_BYTES];
    for (int hop = 0; hop < conversion->hops; hop++) {
        char *next = hop == conversion->hops - 1 ? to : between[hop % 2];
        conversion->kernels[hop](next, from, groups);
        from = next;
    }
}

void fh_convert_run(const struct fh_conversion *conversion, char *to, const char *from,
                    int64_t count)
{
    if (conversion->hops == 0) {
        memcpy(to, from, (size_t)(count * conversion->from_width));
        return;
    }
    while (count >= FH_GROUP) {
        int64_t groups =
            fh_min(count, conversion->hops == 1 ? count : FH_BLOCK_BYTES / conversion->widest) /
            FH_GROUP;
        fh_convert_groups(conversion, to, from, groups);
        to += groups * FH_GROUP * conversion->to_width;
        from += groups * FH_GROUP * conversion->from_width;
        count -= groups * FH_GROUP;
    }
    if (count == 0)
        return;
    alignas(FH_CACHE_LINE) char source[FH_GROUP * FH_MAX_WIDTH], target[FH_GROUP * FH_MAX_WIDTH];
    memset(source, 0, (size_t)FH_GROUP * conversion->from_width);
    memcpy(source, from, (size_t)(count * conversion->from_width));
    fh_convert_groups(conversion, target, source, 1);
    memcpy(to, target, (size_t)(count * conversion->to_width));
}
