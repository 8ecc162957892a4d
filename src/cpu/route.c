#include "cpu/route.h"

#include <stdalign.h>

#include "cpu/machine.h"

void fh_begin_route(struct fh_route *route, aclDataType from)
{
    route->dtype = from;
    route->from_width = route->to_width = route->widest = fh_dtype_width(from);
    route->hops = 0;
}

/* The dtype that has kernels to all the others, and holds the real part of this one exactly. */
static aclDataType gateway_of(aclDataType dtype)
{
    if (dtype == ACL_COMPLEX128)
        return ACL_DOUBLE;
    return fh_dtype_in(dtype, FH_FLT | FH_C64) ? ACL_FLOAT : dtype;
}

void fh_extend_route(struct fh_route *route, aclDataType to)
{
    while (route->dtype != to) {
        const fh_conversion_kernel *kernels =
            fh_machine.kernels->conversions->between[route->dtype];
        aclDataType next = kernels[to] ? to : gateway_of(route->dtype);
        if (next == route->dtype)
            next = gateway_of(to);
        route->kernels[route->hops++] = kernels[next];
        route->dtype = next;
        route->to_width = fh_dtype_width(next);
        route->widest = (int)fh_max(route->widest, route->to_width);
    }
}

void fh_follow_route(const struct fh_route *route, char *to, const char *from, int64_t groups)
{
    alignas(FH_CACHE_LINE) char between[2][FH_BLOCK_BYTES];
    for (int hop = 0; hop < route->hops; hop++) {
        char *next = hop == route->hops - 1 ? to : between[hop % 2];
        route->kernels[hop](next, from, groups);
        from = next;
    }
}

void fh_convert_run(const struct fh_route *route, char *to, const char *from, int64_t count)
{
    if (route->hops == 0) {
        memcpy(to, from, (size_t)(count * route->from_width));
        return;
    }
    while (count >= FH_GROUP) {
        int64_t groups =
            fh_min(count, route->hops == 1 ? count : FH_BLOCK_BYTES / route->widest) / FH_GROUP;
        fh_follow_route(route, to, from, groups);
        to += groups * FH_GROUP * route->to_width;
        from += groups * FH_GROUP * route->from_width;
        count -= groups * FH_GROUP;
    }
    if (count == 0)
        return;
    alignas(FH_CACHE_LINE) char source[FH_GROUP * FH_MAX_WIDTH], target[FH_GROUP * FH_MAX_WIDTH];
    memset(source, 0, (size_t)FH_GROUP * route->from_width);
    memcpy(source, from, (size_t)(count * route->from_width));
    fh_follow_route(route, target, source, 1);
    memcpy(to, target, (size_t)(count * route->to_width));
}
