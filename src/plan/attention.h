/* The rows of an attention step, as both back ends find them. */
#pragma once

#include "base/integers.h"
#include "math/number.h"
#include "plan/step.h"

/* Axes of the operands. In grouped-query attention several query heads share a key head, so K and V
 * have the size 1 along FH_HEAD_AXIS. The columns of a bias or a mask are the keys. */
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
    struct fh_head_rows out, query, key, value, bias, mask, row_max, sum, lengths, block_table;
    struct fh_head_rows key_tail;
    int64_t block_size; /* of a paged KV cache */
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
                                     fh_head_rows_of(step, own->sum, own->sum),
                                     fh_head_rows_of(step, own->lengths, own->lengths),
                                     fh_head_rows_of(step, own->block_table, own->block_table),
                                     fh_head_rows_of(step, own->key_tail, own->key_tail),
                                     step->operands[FH_KEY].view.dims[FH_ROW_AXIS]};
    return rows;
}

struct fh_row_place {
    int64_t batch, group, head, row;
};

/* The place of a row of the output, from its row-major number. */
FH_ELEMENT struct fh_row_place fh_place_of_row(const int64_t *dims, int64_t number)
{
    int64_t head = number / dims[FH_ROW_AXIS], group = head / dims[FH_HEAD_AXIS];
    struct fh_row_place at = {group / dims[FH_KEY_HEAD_AXIS], group % dims[FH_KEY_HEAD_AXIS],
                              head % dims[FH_HEAD_AXIS], number % dims[FH_ROW_AXIS]};
    return at;
}

FH_ELEMENT char *fh_row_at(const struct fh_head_rows *rows, struct fh_row_place at)
{
    const int64_t *strides = rows->strides;
    return rows->data ? rows->data + at.batch * strides[FH_BATCH_AXIS] +
                            at.group * strides[FH_KEY_HEAD_AXIS] + at.head * strides[FH_HEAD_AXIS] +
                            at.row * strides[FH_ROW_AXIS]
                      : NULL;
}

FH_ELEMENT int64_t fh_table_entry(const struct fh_head_rows *table, int64_t batch, int64_t column)
{
    return fh_read_number(table->dtype, table->data + batch * table->strides[FH_BATCH_AXIS] +
                                            column * table->strides[FH_COLUMN_AXIS])
        .integer;
}

/* Where one of the keys of the query row `at` lies in K and V. */
FH_ELEMENT struct fh_row_place fh_place_of_key(const struct fh_attention_rows *rows,
                                               struct fh_row_place at, int64_t key)
{
    at.row = key;
    if (rows->block_table.data) {
        at.batch = fh_table_entry(&rows->block_table, at.batch, key / rows->block_size);
        at.row = key % rows->block_size;
    }
    return at;
}

FH_ELEMENT struct fh_sequence fh_sequence_at(const struct fh_attention *attention,
                                             const struct fh_attention_rows *rows, int64_t batch)
{
    struct fh_sequence whole = attention->whole, own = whole;
    if (!rows->lengths.data)
        return whole;
    own.rows = fh_table_entry(&rows->lengths, batch, 0);
    own.keys = fh_table_entry(&rows->lengths, batch, 1);
    int64_t shift = attention->aligns_ends ? (own.keys - own.rows) - (whole.keys - whole.rows) : 0;
    own.before -= shift;
    own.after += shift;
    return own;
}

/* The keys within the band of some rows. It may be empty, but lies within the keys. */
FH_ELEMENT struct fh_range fh_band_of(struct fh_sequence sequence, int64_t first_row,
                                      int64_t last_row)
{
    int64_t begin = first_row - sequence.before, end = last_row + sequence.after + 1;
    int64_t keys = first_row < sequence.rows ? sequence.keys : 0;
    struct fh_range band;
    band.begin = begin < 0 ? 0 : begin > keys ? keys : begin;
    band.end = end < band.begin ? band.begin : end > keys ? keys : end;
    return band;
}
