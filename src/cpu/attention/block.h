/* Fills in a block for the kernels of attention and of its gradient. */
#pragma once

#include "cpu/kernels/attention.h"

/* All but its place and its rows. It is not cleared first, since it is large. */
static inline void fh_begin_attention_block(struct fh_attention_block *block,
                                            const struct fh_step *step,
                                            const struct fh_attention_rows *operands)
{
    const struct fh_view *key = &step->operands[FH_KEY].view;
    block->dtype = key->dtype;
    block->bias_dtype = operands->bias.dtype;
    block->out_dtype = operands->out.dtype;
    block->operands = operands;
    block->out_stride = operands->out.strides[FH_COLUMN_AXIS];
    block->head_size = (int)step->operands[FH_QUERY].view.dims[FH_COLUMN_AXIS];
    block->tail_size = block->head_size - (int)key->dims[FH_COLUMN_AXIS];
    block->value_head_size = (int)step->operands[FH_VALUE].view.dims[FH_COLUMN_AXIS];
    block->scale = step->attention.scale;
    block->bias_scale = step->attention.bias_scale;
    block->dropout_scale =
        step->attention.dropout_mask ? (float)(1 / step->attention.keep_probability) : 1;
}

static inline struct fh_head_rows fh_dropout_rows_of(const struct fh_step *step)
{
    return fh_head_rows_of(step, step->attention.dropout_mask, step->attention.dropout_mask);
}
