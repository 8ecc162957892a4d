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
static FH_OFF_PATH const char *member_name(const char *list, int64_t member)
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
static FH_OFF_PATH void merge_axes(const struct fh_tensor *tensor, struct fh_view *view)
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
    argument->format = tensor->format;
    argument->list_position = -1;
    if (parameter->kind == FH_INPUT_OF_ANY_RANK && tensor->rank > FH_MAX_RANK)
        merge_axes(tensor, &argument->operand.view);
    if ((argument->operand.view.rank > FH_MAX_RANK || !is_plain(tensor->format)) &&
        !misfit->operand)
        *misfit = (struct misfit){&argument->operand, tensor->format};
    return 0;
}

static FH_OFF_PATH int refuse_misfit(struct misfit misfit)
{
    if (misfit.operand->view.rank > FH_MAX_RANK)
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID, "%s has rank %d; the limit is %d",
                       misfit.operand->name, misfit.operand->view.rank, FH_MAX_RANK);
    return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                   "%s has format %d; it must be ACL_FORMAT_ND, or NCHW, NHWC, HWCN, "
                   "NDHWC, NCDHW, NC or NCL",
                   misfit.operand->name, (int)misfit.format);
}

/* An operator has one list at most. Earlier tensors move with the arguments, to more room. */
static FH_OFF_PATH int read_list(struct fh_call *call, int position, const void *handle,
                                 struct misfit *misfit)
{
    struct fh_work *work = call->work;
    struct fh_given *given = &call->given[position];
    struct fh_array *list;
    FH_TRY(fh_find_tensor_list(handle, given->name, &list));
    if (list->size == 0 || list->size > MOST_MEMBERS)
        return FH_REFUSE("%s has %" PRIu64 " tensors; it must have 1 to %d", given->name,
                         list->size, MOST_MEMBERS);
    FH_TRY(fh_reserve_arguments(work, (int64_t)list->size + FH_MAX_PARAMETERS));
    for (int i = 0; i < position; i++)
        if (call->given[i].tensor)
            call->given[i].tensor = &work->arguments[call->given[i].tensor->source].operand;

    int first = work->argument_count;
    given->members = &work->arguments[first];
    given->size = (int64_t)list->size;
    for (int i = 0; i < given->size; i++) {
        FH_TRY(add_tensor(work, &call->op->parameters[position], member_name(given->name, i),
                          ((void **)list->items)[i], misfit));
        work->arguments[first + i].list_position = first;
    }
    return 0;
}

static int read_argument(struct fh_call *call, int position, union fh_raw_argument raw,
                         struct misfit *misfit)
{
    const struct fh_parameter *parameter = &call->op->parameters[position];
    struct fh_given *given = &call->given[position];
    given->name = parameter->name;
    given->tensor = NULL;
    given->scalar = NULL;
    if (parameter->kind < FH_LIST) {
        given->tensor =
            raw.handle ? &call->work->arguments[call->work->argument_count].operand : NULL;
        return add_tensor(call->work, parameter, given->name, raw.handle, misfit);
    }
    if (parameter->kind == FH_SCALAR)
        return !raw.handle && parameter->is_optional
                   ? 0
                   : fh_find_scalar(raw.handle, given->name, (struct fh_scalar **)&given->scalar);
    if (parameter->kind == FH_NUMBER) {
        given->number = raw;
        return 0;
    }
    if (parameter->kind == FH_LIST)
        return read_list(call, position, raw.handle, misfit);
    struct fh_array *array;
    FH_TRY(fh_find_int_array(raw.handle, given->name, &array));
    given->items = array->items;
    given->size = (int64_t)array->size;
    return 0;
}

static int read_arguments(struct fh_call *call, const union fh_raw_argument *arguments,
                          struct misfit *misfit)
{
    const struct fh_operator *op = call->op;
    for (int i = 0; i < op->parameter_count; i++)
        FH_TRY(read_argument(call, i, arguments[i], misfit));
    int output = 0;
    while (!op->is_in_place && op->parameters[output].kind != FH_OUTPUT)
        output++;
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): every operator has an output
    call->out = call->given[output].tensor;
    if (op->is_in_place)
        call->work->arguments[0].operand.access = FH_READ | FH_WRITE;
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

FH_HOT_PATH int fh_first_phase(const char *name, const struct fh_operator *op,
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
