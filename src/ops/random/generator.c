#include "ops/random/generator.h"

struct fh_generator fh_generator_of(struct fh_call *call, uint64_t seed, uint64_t offset)
{
    return (struct fh_generator){fh_integer(call, (int64_t)seed),
                                 fh_integer(call, (int64_t)offset)};
}

static int find_number(struct fh_call *call, fh_value *tensor)
{
    FH_TRY(fh_check_dtype(call, *tensor, FH_I64 | FH_DTYPE(ACL_UINT64)));
    *tensor = fh_as_one_element(call, *tensor);
    return fh_check_shape(*tensor, 0, (*tensor)->view.dims);
}

int fh_find_generator(struct fh_call *call, fh_value seed, fh_value offset, uint64_t more,
                      struct fh_generator *generator)
{
    FH_TRY(find_number(call, &seed));
    FH_TRY(find_number(call, &offset));
    *generator = (struct fh_generator){
        seed, fh_map(call, FH_ADD, ACL_INT64, offset, fh_integer(call, (int64_t)more))};
    return 0;
}

struct fh_value_data *fh_positions_in(struct fh_call *call, const struct fh_view *shape)
{
    struct fh_value_data *iota = fh_iota(call, ACL_INT64, shape->rank, shape->dims);
    fh_make_dense(&iota->view);
    return iota;
}

fh_value fh_random_integers(struct fh_call *call, struct fh_generator generator, fh_value positions,
                            int64_t first, uint64_t span)
{
    return fh_map(call, FH_RANDOM_INTEGER, ACL_INT64, positions, generator.seed, generator.offset,
                  fh_integer(call, first), fh_integer(call, (int64_t)span));
}

/* The same numbers as fh_random_float and fh_random_double make of those bits. */
static fh_value fractions_from_integers(struct fh_call *call, struct fh_generator generator,
                                        fh_value positions, aclDataType dtype)
{
    fh_value high = fh_map(call, FH_MUL, dtype,
                           fh_random_integers(call, generator, positions, 0, UINT64_C(1) << 24),
                           fh_double(call, 0x1p-24));
    if (dtype == ACL_FLOAT)
        return high;
    fh_value low = fh_map(call, FH_BITWISE_AND, ACL_INT64,
                          fh_random_integers(call, generator, positions, 0, UINT64_C(1) << 61),
                          fh_integer(call, (1 << 29) - 1));
    return fh_map(call, FH_ADD_SCALED, dtype, high, low, fh_double(call, 0x1p-53));
}

fh_value fh_random_fractions(struct fh_call *call, struct fh_generator generator,
                             fh_value positions, aclDataType dtype)
{
    if (!fh_is_scalar(generator.seed))
        return fractions_from_integers(call, generator, positions, dtype);
    struct fh_value_data *drawn =
        fh_derive(call, fh_random(call, dtype, &positions->view, generator.seed->element.x64[0],
                                  generator.offset->element.x64[0]));
    drawn->view.offset = positions->view.offset;
    memcpy(drawn->view.strides, positions->view.strides, sizeof drawn->view.strides);
    return drawn;
}
