/* Dequantising a matmul's B one element at a time, for both back ends. */
#pragma once

#include "math/number.h"
#include "plan/step.h"

/* The integers, the scales or the offsets. Strides are in bytes: along K, then along N. */
struct fh_weight_part {
    const char *data; /* NULL for a part that is absent */
    aclDataType dtype;
    int64_t strides[2];
};

struct fh_weights {
    struct fh_weight_part bytes, scales, offsets;
    int64_t group;
    enum fh_pairing pairing;
};

static inline bool fh_is_quantised(const struct fh_step *step, int operand)
{
    return operand == FH_MATMUL_B && step->matmul.quantisation.scales;
}

static inline struct fh_weight_part fh_weight_part_of(const struct fh_step *step, int operand)
{
    const struct fh_view *view = &step->operands[operand].view;
    struct fh_weight_part part = {operand ? fh_view_data(view) : NULL, view->dtype, {0, 0}};
    for (int axis = 0; operand && axis < 2; axis++)
        part.strides[axis] = view->dims[axis] > 1 ? view->strides[axis] * view->width : 0;
    return part;
}

static inline struct fh_weights fh_weights_of(const struct fh_step *step)
{
    const struct fh_quantisation *own = &step->matmul.quantisation;
    struct fh_weights weights = {fh_weight_part_of(step, own->scales ? FH_MATMUL_B : 0),
                                 fh_weight_part_of(step, own->scales),
                                 fh_weight_part_of(step, own->offsets), own->group, own->pairing};
    return weights;
}

FH_ELEMENT const char *fh_place_in(const struct fh_weight_part *part, int64_t row, int64_t column)
{
    return part->data + row * part->strides[0] + column * part->strides[1];
}

FH_ELEMENT float fh_part_at(const struct fh_weight_part *part, int64_t group, int64_t column)
{
    return fh_read_number(part->dtype, fh_place_in(part, group, column)).single;
}

FH_ELEMENT float fh_weight_at(const struct fh_weights *weights, int64_t k, int64_t column)
{
    int down = weights->pairing == FH_PAIRED_ROWS, across = weights->pairing == FH_PAIRED_COLUMNS;
    int bits = *(const uint8_t *)fh_place_in(&weights->bytes, k >> down, column >> across);
    int sign = down || across ? 0x8 : 0x80;
    bits = bits >> 4 * ((k & down) | (column & across)) & (2 * sign - 1);
    float weight = (float)((bits ^ sign) - sign);
    if (weights->offsets.data)
        weight += fh_part_at(&weights->offsets, k / weights->group, column);
    return weight * fh_part_at(&weights->scales, k / weights->group, column);
}
