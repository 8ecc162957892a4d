/* The part of the first phase that all operators share. */
#include "ops/operator.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "check/check.h"
#include "ops/checks.h"
#include "runtime/config.h"

enum { MOST_MEMBERS = 65536 };

/* "tensors[3]", kept for good, since a queued plan may outlive its executor. */
static const char *member_name(const char *list, int64_t member)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *names;
    char *name;
    if (asprintf(&name, "%s[%" PRId64 "]", list, member) < 0)
        return list;
    pthread_mutex_lock(&lock);
    char **found = tsearch(name, &names, (int (*)(const void *, const void *))strcmp);
    const char *kept = found ? *found : list;
    pthread_mutex_unlock(&lock);
    if (kept != name)
        free(name);
    return kept;
}

/* These only name the axes, so the strides say all there is to know. */
static bool is_plain(aclFormat format)
{
    return format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NHWC ||
           format == ACL_FORMAT_HWCN || format == ACL_FORMAT_NDHWC || format == ACL_FORMAT_NCDHW ||
           format == ACL_FORMAT_NC || format == ACL_FORMAT_NCL;
}

/* Gives the view the tensor's elements in their order, if few enough axes can. */
static void merge_axes(const struct fh_tensor *tensor, struct fh_view *view)
{
    const int64_t *dims = tensor->numbers, *strides = dims + tensor->rank;
    int rank = 0;
    for (int64_t axis = 0; axis < tensor->rank && view->count > 0; axis++) {
        if (dims[axis] == 1)
            continue;
        bool merges = rank > 0 && (uint64_t)view->strides[rank - 1] ==
                                      (uint64_t)dims[axis] * (uint64_t)strides[axis];
        if (!merges && rank++ == FH_MAX_RANK)
            return;
        view->dims[rank - 1] = dims[axis] * (merges ? view->dims[rank - 1] : 1);
        view->strides[rank - 1] = strides[axis];
    }
    view->rank = view->count > 0 ? rank : 1;
}

/* The first tensor whose rank or format is wrong. A NULL argument is reported before it. */
struct misfit {
    const struct fh_operand *operand;
    aclFormat format;
};

static int add_tensor(struct fh_work *work, const struct fh_parameter *parameter, const char *name,
                      const void *handle, struct misfit *misfit)
{
    static const struct fh_tensor absent = {.format = ACL_FORMAT_ND};
    struct fh_tensor *tensor = (struct fh_tensor *)&absent;
    if (handle || !parameter->is_optional)
        FH_TRY(fh_find_tensor(handle, name, &tensor));
    struct fh_argument *argument = &work->arguments[work->argument_count];
    argument->operand.name = name;
    argument->operand.access = parameter->kind == FH_OUTPUT ? FH_WRITE : FH_READ;
    argument->operand.source = work->argument_count++;
    argument->operand.view = tensor->view;
    argument->handle = handle;
    argument->is_in_list = parameter->kind == FH_LIST;
    if (parameter->kind == FH_INPUT_OF_ANY_RANK && tensor->rank > FH_MAX_RANK)
        merge_axes(tensor, &argument->operand.view);
    if ((argument->operand.view.rank > FH_MAX_RANK || !is_plain(tensor->format)) &&
        !misfit->operand)
        *misfit = (struct misfit){&argument->operand, tensor->format};
    return 0;
}

static int refuse_misfit(struct misfit misfit)
{
    if (misfit.operand->view.rank > FH_MAX_RANK)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID, "%s has rank %d; the limit is %d",
                       misfit.operand->name, misfit.operand->view.rank, FH_MAX_RANK);
    return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                   "%s has format %d; it must be ACL_FORMAT_ND, or NCHW, NHWC, HWCN, "
                   "NDHWC, NCDHW, NC or NCL",
                   misfit.operand->name, (int)misfit.format);
}

/* An operator has one list at most. */
static int make_room_for_list(struct fh_call *call, const union fh_raw_argument *arguments)
{
    for (int i = 0; i < call->op->parameter_count; i++) {
        struct fh_array *list;
        const struct fh_parameter *parameter = &call->op->parameters[i];
        if (parameter->kind != FH_LIST)
            continue;
        FH_TRY(fh_find_tensor_list(arguments[i].handle, parameter->name, &list));
        if (list->size == 0 || list->size > MOST_MEMBERS)
            return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                           "%s has %" PRIu64 " tensors; it must have 1 to %d", parameter->name,
                           list->size, MOST_MEMBERS);
        FH_TRY(fh_reserve_arguments(call->work, (int64_t)list->size + FH_MAX_PARAMETERS));
    }
    return 0;
}

static int read_argument(struct fh_work *work, const struct fh_parameter *parameter,
                         union fh_raw_argument raw, struct fh_given *given, struct misfit *misfit)
{
    struct fh_array *array;
    given->name = parameter->name;
    given->tensor = NULL;
    given->scalar = NULL;
    switch (parameter->kind) {
    case FH_NUMBER:
        given->number = raw;
        return 0;
    case FH_SCALAR:
        return !raw.handle && parameter->is_optional
                   ? 0
                   : fh_find_scalar(raw.handle, given->name, (struct fh_scalar **)&given->scalar);
    case FH_ARRAY:
        FH_TRY(fh_find_int_array(raw.handle, given->name, &array));
        given->items = array->items;
        given->size = (int64_t)array->size;
        return 0;
    case FH_LIST:
        FH_TRY(fh_find_tensor_list(raw.handle, given->name, &array));
        given->members = &work->arguments[work->argument_count];
        given->size = (int64_t)array->size;
        for (int64_t i = 0; i < given->size; i++)
            FH_TRY(add_tensor(work, parameter, member_name(given->name, i),
                              ((void **)array->items)[i], misfit));
        return 0;
    default:
        given->tensor = raw.handle ? &work->arguments[work->argument_count].operand : NULL;
        return add_tensor(work, parameter, given->name, raw.handle, misfit);
    }
}

static int read_arguments(struct fh_call *call, const union fh_raw_argument *arguments,
                          struct misfit *misfit)
{
    const struct fh_operator *op = call->op;
    struct fh_work *work = call->work;
    FH_TRY(make_room_for_list(call, arguments));
    call->out = NULL;
    for (int i = 0, position = 0; i < op->parameter_count; i++) {
        int added = work->argument_count;
        FH_TRY(read_argument(work, &op->parameters[i], arguments[i], &call->given[i], misfit));
        position += added < work->argument_count;
        for (; added < work->argument_count; added++)
            work->arguments[added].parameter = position - 1;
        if (!call->out && (op->is_in_place || op->parameters[i].kind == FH_OUTPUT))
            call->out = call->given[i].tensor;
    }
    if (op->is_in_place)
        work->arguments[0].operand.access = FH_READ | FH_WRITE;
    return 0;
}

static int plan(struct fh_call *call, struct misfit misfit)
{
    if (misfit.operand)
        return refuse_misfit(misfit);
    if (call->op->missing_families & call->chip->family)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                       "%s does not have this operator; FOOTHILL_SOC selects another chip",
                       call->chip->name);
    call->may_overlap_itself = false;
    FH_TRY(call->op->plan(call));
    return call->may_overlap_itself ? 0 : fh_check_distinct_elements(call->out);
}

int fh_first_phase(const char *name, const struct fh_operator *op,
                   const union fh_raw_argument *arguments, uint64_t *workspace_bytes,
                   aclOpExecutor **executor)
{
    const struct fh_config *config;
    FH_TRY(fh_enter(name));
    FH_TRY(fh_aclnn_require(workspace_bytes, "workspaceSize"));
    FH_TRY(fh_aclnn_require(executor, "executor"));
    if (fh_get_config(&config) != 0)
        return ACLNN_ERR_RUNTIME_ERROR;
    struct fh_executor *made = fh_begin_executor(op->name);
    if (!made)
        return ACLNN_ERR_INNER_CREATE_EXECUTOR;

    struct fh_call call; /* not cleared, which would show in the time of a small call */
    call.op = op;
    call.chip = config->chip;
    call.work = &made->work;
    struct misfit misfit = {NULL, ACL_FORMAT_ND};
    int status = read_arguments(&call, arguments, &misfit);
    if (status == 0)
        status = fh_as_finding(FH_REFUSED_CALL, NULL, plan(&call, misfit));
    else if (status == ACLNN_ERR_PARAM_NULLPTR) /* a dead handle is a finding already */
        fh_as_finding(FH_REFUSED_CALL, NULL, status);
    if (status == 0)
        status = fh_publish_executor(made, workspace_bytes, executor);
    if (status != 0)
        fh_release(made);
    return status;
}
