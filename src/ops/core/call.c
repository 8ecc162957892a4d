#include "ops/core/call.h"

FH_HOT_PATH int fh_begin_call(struct fh_call *call, const char *name, const struct fh_operator *op,
                              const uint64_t *workspace_bytes, aclOpExecutor *const *executor)
{
    const struct fh_config *config;
    FH_TRY(fh_enter(name));
    FH_TRY(fh_aclnn_require(workspace_bytes, "workspaceSize"));
    FH_TRY(fh_aclnn_require(executor, "executor"));
    if (fh_get_config(&config) != 0)
        return ACLNN_ERR_RUNTIME_ERROR;
    if (!(call->rules = fh_rules_of(op)))
        return FH_FAIL(ACLNN_ERR_INNER_CREATE_EXECUTOR, "there is no host memory to plan the call");
    call->executor = fh_begin_executor(op->name);
    if (!call->executor)
        return ACLNN_ERR_INNER_CREATE_EXECUTOR;
    /* One by one, since clearing the rest would show in the time of a small call. */
    call->info = op->info;
    call->config = config;
    call->chip = config->chip;
    call->name = op->name;
    call->plan = &call->executor->plan;
    call->status = call->tensor_parameters = call->temporaries = 0;
    call->invalid_argument = call->rare_scalar = NULL;
    call->blocked = NULL;
    call->met_dead_handle = false;
    call->given_dtypes = call->refusing = call->doubting = 0;
    fh_begin_arena(&call->arena, call->inline_arena, sizeof call->inline_arena);
    return 0;
}

static FH_OFF_PATH void keep_failure(struct fh_call *call, int status)
{
    call->status = status;
    call->spare =
        (struct fh_value_data){"", {.dtype = ACL_FLOAT, .width = 4}, .source = FH_FROM_SCALAR};
}

bool fh_succeeds(struct fh_call *call, int status)
{
    if (status != 0 && call->status == 0)
        keep_failure(call, status);
    return call->status == 0;
}

/* With one return for both cases, gcc takes what follows an allocation for cold code. */
void *fh_expect_memory(struct fh_call *call, void *memory)
{
    if (memory)
        return memory;
    keep_failure(
        call, FH_FAIL(ACLNN_ERR_INNER_CREATE_EXECUTOR, "there is no host memory to plan the call"));
    return NULL;
}

void *fh_call_memory(struct fh_call *call, size_t bytes)
{
    return call->status ? NULL : fh_expect_memory(call, fh_arena_allocate(&call->arena, bytes));
}

void *fh_plan_memory(struct fh_call *call, size_t bytes)
{
    return call->status ? NULL
                        : fh_expect_memory(call, fh_arena_allocate(&call->executor->arena, bytes));
}

struct fh_value_data *fh_new_value(struct fh_call *call, const char *name, int source,
                                   aclDataType dtype)
{
    struct fh_value_data *result = fh_call_memory(call, sizeof *result);
    if (!result)
        return &call->spare;
    int width = fh_dtype_width(dtype);
    result->name = name;
    result->view = (struct fh_view){NULL, dtype, width, .count = 1, .span_bytes = width};
    result->source = source;
    result->version = 0;
    result->format = ACL_FORMAT_ND;
    result->is_random = false;
    return result;
}
