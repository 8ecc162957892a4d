#include "ops/quantisation/int4.h"

#include "ops/core/expressions.h"
#include "ops/core/reshape.h"

static const aclDataType dtype = ACL_INT32;

static fh_value shifts(struct fh_call *call, int first, int step)
{
    int32_t each[FH_INT4_IN_WORD];
    for (int i = 0; i < FH_INT4_IN_WORD; i++)
        each[i] = first + i * step;
    return fh_host_vector(call, "the places of INT4 numbers", dtype, FH_INT4_IN_WORD, each);
}

fh_value fh_unpack_int4(struct fh_call *call, fh_value words)
{
    struct fh_view shape = words->view;
    fh_value highest =
        FH_OF(SHIFT_LEFT, fh_with_axis_at(call, words, shape.rank), shifts(call, 28, -4));
    shape.dims[shape.rank - 1] *= FH_INT4_IN_WORD;
    return fh_in_shape(call,
                       fh_cast(call, FH_OF(SHIFT_RIGHT, highest, fh_integer(call, 28)), ACL_INT8),
                       shape.rank, shape.dims);
}

fh_value fh_pack_int4(struct fh_call *call, fh_value numbers)
{
    struct fh_view shape = numbers->view;
    shape.dims[shape.rank - 1] /= FH_INT4_IN_WORD;
    shape.dims[shape.rank] = FH_INT4_IN_WORD;
    fh_value bits = FH_OF(BITWISE_AND, fh_in_shape(call, numbers, shape.rank + 1, shape.dims),
                          fh_integer(call, 15));
    return fh_in_shape(call,
                       fh_reduce(call, FH_SUM, dtype, FH_OF(SHIFT_LEFT, bits, shifts(call, 0, 4)),
                                 1U << shape.rank),
                       shape.rank, shape.dims);
}
