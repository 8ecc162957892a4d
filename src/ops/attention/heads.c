#include "ops/attention/heads.h"

#include <strings.h>

#include "ops/core/card.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"

enum { ANY_MASK, WHOLE_MASK, CAUSAL_FROM_START, CAUSAL_FROM_END, BAND };
enum { TRIANGLE_SIDE = 2048 };

int fh_find_heads(const char *layout, const char *const *allowed, const char *heads_name,
                  int64_t heads, int64_t groups, struct fh_heads *found)
{
    struct fh_text choices = {""};
    for (; *allowed && strcasecmp(layout, *allowed) != 0; allowed++)
        fh_append_item(&choices, *allowed);
    if (!*allowed)
        return FH_REFUSE_AS_GAP("inputLayout is \"%.40s\"; Foothill has %s", layout, choices.chars);
    if (heads < 1 || groups < 0 || (groups > 0 && heads % groups != 0))
        return FH_REFUSE("%s is %" PRId64 ", with %" PRId64
                         " heads of keys; it must be a positive multiple of those",
                         heads_name, heads, groups);
    const char *second = strchr(*allowed, '_');
    groups = groups ? groups : heads;
    *found = (struct fh_heads){*allowed, second ? second + 1 : *allowed, groups, heads / groups};
    return 0;
}

int fh_split_heads(struct fh_call *call, fh_value *tensor, const char *layout, int64_t groups,
                   int64_t each)
{
    const struct fh_view *given = &(*tensor)->view;
    int rank = (int)strcspn(layout, "_");
    FH_TRY(fh_check_rank(*tensor, rank, rank));
    struct fh_value_data *split = fh_derive(call, *tensor);
    int64_t *dims = split->view.dims, *strides = split->view.strides, heads = groups * each;
    for (int from = 0; from < rank; from++) {
        char letter = layout[from];
        int64_t size = given->dims[from], stride = given->count > 0 ? given->strides[from] : 0;
        if (letter == 'N' ? size != heads : letter == 'H' && size % heads != 0)
            return FH_REFUSE("%s has shape %s, which as %.*s does not have %" PRId64 " heads",
                             split->name, fh_shape_text(*tensor).chars, rank, layout, heads);
        int to = letter == 'B'   ? FH_BATCH_AXIS
                 : letter == 'S' ? FH_ROW_AXIS
                 : letter == 'N' ? FH_HEAD_AXIS
                                 : FH_COLUMN_AXIS;
        dims[to] = letter == 'H' ? size / heads : size;
        strides[to] = size > 1 ? stride : 0;
        if (letter == 'H')
            strides[FH_HEAD_AXIS] = heads > 1 ? dims[to] * stride : 0;
    }
    split->view.rank = FH_ATTENTION_RANK;
    dims[FH_KEY_HEAD_AXIS] = groups;
    dims[FH_HEAD_AXIS] = each;
    strides[FH_KEY_HEAD_AXIS] = groups > 1 ? each * strides[FH_HEAD_AXIS] : 0;
    *tensor = split;
    return call->status;
}

static int check_size(fh_value value, fh_value model, int axis)
{
    const char *what = axis == FH_BATCH_AXIS ? "batch" : axis == FH_ROW_AXIS ? "sequence" : "head";
    if (value->view.dims[axis] == model->view.dims[axis])
        return 0;
    return FH_REFUSE("%s has a %s of size %" PRId64 ", where %s has %" PRId64, value->name, what,
                     value->view.dims[axis], model->name, model->view.dims[axis]);
}

static int check_head_size(fh_value value)
{
    int64_t head_size = value->view.dims[FH_COLUMN_AXIS];
    if (head_size < 1 || head_size > FH_MAX_HEAD_SIZE)
        return FH_REFUSE("%s has heads of size %" PRId64 "; it must be 1 to %d", value->name,
                         head_size, FH_MAX_HEAD_SIZE);
    return 0;
}

static int check_limits(struct fh_call *call, const struct fh_heads *heads,
                        const struct fh_attention_values *values)
{
    const int64_t *dims = values->query->view.dims;
    int64_t keys = values->block_table ? 0 : values->key->view.dims[FH_ROW_AXIS];
    FH_TRY(fh_check_quantity(call, "the head size", dims[FH_COLUMN_AXIS]));
    FH_TRY(fh_check_quantity(call, "the number of heads", heads->groups * heads->each));
    FH_TRY(fh_check_quantity(call, "the number of heads for each key head", heads->each));
    FH_TRY(fh_check_quantity(call, "the batch size", dims[FH_BATCH_AXIS]));
    FH_TRY(
        fh_check_quantity(call, "the longer sequence's length", fh_max(dims[FH_ROW_AXIS], keys)));
    return fh_check_case(call, "values that are wider than the keys",
                         values->value->view.dims[FH_COLUMN_AXIS] > dims[FH_COLUMN_AXIS], NULL);
}

int fh_split_inputs(struct fh_call *call, const struct fh_heads *heads,
                    struct fh_attention_values *values)
{
    FH_TRY(fh_check_kept_dtype(call, values->query, values->key));
    FH_TRY(fh_check_same_dtype(values->value, values->query));
    FH_TRY(fh_split_heads(call, &values->query, heads->layout, heads->groups, heads->each));
    /* A paged cache has a layout of its own, with blocks in place of the batch. */
    const char *layout = !values->block_table          ? heads->layout
                         : values->key->view.rank == 3 ? "BSH"
                                                       : "BNSD";
    FH_TRY(fh_split_heads(call, &values->key, layout, heads->groups, 1));
    FH_TRY(fh_split_heads(call, &values->value, layout, heads->groups, 1));
    if (!values->block_table)
        FH_TRY(check_size(values->key, values->query, FH_BATCH_AXIS));
    FH_TRY(check_size(values->key, values->query, FH_COLUMN_AXIS));
    FH_TRY(check_size(values->value, values->key, FH_BATCH_AXIS));
    FH_TRY(check_size(values->value, values->key, FH_ROW_AXIS));
    FH_TRY(check_limits(call, heads, values));
    FH_TRY(check_head_size(values->query));
    return check_head_size(values->value);
}

int fh_split_output(struct fh_call *call, const struct fh_heads *heads,
                    const struct fh_attention_values *values, fh_value *out)
{
    struct fh_view shape = {0};
    const int64_t *dims = values->query->view.dims;
    int64_t count = heads->groups * heads->each,
            head_size = values->value->view.dims[FH_COLUMN_AXIS];
    for (const char *letter = heads->out_layout; *letter; letter++)
        shape.dims[shape.rank++] = *letter == 'B'   ? dims[FH_BATCH_AXIS]
                                   : *letter == 'S' ? dims[FH_ROW_AXIS]
                                   : *letter == 'N' ? count
                                   : *letter == 'D' ? head_size
                                                    : count * head_size;
    FH_TRY(fh_check_same_dtype(*out, values->query));
    FH_TRY(fh_check_shape(*out, shape.rank, shape.dims));
    return fh_split_heads(call, out, heads->out_layout, heads->groups, heads->each);
}

int fh_split_statistic(struct fh_call *call, fh_value query, int64_t copies, fh_value *statistic)
{
    const int64_t *dims = query->view.dims, groups = dims[FH_KEY_HEAD_AXIS],
                  each = dims[FH_HEAD_AXIS];
    FH_TRY(fh_check_dtype(call, *statistic, FH_F32));
    FH_TRY(fh_check_shape(
        *statistic, 4, (int64_t[]){dims[FH_BATCH_AXIS], groups * each, dims[FH_ROW_AXIS], copies}));
    return fh_split_heads(call, statistic, "BNSD", groups, each);
}

int fh_split_scores(struct fh_call *call, fh_value query, int64_t keys, fh_value *tensor)
{
    if (!*tensor)
        return 0;
    FH_TRY(fh_check_rank(*tensor, 2, 4));
    const int64_t *of_query = query->view.dims, rows = of_query[FH_ROW_AXIS];
    int64_t batch = of_query[FH_BATCH_AXIS],
            heads = of_query[FH_KEY_HEAD_AXIS] * of_query[FH_HEAD_AXIS];
    fh_value value = *tensor;
    /* A tensor of rank 3 starts with the batch axis. So does one of rank 2, if the query has one
     * row. */
    if (value->view.rank == 2)
        value = fh_with_axis_at(call, value, rows == 1 && value->view.dims[0] == batch);
    if (value->view.rank == 3)
        value = fh_with_axis_at(call, value, 1);
    FH_TRY(call->status);
    const int64_t *dims = value->view.dims;
    if ((dims[0] != 1 && dims[0] != batch) || (dims[1] != 1 && dims[1] != heads) ||
        (dims[2] != 1 && dims[2] < rows) || (dims[3] != 1 && dims[3] < keys))
        return FH_REFUSE("%s has shape %s, which does not cover the scores, %s", value->name,
                         fh_shape_text(*tensor).chars,
                         fh_list_text((int64_t[]){batch, heads, rows, keys}, 4).chars);
    value = fh_slice(call, value, 2, 0, fh_min(dims[2], rows));
    value = fh_slice(call, value, 3, 0, fh_min(dims[3], keys));
    *tensor =
        fh_broadcast(call, value, 4, (int64_t[]){dims[0], dims[1], value->view.dims[2], keys});
    FH_TRY(call->status);
    return fh_split_heads(call, tensor, "BNSD", dims[1] > 1 ? of_query[FH_KEY_HEAD_AXIS] : 1,
                          dims[1] > 1 ? of_query[FH_HEAD_AXIS] : 1);
}

/* The causal and band modes never read the mask, so a mask that hides other keys must be an
 * error. Only the part that the scores cover is compared, which costs far less than they do. */
static void require_triangle(struct fh_call *call, fh_value mask, int64_t mode, int64_t rows,
                             int64_t keys)
{
    rows = fh_min(rows, TRIANGLE_SIDE);
    keys = fh_min(keys, TRIANGLE_SIDE);
    if (rows == 0 || keys == 0)
        return;
    int64_t first = mode >= CAUSAL_FROM_END ? fh_max(0, keys - rows) : 0;
    int last = mask->view.rank - 1;
    mask = fh_slice(call, fh_slice(call, mask, last - 1, first, rows), last, 0, keys);

    /* True where column - row - 1 is not negative. */
    struct fh_value_data *triangle = fh_iota(call, ACL_BOOL, 2, (int64_t[]){rows, keys});
    triangle->view.offset = -first - 1;
    triangle->view.strides[0] = -1;
    triangle->view.strides[1] = 1;
    fh_require_none(call, fh_map(call, FH_NE, ACL_BOOL, mask, triangle),
                    "the number of places where attenMaskOptional is not the triangle");
}

int fh_check_mask(struct fh_call *call, struct fh_sparsity sparsity, fh_value query, int64_t keys,
                  fh_value *mask)
{
    FH_TRY(fh_check_supported("sparseMode", sparsity.mode, ANY_MASK, BAND,
                              "0 or 1 (a mask), 2 or 3 (causal) or 4 (a band)"));
    FH_TRY(fh_check_dtype(call, *mask, FH_BOOL | FH_I8 | FH_U8));
    if (sparsity.mode <= WHOLE_MASK)
        return fh_split_scores(call, query, keys, mask);
    if (!*mask)
        return FH_REFUSE("sparseMode is %" PRId64
                         ", which needs attenMaskOptional: the triangle of "
                         "shape [2048, 2048]",
                         sparsity.mode);
    const struct fh_view *view = &(*mask)->view;
    if (view->rank < 2 || view->rank > 4 || view->count != (int64_t)TRIANGLE_SIDE * TRIANGLE_SIDE ||
        view->dims[view->rank - 2] != TRIANGLE_SIDE || view->dims[view->rank - 1] != TRIANGLE_SIDE)
        return FH_REFUSE(
            "%s has shape %s; with sparseMode %" PRId64
            " it must be the triangle of shape [2048, 2048], "
            "with at most two leading axes of size 1. Other masks need sparseMode 0 or 1",
            (*mask)->name, fh_shape_text(*mask).chars, sparsity.mode);
    require_triangle(call, *mask, sparsity.mode, query->view.dims[FH_ROW_AXIS], keys);
    *mask = NULL;
    return 0;
}

void fh_set_band(struct fh_attention *attention, struct fh_sparsity sparsity, fh_value mask,
                 int64_t rows, int64_t keys)
{
    int64_t far = fh_min(rows, INT64_MAX / 16) + fh_min(keys, INT64_MAX / 16);
    attention->aligns_ends = sparsity.mode >= CAUSAL_FROM_END;
    int64_t shift = attention->aligns_ends ? keys - rows : 0;
    attention->whole.rows = rows;
    attention->whole.keys = keys;
    attention->whole.before = far;
    attention->whole.after =
        sparsity.mode == CAUSAL_FROM_START || sparsity.mode == CAUSAL_FROM_END ? shift : far;
    if (sparsity.mode == BAND || (sparsity.mode == ANY_MASK && mask)) {
        attention->whole.before = fh_max(-2 * far, fh_min(sparsity.before, 2 * far)) - shift;
        attention->whole.after = fh_max(-2 * far, fh_min(sparsity.after, 2 * far)) + shift;
    }
}

int fh_find_dropout_mask(struct fh_call *call, double keep, int64_t scores, fh_value *mask)
{
    fh_value bits = *mask;
    *mask = NULL;
    if (!(keep > 0 && keep <= 1))
        return FH_REFUSE("keepProb is %g; it must be in (0, 1]", keep);
    FH_TRY(fh_check_dtype(call, bits, FH_U8));
    if (keep == 1)
        return 0;
    FH_TRY(fh_aclnn_require(bits, "dropMaskOptional"));
    FH_TRY(fh_check_rank(bits, 1, 1));
    int64_t bytes = fh_divide_up(scores, 8);
    if (bits->view.count < bytes)
        return FH_REFUSE("%s has shape %s; it needs a bit for each of %" PRId64 " scores",
                         bits->name, fh_shape_text(bits).chars, scores);
    fh_value places = fh_host_vector(call, "the places of bits", ACL_UINT8, 8,
                                     (uint8_t[]){1, 2, 4, 8, 16, 32, 64, 128});
    fh_value each = fh_map(call, FH_BITWISE_AND, ACL_UINT8,
                           fh_with_axis_at(call, fh_slice(call, bits, 0, 0, bytes), 1), places);
    *mask = fh_slice(call, fh_as_vector(call, each), 0, 0, scores);
    return call->status;
}

int fh_check_unused(const struct fh_call *call, fh_value tensor)
{
    FH_TRY(fh_check_dtype(call, tensor, FH_FLT));
    return tensor && tensor->view.count > 0 ? fh_check_shape(tensor, 1, (int64_t[]){0}) : 0;
}
