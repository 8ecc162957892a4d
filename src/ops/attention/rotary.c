#include "ops/attention/rotary.h"

#include "ops/core/declare.h"
#include "ops/core/lookups.h"
#include "ops/core/reshape.h"

struct pair {
    fh_value first, second;
};

static struct pair split(struct fh_call *call, fh_value value, int64_t mode)
{
    int last = value->view.rank - 1;
    int64_t half = value->view.dims[last] / 2;
    if (mode == FH_HALVES)
        return (struct pair){fh_slice(call, value, last, 0, half),
                             fh_slice(call, value, last, half, half)};
    return (struct pair){fh_every_nth(call, value, last, 0, 2, half),
                         fh_every_nth(call, value, last, 1, 2, half)};
}

static int check_rotation(struct fh_call *call, fh_value x, fh_value cos, fh_value sin,
                          int64_t mode, fh_value out)
{
    FH_TRY(fh_check_kept_dtype(call, x, out));
    FH_TRY(fh_check_same_dtype(cos, x));
    FH_TRY(fh_check_same_dtype(sin, x));
    FH_TRY(fh_check_supported("mode", mode, FH_HALVES, FH_NEIGHBOURS,
                              "0 (halves) or 1 (interleaved)"));
    FH_TRY(fh_check_rank(x, 1, FH_MAX_RANK));
    FH_TRY(fh_check_rank(cos, 1, x->view.rank));
    FH_TRY(fh_check_same_shape(out, x));
    FH_TRY(fh_check_same_shape(sin, cos));
    FH_TRY(fh_check_broadcasts_to(cos, x->name, x->view.rank, x->view.dims));
    int64_t length = x->view.dims[x->view.rank - 1];
    if (length % 2 != 0 || cos->view.dims[cos->view.rank - 1] != length)
        return FH_REFUSE("%s has shape %s and %s %s; their last sizes must be equal and even",
                         x->name, fh_shape_text(x).chars, cos->name, fh_shape_text(cos).chars);
    int64_t widest = 1;
    for (int axis = 0, own = cos->view.rank - x->view.rank; axis < x->view.rank; axis++, own++)
        if (own < 0 || cos->view.dims[own] == 1)
            widest = fh_max(widest, x->view.dims[axis]);
    return fh_check_quantity(call, "the size of an axis that cos broadcasts over", widest);
}

static void store_rotated(struct fh_call *call, struct pair out, struct pair x, struct pair cos,
                          struct pair sin)
{
    aclDataType dtype =
        cos.first->view.dtype == x.first->view.dtype ? x.first->view.dtype : ACL_FLOAT;
    fh_store(call, out.first,
             fh_map(call, FH_SUB_PRODUCTS, dtype, x.first, cos.first, x.second, sin.first));
    fh_store(call, out.second,
             fh_map(call, FH_ADD_PRODUCTS, dtype, x.second, cos.second, x.first, sin.second));
}

static struct pair swapped(struct pair pair)
{
    return (struct pair){pair.second, pair.first};
}

void fh_store_rotated(struct fh_call *call, fh_value out, fh_value x, fh_value cos, fh_value sin,
                      int64_t mode)
{
    store_rotated(call, split(call, out, mode), split(call, x, mode), split(call, cos, mode),
                  split(call, sin, mode));
}

FH_OPERATOR(aclnnRotaryPositionEmbedding, ("aclnn_rotary_position_embedding.h", FH_FLT), FH_IN(x),
            FH_IN(cos), FH_IN(sin), FH_PLAIN(int64_t, mode), FH_CONST_OUT(yOut))
{
    FH_TRY(check_rotation(call, x, cos, sin, mode, yOut));
    fh_store_rotated(call, yOut, x, cos, sin, mode);
    return 0;
}

/* A matrix chooses the partners in place of `mode`: x * cos + (x @ rotate) * sin. */
FH_OPERATOR(aclnnRotaryPositionEmbeddingV2, ("aclnn_rotary_position_embedding_v2.h", FH_FLT),
            FH_IN(x), FH_IN(cos), FH_IN(sin), FH_PLAIN(int64_t, mode),
            FH_OPTIONAL_IN(rotateOptional), FH_CONST_OUT(yOut))
{
    FH_TRY(check_rotation(call, x, cos, sin, mode, yOut));
    if (!rotateOptional) {
        fh_store_rotated(call, yOut, x, cos, sin, mode);
        return 0;
    }
    int64_t length = x->view.dims[x->view.rank - 1];
    FH_TRY(fh_check_listed(call, rotateOptional));
    FH_TRY(fh_check_shape(rotateOptional, 2, (int64_t[]){length, length}));
    if (x->view.rank == 1) {
        x = fh_with_rank(call, x, 2);
        yOut = fh_with_rank(call, yOut, 2);
    }
    fh_value partners = fh_matmul(call, ACL_FLOAT, x, rotateOptional);
    fh_store(call, yOut,
             fh_map(call, FH_ADD, ACL_FLOAT, fh_map(call, FH_MUL, ACL_FLOAT, x, cos),
                    fh_map(call, FH_MUL, ACL_FLOAT, partners, sin)));
    return 0;
}

static void store_summed_product(struct fh_call *call, fh_value out, fh_value left, fh_value right)
{
    fh_store_summed(call, out, fh_map(call, FH_MUL, ACL_FLOAT, left, right));
}

/* Without x, the gradients of cos and sin are not written. */
FH_OPERATOR(aclnnRotaryPositionEmbeddingGrad, ("aclnn_rotary_position_embedding_grad.h", FH_FLT),
            FH_IN(dy), FH_IN(cos), FH_IN(sin), FH_OPTIONAL_IN(xOptional), FH_PLAIN(int64_t, mode),
            FH_CONST_OUT(dxOut), FH_CONST_OUT(dcosOut), FH_CONST_OUT(dsinOut))
{
    FH_TRY(check_rotation(call, dy, cos, sin, mode, dxOut));
    FH_TRY(fh_check_dtype(call, xOptional, FH_DTYPE(dy->view.dtype)));
    FH_TRY(fh_check_same_shape(xOptional, dy));
    FH_TRY(fh_check_listed(call, dcosOut));
    FH_TRY(fh_check_listed(call, dsinOut));
    FH_TRY(fh_check_same_shape(dcosOut, cos));
    FH_TRY(fh_check_same_shape(dsinOut, cos));
    struct pair gradient = split(call, dy, mode);
    store_rotated(call, swapped(split(call, dxOut, mode)), swapped(gradient),
                  swapped(split(call, cos, mode)), split(call, sin, mode));
    if (xOptional) {
        struct pair x = split(call, xOptional, mode), dsin = split(call, dsinOut, mode);
        store_summed_product(call, dcosOut, dy, xOptional);
        store_summed_product(call, dsin.first, gradient.first,
                             fh_map(call, FH_NEG, ACL_FLOAT, x.second));
        store_summed_product(call, dsin.second, gradient.second, x.first);
    }
    return 0;
}

/* The layout says which axis has the heads, which share one cos and sin. */
static int rotate_in_place(struct fh_call *call, struct fh_list tensors, fh_value cos, fh_value sin,
                           int64_t layout, int64_t mode)
{
    enum { BSND = 1, SBND, BNSD, TND };
    FH_TRY(fh_check_choice("layout", layout, BSND, TND, "1 (BSND), 2 (SBND), 3 (BNSD) or 4 (TND)"));
    int rank = layout == TND ? 3 : 4, heads = layout >= BNSD ? 1 : 2;
    for (int i = 0; i < tensors.size; i++) {
        FH_TRY(check_rotation(call, tensors.items[i], cos, sin, mode, tensors.items[i]));
        FH_TRY(fh_check_rank(tensors.items[i], rank, rank));
    }
    FH_TRY(fh_check_rank(cos, rank, rank));
    if (cos->view.dims[heads] != 1)
        return FH_REFUSE("cos has shape %s; with layout %" PRId64 " its axis %d must have size 1",
                         fh_shape_text(cos).chars, layout, heads);
    FH_TRY(fh_check_outputs_apart(tensors.items[1], tensors.items[0]));
    for (int i = 0; i < tensors.size; i++)
        fh_store_rotated(call, tensors.items[i], tensors.items[i], cos, sin, mode);
    return 0;
}

FH_OPERATOR(aclnnApplyRotaryPosEmb, ("aclnn_apply_rotary_pos_emb.h", FH_FLT), FH_INOUT(queryRef),
            FH_INOUT(keyRef), FH_IN(cos), FH_IN(sin), FH_PLAIN(int64_t, layout))
{
    return rotate_in_place(call, FH_VALUES(queryRef, keyRef), cos, sin, layout, FH_HALVES);
}

FH_OPERATOR(aclnnApplyRotaryPosEmbV2, ("aclnn_apply_rotary_pos_emb_v2.h", FH_FLT),
            FH_INOUT(queryRef), FH_INOUT(keyRef), FH_IN(cos), FH_IN(sin), FH_PLAIN(int64_t, layout),
            FH_STRING(rotaryMode))
{
    int mode;
    FH_TRY(fh_find_word("rotaryMode", rotaryMode, (const char *[]){"half", "interleave", NULL},
                        &mode));
    return rotate_in_place(call, FH_VALUES(queryRef, keyRef), cos, sin, layout, mode);
}

/* DeepSeek's: the even elements go first and the odd ones after, and then the halves turn. */
FH_OPERATOR(aclnnInterleaveRope, ("aclnn_interleave_rope.h", FH_FLT), FH_IN(x), FH_IN(cos),
            FH_IN(sin), FH_OUT(out))
{
    FH_TRY(check_rotation(call, x, cos, sin, FH_HALVES, out));
    store_rotated(call, split(call, out, FH_HALVES), split(call, x, FH_NEIGHBOURS),
                  split(call, cos, FH_HALVES), split(call, sin, FH_HALVES));
    return 0;
}

int fh_unflatten_heads(struct fh_call *call, fh_value *tokens, int64_t head_size)
{
    FH_TRY(fh_check_rank(*tokens, 2, 2));
    struct fh_value_data *heads = fh_derive(call, fh_with_axis_at(call, *tokens, 1));
    struct fh_view *view = &heads->view;
    if (head_size < 1 || view->dims[2] % head_size != 0)
        return FH_REFUSE("%s has shape %s; its last size must be a multiple of the head size, "
                         "%" PRId64,
                         heads->name, fh_shape_text(*tokens).chars, head_size);
    view->dims[1] = view->dims[2] / head_size;
    view->dims[2] = head_size;
    view->strides[1] = view->dims[1] > 1 ? head_size * view->strides[2] : 0;
    *tokens = heads;
    return call->status;
}

/* A row of the cache has a position's cosines and then its sines. It may turn only the start of a
 * head. */
FH_OPERATOR(aclnnRopeWithSinCosCache, ("aclnn_rope_with_sin_cos_cache.h", FH_FLT), FH_IN(positions),
            FH_IN(queryIn), FH_IN(keyIn), FH_IN(cosSinCache), FH_OPTIONAL_INTEGERS(mropeSection),
            FH_PLAIN(int64_t, headSize), FH_PLAIN(bool, isNeoxStyle), FH_OUT(queryOut),
            FH_OUT(keyOut))
{
    fh_value pairs[][2] = {{queryIn, queryOut}, {keyIn, keyOut}};
    /* It is for several rows of positions. The wheel's default for it is freed memory. */
    (void)mropeSection;
    if (positions->view.rank == 2)
        return FH_REFUSE_AS_GAP("positions has rank 2, as for a multimodal model; it must have 1");
    FH_TRY(fh_check_index_dtype(call, positions));
    FH_TRY(fh_check_rank(positions, 1, 1));
    FH_TRY(fh_check_listed(call, cosSinCache));
    FH_TRY(fh_check_rank(cosSinCache, 2, 2));
    int64_t turned = cosSinCache->view.dims[1], mode = isNeoxStyle ? FH_HALVES : FH_NEIGHBOURS;
    if (turned % 2 != 0 || turned > headSize || cosSinCache->view.count == 0)
        return FH_REFUSE("cosSinCache has shape %s; it must have rows of an even size, up to "
                         "headSize, %" PRId64,
                         fh_shape_text(cosSinCache).chars, headSize);
    for (int i = 0; i < 2; i++) {
        FH_TRY(fh_check_kept_dtype(call, pairs[i][0], pairs[i][1]));
        FH_TRY(fh_check_rank(pairs[i][0], 2, 2));
        FH_TRY(fh_check_shape(pairs[i][0], 2,
                              (int64_t[]){positions->view.count, pairs[i][0]->view.dims[1]}));
        FH_TRY(fh_check_same_shape(pairs[i][1], pairs[i][0]));
        FH_TRY(fh_unflatten_heads(call, &pairs[i][0], headSize));
        FH_TRY(fh_unflatten_heads(call, &pairs[i][1], headSize));
    }
    FH_TRY(fh_check_outputs_apart(keyOut, queryOut));
    fh_value rows = fh_materialise(call, fh_take_rows(call, cosSinCache, positions));
    struct pair angles = split(call, fh_with_axis_at(call, rows, 1), FH_HALVES);
    for (int i = 0; i < 2; i++) {
        fh_value x = pairs[i][0], out = pairs[i][1];
        store_rotated(call, split(call, fh_slice(call, out, 2, 0, turned), mode),
                      split(call, fh_slice(call, x, 2, 0, turned), mode),
                      (struct pair){angles.first, angles.first},
                      (struct pair){angles.second, angles.second});
        fh_store(call, fh_slice(call, out, 2, turned, headSize - turned),
                 fh_slice(call, x, 2, turned, headSize - turned));
    }
    return 0;
}
