/* Sort keys: elements of any real dtype as unsigned numbers that compare in the sort's order. */
#pragma once

#include "plan/step.h"

struct fh_sort_item {
    uint64_t key;
    int64_t position;
};

struct fh_key_rule {
    uint64_t sign;     /* the sign bit, or 0 */
    uint64_t infinity; /* the bits of infinity, or 0 for an integer */
    uint64_t greatest; /* the largest key */
    uint64_t reversal; /* XORed into a key: `greatest` to descend, or 0 */
};

static inline struct fh_key_rule fh_ascending_key_rule(const struct fh_view *input)
{
    aclDataType dtype = input->dtype;
    uint64_t top = UINT64_C(1) << (8 * input->width - 1);
    struct fh_key_rule rule;
    rule.sign = fh_dtype_in(dtype, FH_BOOL | FH_U8 | FH_WIDE_UINT) ? 0 : top;
    rule.infinity = dtype == ACL_FLOAT16  ? 0x7c00
                    : dtype == ACL_BF16   ? 0x7f80
                    : dtype == ACL_FLOAT  ? 0x7f800000
                    : dtype == ACL_DOUBLE ? UINT64_C(0x7ff) << 52
                                          : 0;
    rule.greatest = dtype == ACL_BOOL ? 1 : 2 * top - 1;
    rule.reversal = 0;
    return rule;
}

static inline struct fh_key_rule fh_key_rule_of(const struct fh_step *step)
{
    struct fh_key_rule rule = fh_ascending_key_rule(&step->operands[FH_SORTED_INPUT].view);
    rule.reversal = step->sorting.descends ? rule.greatest : 0;
    return rule;
}

FH_ELEMENT uint64_t fh_sort_key(struct fh_key_rule rule, uint64_t bits)
{
    if (rule.infinity == 0)
        return (bits > rule.greatest ? rule.greatest : bits ^ rule.sign) ^ rule.reversal;
    uint64_t size = bits & ~rule.sign, negation = -(uint64_t)(bits >= rule.sign);
    uint64_t key = rule.sign + ((size ^ negation) - negation);
    return (size > rule.infinity ? rule.greatest : key) ^ rule.reversal;
}

/* The lines of a sort. The step's first layout says where each starts. */
struct fh_sorted_lines {
    int64_t length, kept;
    int64_t stride_bytes[FH_SORTED_VALUES + 1];
    char *data[FH_SORTED_VALUES + 1]; /* NULL for values that are not wanted */
};

static inline struct fh_sorted_lines fh_sorted_lines_of(const struct fh_step *step)
{
    int axis = __builtin_ctz(step->axes);
    struct fh_sorted_lines lines = {step->operands[FH_SORTED_INPUT].view.dims[axis],
                                    fh_step_output(step)->dims[axis],
                                    {0},
                                    {0}};
    for (int i = 0; i < step->operand_count; i++) {
        const struct fh_view *view = &step->operands[i].view;
        lines.stride_bytes[i] = view->strides[axis] * view->width;
        lines.data[i] = view->storage ? fh_view_data(view) : NULL;
    }
    return lines;
}
