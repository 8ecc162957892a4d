/* libatb.so, for the operations that vllm-ascend reaches. ops/single/atb.c has their steps. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "aclnnop/aclnn_gather_pa_kv_cache.h"
#include "atb/abi.h"
#include "base/error.h"
#include "base/pool.h"
#include "ops/single/request.h"
#include "runtime/stream.h"

struct atb_context {
    const struct atb_context_functions *functions;
    aclrtStream stream;
};

struct atb_operation {
    const struct atb_operation_functions *functions;
    enum fh_atb_operation kind;
    int64_t coefficient, heads, key_heads;
    float scale;
    aclOpExecutor *executor; /* between the two phases of an entry in C */
};

static int set_stream(struct atb_context *context, void *stream)
{
    context->stream = stream;
    return 0;
}

/* The wheel would ask a failed set-up for its name, as a C++ string. */
static int set_up(struct atb_operation *operation, const struct atb_pack *pack,
                  uint64_t *workspace_bytes, struct atb_context *context)
{
    (void)operation, (void)pack, (void)context;
    *workspace_bytes = 0;
    return 0;
}

enum { MOST_TENSORS = 16 };

struct described {
    struct fh_tensor_desc descs[MOST_TENSORS];
    struct fh_single_tensor tensors[MOST_TENSORS];
};

static int describe(const struct atb_tensors *given, struct described *own)
{
    if (given->count > MOST_TENSORS)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                       "there are %" PRIu64 " tensors; there must be at most %d" FH_OUR_GAP,
                       given->count, MOST_TENSORS);
    for (uint64_t i = 0; i < given->count; i++) {
        const struct atb_tensor *tensor = &given->items[i];
        struct fh_tensor_desc *desc = &own->descs[i];
        if (tensor->rank > FH_COUNT_OF(tensor->dims) || tensor->format == ACL_FORMAT_FRACTAL_NZ)
            return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                           "a tensor has the format FRACTAL_NZ, or a rank above 8" FH_OUR_GAP);
        *desc = (struct fh_tensor_desc){tensor->dtype, tensor->format, tensor->format,
                                        .shape.rank = (int)tensor->rank,
                                        .is_on_host = tensor->host_data != NULL};
        memcpy(desc->shape.dims, tensor->dims, tensor->rank * sizeof *tensor->dims);
        desc->storage_shape = desc->shape;
        own->tensors[i] = (struct fh_single_tensor){
            desc, {desc->is_on_host ? tensor->host_data : tensor->device_data, tensor->bytes}};
    }
    return 0;
}

static int run(struct atb_operation *own, const struct atb_pack *pack, aclrtStream stream)
{
    struct described inputs, outputs;
    FH_TRY(fh_enter("atb:Execute"));
    FH_TRY(describe(&pack->inputs, &inputs));
    FH_TRY(describe(&pack->outputs, &outputs));
    struct fh_attribute attributes[] = {
        {&attributes[1], "rotaryCoeff", FH_OF_INTEGERS, 1, &own->coefficient},
        {&attributes[2], "headNum", FH_OF_INTEGERS, 1, &own->heads},
        {&attributes[3], "kvHeadNum", FH_OF_INTEGERS, 1, &own->key_heads},
        {NULL, "qkScale", FH_OF_FLOATS, 1, &own->scale}};
    struct fh_single_request request = {.input_count = (int)pack->inputs.count,
                                        (int)pack->outputs.count,
                                        inputs.tensors,
                                        outputs.tensors,
                                        attributes};
    return fh_run_atb_operation(own->kind, &request, stream);
}

/* Outside a capture the wheel drops the status, so the next synchronise gives the failure too. Its
 * text is never freed, but the wheel stops the stream at the first. */
static void fail_stream(aclrtStream handle)
{
    const char *call = fh_current_call(), *message = strchrnul(fh_latest_message(), ' ');
    char *cause = strndup(message + (*message == ' '), strcspn(message, "\n") - (*message == ' '));
    struct fh_stream *stream;
    if (fh_acquire_running_stream(handle, &stream) != 0) {
        free(cause);
        return;
    }
    fh_fail_stream(stream,
                   &(struct fh_fault){call, ++stream->launches, .cause = cause ? cause : "refused"},
                   FH_NO_FINDING);
    fh_release(stream);
}

static int execute(struct atb_operation *operation, const struct atb_pack *pack, void *workspace,
                   uint64_t workspace_bytes, struct atb_context *context)
{
    (void)workspace, (void)workspace_bytes;
    int status = run(operation, pack, context->stream);
    if (status != 0)
        fail_stream(context->stream);
    return status;
}

static int create(struct atb_operation contents, struct atb_operation **operation)
{
    static const struct atb_operation_functions functions = {.set_up = set_up, execute};
    FH_TRY(fh_enter("atb:CreateOperation"));
    if (!(*operation = malloc(sizeof **operation)))
        return fh_out_of_memory("an operation");
    **operation = contents;
    (*operation)->functions = &functions;
    return 0;
}

/* Defines a function under its C++ name. */
#define EXPORT(declaration, name)                                                                  \
    ACL_FUNC_VISIBILITY declaration __asm__(name);                                                 \
    declaration

EXPORT(int create_context(struct atb_context **context), "_ZN3atb13CreateContextEPPNS_7ContextE")
{
    static const struct atb_context_functions functions = {.set_stream = set_stream};
    FH_TRY(fh_enter("atb:CreateContext"));
    if (!(*context = malloc(sizeof **context)))
        return fh_out_of_memory("a context");
    **context = (struct atb_context){&functions, NULL};
    return 0;
}

EXPORT(int destroy_context(struct atb_context *context), "_ZN3atb14DestroyContextEPNS_7ContextE")
{
    free(context);
    return 0;
}

EXPORT(int destroy_operation(struct atb_operation *operation),
       "_ZN3atb16DestroyOperationEPNS_9OperationE")
{
    free(operation);
    return 0;
}

EXPORT(uint64_t size_of(const struct atb_tensor *tensor),
       "_ZN3atb5Utils13GetTensorSizeERKNS_6TensorE")
{
    uint64_t bytes = aclDataTypeSize(tensor->dtype);
    for (uint64_t axis = 0; axis < tensor->rank && axis < FH_COUNT_OF(tensor->dims); axis++)
        bytes *= (uint64_t)tensor->dims[axis];
    return bytes;
}

/* The wheel's other forms of these have other numbers of tensors, and are refused for those. */

EXPORT(int create_cache_write(const void *parameters, struct atb_operation **operation),
       ATB_CREATE("20ReshapeAndCacheParam"))
{
    (void)parameters;
    return create((struct atb_operation){.kind = FH_ATB_RESHAPE_AND_CACHE}, operation);
}

EXPORT(int create_linear(const void *parameters, struct atb_operation **operation),
       ATB_CREATE("11LinearParam"))
{
    (void)parameters;
    return create((struct atb_operation){.kind = FH_ATB_LINEAR}, operation);
}

EXPORT(int create_rope(const int32_t *coefficient, struct atb_operation **operation),
       ATB_CREATE("9RopeParam"))
{
    return create((struct atb_operation){.kind = FH_ATB_ROPE, *coefficient}, operation);
}

EXPORT(int create_paged_attention(const struct atb_paged_attention_parameters *given,
                                  struct atb_operation **operation),
       ATB_CREATE("19PagedAttentionParam"))
{
    return create(
        (struct atb_operation){
            .kind = FH_ATB_PAGED_ATTENTION, .heads = given->heads, given->key_heads, given->scale},
        operation);
}

static int refuse(const char *name, struct atb_operation **operation)
{
    *operation = NULL;
    fh_enter("atb:CreateOperation");
    return FH_FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "Foothill has no %s" FH_OUR_GAP, name);
}

#define LACKS(name, length)                                                                        \
    EXPORT(int create_##name(const void *parameters, struct atb_operation **operation),            \
           ATB_CREATE(#length #name "Param"))                                                      \
    {                                                                                              \
        (void)parameters;                                                                          \
        return refuse(#name, operation);                                                           \
    }

LACKS(SelfAttention, 18)
LACKS(Elewise, 12)
LACKS(RmsNorm, 12)
LACKS(GroupTopk, 14)

/* The wheel keeps the operation of an earlier call, and passes it again. */
ACL_FUNC_VISIBILITY int AtbPagedCacheLoadGetWorkspaceSize(
    const aclTensor *keyCache, const aclTensor *valueCache, const aclTensor *blockTable,
    const aclTensor *lens, aclTensor *key, aclTensor *value, const aclTensor *seqStarts,
    int8_t layout, bool isCumulative, bool hasSeqStarts, uint64_t *workspaceSize,
    struct atb_operation **operation, struct atb_context *context)
{
    (void)context;
    if (!*operation)
        FH_TRY(create((struct atb_operation){0}, operation));
    return aclnnGatherPaKvCacheGetWorkspaceSize(
        keyCache, valueCache, blockTable, lens, key, value, hasSeqStarts ? seqStarts : NULL,
        layout == 1 ? "Norm" : "PA_NZ", isCumulative, workspaceSize, &(*operation)->executor);
}

ACL_FUNC_VISIBILITY int AtbPagedCacheLoad(void *workspace, uint64_t workspaceSize,
                                          struct atb_operation *operation,
                                          struct atb_context *context)
{
    return aclnnGatherPaKvCache(workspace, workspaceSize, operation->executor, context->stream);
}
