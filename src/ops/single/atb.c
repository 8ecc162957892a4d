/* The operations of libatb.so. Their tensors are numbered, as a single operator's are. */
#include "ops/attention/inference_attention.h"
#include "ops/attention/kv_cache.h"
#include "ops/attention/rotary.h"
#include "ops/single/running.h"

/* The caches are inputs as well as outputs. */
static int reshape_and_cache(struct fh_call *call)
{
    FH_TRY(fh_check_supported("the number of outputs", fh_single_output_count(call), 2, 2, "2"));
    struct fh_list caches = FH_VALUES(fh_single_output(call, 0, FH_READ | FH_WRITE),
                                      fh_single_output(call, 1, FH_READ | FH_WRITE)),
                   rows = FH_VALUES(IN(0), IN(1));
    fh_value slots = IN(4);
    FH_TRY(call->status);
    return fh_store_in_slots(call, caches, rows, slots);
}

/* c += x' w */
static int linear(struct fh_call *call)
{
    fh_value x = IN(0), weight = IN(1), total = IN(2), out = OUT(0);
    FH_TRY(call->status);
    FH_TRY(fh_check_dtype(call, x, FH_FLT));
    FH_TRY(fh_check_same_dtype(weight, x));
    FH_TRY(fh_check_rank(x, 2, 2));
    FH_TRY(fh_check_rank(weight, 2, 2));
    x = fh_with_axes_swapped(call, x, 0, 1);
    FH_TRY(fh_check_inner_sizes(x, weight));
    FH_TRY(fh_check_dtype(call, total, FH_F32));
    FH_TRY(fh_check_shape(total, 2, (int64_t[]){x->view.dims[0], weight->view.dims[1]}));
    FH_TRY(fh_check_same_dtype(out, total));
    FH_TRY(fh_check_same_shape(out, total));
    fh_store(call, out, fh_matmul_with_bias(call, ACL_FLOAT, total, ONE, x->view.dtype, x, weight));
    return 0;
}

static int rope(struct fh_call *call)
{
    fh_value cos = IN(2), sin = IN(3);
    FH_TRY(call->status);
    FH_TRY(fh_check_dtype(call, cos, FH_FLT));
    FH_TRY(fh_check_rank(cos, 2, 2));
    FH_TRY(fh_check_same_dtype(sin, cos));
    FH_TRY(fh_check_same_shape(sin, cos));
    int64_t size = cos->view.dims[1], coefficient = INTEGER("rotaryCoeff", 2);
    if (size % 2 != 0 || (coefficient != 2 && coefficient != size))
        return FH_REFUSE_AS_GAP("rotaryCoeff is %" PRId64
                                "; it must be 2, or the even size of a head, "
                                "%" PRId64,
                                coefficient, size);
    for (int i = 0; i < 2; i++) {
        fh_value x = IN(i), out = OUT(i);
        FH_TRY(call->status);
        FH_TRY(fh_check_dtype(call, x, FH_FLT));
        FH_TRY(fh_check_same_dtype(out, x));
        FH_TRY(fh_check_same_shape(out, x));
        FH_TRY(fh_check_shape(x, 2, (int64_t[]){cos->view.dims[0], x->view.dims[1]}));
        FH_TRY(fh_unflatten_heads(call, &x, size));
        FH_TRY(fh_unflatten_heads(call, &out, size));
        fh_store_rotated(call, out, x, fh_with_axis_at(call, cos, 1), fh_with_axis_at(call, sin, 1),
                         coefficient == 2 ? FH_HALVES : FH_NEIGHBOURS);
    }
    return 0;
}

/* One decoding step. Its caches are [blocks, block size, heads, head size]. */
static int paged_attention(struct fh_call *call)
{
    struct fh_heads heads;
    fh_value query = IN(0), key = IN(1), value = IN(2), table = IN(3), out = OUT(0);
    FH_TRY(call->status);
    FH_TRY(fh_check_supported("the number of inputs", fh_running(call)->request->input_count, 5, 5,
                              "5, with no mask, lengths of queries or quantisation"));
    struct fh_items lengths = HOST_INTEGERS(4);
    FH_TRY(call->status);
    FH_TRY(fh_check_dtype(call, query, FH_FLT));
    FH_TRY(fh_check_rank(query, 3, 3));
    FH_TRY(fh_check_rank(out, 3, 3));
    FH_TRY(fh_check_rank(key, 4, 4));
    FH_TRY(fh_check_rank(value, 4, 4));
    FH_TRY(fh_find_heads("BSND", (const char *[]){"BSND", NULL}, "headNum", INTEGER("headNum", 0),
                         INTEGER("kvHeadNum", 0), &heads));
    return fh_infer(call, &heads,
                    (struct fh_inference){
                        {fh_with_axis_at(call, query, 1), fh_with_axes_swapped(call, key, 1, 2),
                         fh_with_axes_swapped(call, value, 1, 2), .block_table = table},
                        .keys = lengths,
                        REAL("qkScale", 1),
                        .out = fh_with_axis_at(call, out, 1),
                        .block_size = key->view.dims[1]});
}

int fh_run_atb_operation(enum fh_atb_operation operation, const struct fh_single_request *request,
                         aclrtStream stream)
{
    static const struct fh_single_operator rows[] = {
        [FH_ATB_RESHAPE_AND_CACHE] = {.call_name = "atb:ReshapeAndCache", reshape_and_cache},
        [FH_ATB_LINEAR] = {.call_name = "atb:Linear", linear},
        [FH_ATB_ROPE] = {.call_name = "atb:Rope", rope},
        [FH_ATB_PAGED_ATTENTION] = {.call_name = "atb:PagedAttention", paged_attention},
    };
    return fh_run_row(&rows[operation], request, stream);
}
