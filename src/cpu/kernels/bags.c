/* A few vectors of columns at a time stay in registers, and take the bag's rows in order. */
#include ISA_HEADER

#include "cpu/kernels/bags.h"
#include "cpu/kernels/reals.h"

enum { VECTORS = 4, ROWS_AHEAD = 8 };

FH_TEMPLATE int64_t index_at(const struct fh_bag *bag, int64_t position)
{
    return (int64_t)((const fh_x64 *)bag->indices)[position];
}

/* The rows lie anywhere in the table, so no hardware prefetcher can foresee them. */
FH_TEMPLATE const char *row_at(const struct fh_bag *bag, int64_t position, int64_t byte, int bytes)
{
    int64_t ahead = index_at(bag, fh_min(position + ROWS_AHEAD, bag->count - 1));
    for (int line = 0; line < bytes; line += FH_CACHE_LINE)
        __builtin_prefetch((void *)((uintptr_t)bag->table + ahead * bag->pitch + byte + line));
    return bag->table + index_at(bag, position) * bag->pitch + byte;
}

#define REAL_BITS 32
#include "cpu/kernels/typed_bags.h"
#define REAL_BITS 64
#include "cpu/kernels/typed_bags.h"

static void reduce(const struct fh_bag *bag)
{
    if (bag->dtype == ACL_DOUBLE)
        reduce_f64(ACL_DOUBLE, *bag);
    else
        WITH_FLOAT_DTYPE(reduce_f32, bag->dtype, *bag);
}

const struct fh_bag_kernels OF_ISA(bags) = {reduce};
