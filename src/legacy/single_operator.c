/* The single-operator API, which came before aclnn. ops/single/ has its table. */
#include <stdlib.h>

#include "acl/acl_op_compiler.h"
#include "legacy/handles.h"

enum { MOST_TENSORS = 65536 };

struct given_tensors {
    const char *count_name, *desc_name, *buffer_name;
    int count;
    const aclTensorDesc *const *descs;
    const aclDataBuffer *const *buffers;
};

static aclError check_given(struct given_tensors given)
{
    if (given.count < 0 || given.count > MOST_TENSORS)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM, "%s is %d; it must be 0 to %d", given.count_name,
                       given.count, MOST_TENSORS);
    if (given.count == 0)
        return 0;
    FH_TRY(fh_require(given.descs, given.desc_name));
    return fh_require(given.buffers, given.buffer_name);
}

static aclError resolve(struct given_tensors given, struct fh_single_tensor *tensors)
{
    for (int i = 0; i < given.count; i++) {
        struct fh_tensor_desc *desc =
            fh_find_handle(&fh_tensor_descs, given.descs[i], given.desc_name);
        const struct fh_data_buffer *buffer =
            desc ? fh_find_handle(&fh_data_buffers, given.buffers[i], given.buffer_name) : NULL;
        if (!buffer)
            return ACL_ERROR_INVALID_PARAM;
        tensors[i] = (struct fh_single_tensor){desc, *buffer};
    }
    return 0;
}

static aclError execute(struct fh_single_request request, struct given_tensors inputs,
                        struct given_tensors outputs, const aclopAttr *attr, aclrtStream stream)
{
    FH_TRY(fh_require(request.type, "opType"));
    FH_TRY(check_given(inputs));
    FH_TRY(check_given(outputs));
    const struct fh_attributes *set =
        attr ? fh_find_handle(&fh_attribute_sets, attr, "attr") : NULL;
    if (attr && !set)
        return ACL_ERROR_INVALID_PARAM;
    struct fh_single_tensor *tensors =
        calloc((size_t)inputs.count + (size_t)outputs.count + 1, sizeof *tensors);
    if (!tensors)
        return fh_out_of_memory("the operator's tensors");
    request.input_count = inputs.count;
    request.output_count = outputs.count;
    request.inputs = tensors;
    request.outputs = tensors + inputs.count;
    request.attributes = set ? set->first : NULL;
    aclError status = resolve(inputs, tensors);
    if (status == 0)
        status = resolve(outputs, tensors + inputs.count);
    if (status == 0)
        status = fh_run_single_operator(&request, stream);
    free(tensors);
    return status;
}

/* Every engine gives the same result, and only built-in operators exist. */
static aclError check_choices(aclopEngineType engine, aclopCompileType compiling)
{
    if ((unsigned)engine > ACL_ENGINE_VECTOR)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM, "engineType is %d; it must be 0 to 2", (int)engine);
    if (compiling != ACL_COMPILE_SYS)
        return FH_FAIL(ACL_ERROR_API_NOT_SUPPORT,
                       "compileFlag is %d; it must be ACL_COMPILE_SYS" FH_OUR_GAP, (int)compiling);
    return 0;
}

#define GIVEN(count, descs, buffers)                                                               \
    ((struct given_tensors){#count, #descs, #buffers, count,                                       \
                            (const aclTensorDesc *const *)(descs),                                 \
                            (const aclDataBuffer *const *)(buffers)})

aclError aclopCompileAndExecute(const char *opType, int numInputs,
                                const aclTensorDesc *const inputDesc[],
                                const aclDataBuffer *const inputs[], int numOutputs,
                                const aclTensorDesc *const outputDesc[],
                                aclDataBuffer *const outputs[], const aclopAttr *attr,
                                aclopEngineType engineType, aclopCompileType compileFlag,
                                const char *opPath, aclrtStream stream)
{
    (void)opPath;
    FH_TRY(fh_enter(__func__));
    FH_TRY(check_choices(engineType, compileFlag));
    return execute((struct fh_single_request){.type = opType}, GIVEN(numInputs, inputDesc, inputs),
                   GIVEN(numOutputs, outputDesc, outputs), attr, stream);
}

aclError aclopCompileAndExecuteV2(const char *opType, int numInputs, aclTensorDesc *inputDesc[],
                                  aclDataBuffer *inputs[], int numOutputs,
                                  aclTensorDesc *outputDesc[], aclDataBuffer *outputs[],
                                  aclopAttr *attr, aclopEngineType engineType,
                                  aclopCompileType compileFlag, const char *opPath,
                                  aclrtStream stream)
{
    (void)opPath;
    FH_TRY(fh_enter(__func__));
    FH_TRY(check_choices(engineType, compileFlag));
    return execute((struct fh_single_request){.type = opType, .sets_shapes = true},
                   GIVEN(numInputs, inputDesc, inputs), GIVEN(numOutputs, outputDesc, outputs),
                   attr, stream);
}
