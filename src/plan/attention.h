/* The rows of an attention step, as both back ends find them. */
#pragma once

#include "base/integers.h"
#include "plan/step.h"

/* Axes of the operands. */
enum {
    FH_BATCH_AXIS,
    FH_KEY_HEAD_AXIS,
    FH_HEAD_AXIS,
    FH_ROW_AXIS,
    FH_COLUMN_AXIS,
    FH_ATTENTION_RANK
};

/* Where an operand's rows are. An operand that is absent has no data. */
struct fh_head_rows {
    char *data;
    aclDataType dtype;
    int64_t strides[FH_ATTENTION_RANK]; /* in bytes */
};

static inline struct fh_head_rows fh_head_rows_of(const struct fh_step *step, int operand,
                                                  bool is_present)
{
    const struct fh_view *view = &step->operands[operand].view;
    struct fh_head_rows rows = {is_present ? fh_view_data(view) : NULL, view->dtype, {0}};
    for (int axis = 0; is_present && axis < FH_ATTENTION_RANK; axis++)
        rows.strides[axis] = view->dims[axis] > 1 ? view->strides[axis] * view->width : 0;
    return rows;
}

struct fh_attention_rows {
    struct fh_head_rows out, query, key, value, bias, mask, row_max, sum;
};

static inline struct fh_attention_rows fh_attention_rows_of(const struct fh_step *step)
{
    const struct fh_attention *own = &step->attention;
    struct fh_attention_rows rows = {fh_head_rows_of(step, 0, true),
                                     fh_head_rows_of(step, FH_QUERY, true),
                                     fh_head_rows_of(step, FH_KEY, true),
                                     fh_head_rows_of(step, FH_VALUE, true),
                                     fh_head_rows_of(step, own->bias, own->bias),
                                     fh_head_rows_of(step, own->mask, own->mask),
                                     fh_head_rows_of(step, own->row_max, own->row_max),
                                     fh_head_rows_of(step, own->sum, own->sum)};
    return rows;
}

struct fh_row_place {
    int64_t batch, group, head, row;
};

FH_ELEMENT char *fh_row_at(const struct fh_head_rows *rows, struct fh_row_place at)
{
    const int64_t *strides = rows->strides;
    return rows->data ? rows->data + at.batch * strides[FH_BATCH_AXIS] +
                            at.group * strides[FH_KEY_HEAD_AXIS] + at.head * strides[FH_HEAD_AXIS] +
                            at.row * strides[FH_ROW_AXIS]
                      : NULL;
}

/* The keys within the band of some rows. It may be empty, but lies within the keys. */
FH_ELEMENT struct fh_range fh_band_of(const struct fh_attention *attention, int64_t first_row,
                                      int64_t last_row, int64_t keys)
{
    int64_t begin = first_row - attention->before, end = last_row + attention->after + 1;
    struct fh_range band;
    band.begin = begin < 0 ? 0 : begin > keys ? keys : begin;
    band.end = end < band.begin ? band.begin : end > keys ? keys : end;
    return band;
}
