#include "ops/core/arguments.h"

#include <stdio.h>
#include <stdlib.h>

#include "check/check.h"
#include "ops/core/blocked_formats.h"
#include "ops/core/card.h"
#include "ops/core/fusion.h"
#include "ops/core/scalars.h"
#include "ops/core/temporaries.h"
#include "plan/overlap.h"

/* Names such as "tensors[3]". They are never freed, since a queued step may outlive its executor.
 */
struct member_names {
    struct member_names *next;
    const char *list;
    int64_t count;
    char *names[FH_MOST_MEMBERS]; /* only the pages in use take memory */
};

FH_OFF_PATH char *const *fh_name_members(const char *list, int64_t count)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct member_names *tables;
    pthread_mutex_lock(&lock);
    struct member_names *table = tables;
    while (table && strcmp(table->list, list) != 0)
        table = table->next;
    if (!table && (table = calloc(1, sizeof *table))) {
        table->next = tables;
        table->list = list;
        tables = table;
    }
    while (table && table->count < count &&
           asprintf(&table->names[table->count], "%s[%" PRId64 "]", list, table->count) >= 0)
        table->count++;
    char *const *names = table && table->count >= count ? table->names : NULL;
    pthread_mutex_unlock(&lock);
    return names;
}

/* These formats only name the axes, so the strides give the whole layout. */
static bool is_plain(aclFormat format)
{
    return format == ACL_FORMAT_ND || format == ACL_FORMAT_NCHW || format == ACL_FORMAT_NHWC ||
           format == ACL_FORMAT_HWCN || format == ACL_FORMAT_NDHWC || format == ACL_FORMAT_NCDHW ||
           format == ACL_FORMAT_NC || format == ACL_FORMAT_NCL;
}

/* aclnnTransMatmulWeight leaves weights as they lie. A storage shape of blocks would say that the
 * program has made the card's layout itself. */
static bool is_converted_weight(const struct fh_tensor *tensor)
{
    return tensor->format == ACL_FORMAT_FRACTAL_NZ && tensor->storage_rank < 4;
}

/* Merges axes of a tensor whose rank is over the limit, if that brings it within the limit. */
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

/* The checker has heard of a dead handle already. */
static bool is_found(struct fh_call *call, int status)
{
    call->met_dead_handle = status == ACLNN_ERR_PARAM_INVALID;
    return fh_succeeds(call, status);
}

static FH_OFF_PATH fh_value add_unusual_tensor(struct fh_call *call, const struct fh_tensor *tensor,
                                               struct fh_value_data *value, unsigned use)
{
    bool has_strides =
        is_plain(tensor->format) || ((use & FH_MAY_BE_NZ) && is_converted_weight(tensor));
    if (has_strides && (use & FH_OF_ANY_RANK) && tensor->rank > FH_MAX_RANK)
        merge_axes(tensor, &value->view);
    if (value->view.rank > FH_MAX_RANK || !(has_strides || fh_is_blocked(tensor->format))) {
        call->invalid_argument = call->invalid_argument ? call->invalid_argument : value;
        return value;
    }
    return has_strides ? value : fh_unpack_argument(call, tensor, value, use);
}

/* Rebinding counts an absent tensor too, so it has an argument though it has no value. */
static fh_value add_tensor(struct fh_call *call, const char *name, const void *handle, unsigned use,
                           bool is_member)
{
    static const struct fh_tensor absent = {.format = ACL_FORMAT_ND};
    struct fh_tensor *tensor = (struct fh_tensor *)&absent;
    struct fh_plan *plan = call->plan;
    struct fh_value_data *result = fh_plan_memory(call, sizeof *result);
    if (!result ||
        ((handle || !(use & FH_OPTIONAL)) &&
         !is_found(call, fh_find_tensor(handle, name, &tensor))) ||
        (plan->argument_count == call->executor->most_arguments &&
         !fh_succeeds(call, fh_grow_arguments(call->executor))))
        return &call->spare;
    result->name = name;
    result->view = tensor->view;
    result->source = plan->argument_count++;
    result->version = 0;
    result->format = tensor->format;
    result->is_random = false;
    call->given_dtypes |= handle ? FH_DTYPE(fh_min((unsigned)tensor->view.dtype, 63)) : 0;
    plan->arguments[result->source] =
        (struct fh_argument){name,   use & (FH_READ | FH_WRITE), &result->view,
                             handle, call->tensor_parameters,    is_member};
    if (tensor->rank > FH_MAX_RANK || !is_plain(tensor->format))
        return add_unusual_tensor(call, tensor, result, use);
    return handle ? result : NULL;
}

FH_HOT_PATH fh_value fh_read_tensor(struct fh_call *call, const char *name, const aclTensor *handle,
                                    unsigned use)
{
    call->tensor_parameters++;
    return add_tensor(call, name, handle, use, false);
}

FH_HOT_PATH fh_value fh_read_scalar(struct fh_call *call, const char *name, const aclScalar *handle,
                                    unsigned use)
{
    struct fh_scalar *scalar;
    if (!handle && (use & FH_OPTIONAL))
        return NULL;
    if (call->status != 0 || !is_found(call, fh_find_scalar(handle, name, &scalar)))
        return &call->spare;
    struct fh_value_data *result = fh_new_value(call, name, FH_FROM_SCALAR, scalar->dtype);
    result->element = scalar->value;
    if (fh_dtype_in(scalar->dtype, FH_BF16 | FH_FP8)) {
        call->rare_scalar = result;
        call->given_dtypes |= FH_DTYPE(scalar->dtype);
    }
    if (fh_is_checking && fh_dtype_in(scalar->dtype, FH_INEXACT)) {
        struct fh_number number = fh_scalar_number(result);
        call->plan->has_non_finite_scalar |= !isfinite(number.real) || !isfinite(number.imaginary);
    }
    return result;
}

/* NULL if the call has failed. */
static const struct fh_array *find_array(struct fh_call *call, const char *name, const void *handle,
                                         struct fh_pool *pool)
{
    void *array;
    return call->status == 0 && is_found(call, fh_find_descriptor(pool, handle, name, &array))
               ? array
               : NULL;
}

static FH_OFF_PATH int refuse_size(const char *name, uint64_t size, const char *members)
{
    if (size == 0)
        return FH_REFUSE("%s has 0 %s; it must have 1 to %d", name, members, FH_MOST_MEMBERS);
    return FH_REFUSE_AS_GAP("%s has %" PRIu64 " %s; it must have 1 to %d", name, size, members,
                            FH_MOST_MEMBERS);
}

/* `use` is 0 for scalars. */
static struct fh_list read_list(struct fh_call *call, const char *name, const void *handle,
                                unsigned use)
{
    const struct fh_array *list =
        handle || !(use & FH_OPTIONAL)
            ? find_array(call, name, handle, use ? &fh_tensor_lists : &fh_scalar_lists)
            : NULL;
    if ((use & FH_OPTIONAL) && (!list || list->size == 0)) {
        add_tensor(call, name, NULL, use, false);
        return (struct fh_list){name, 0, NULL};
    }
    if (list && (list->size == 0 || list->size > FH_MOST_MEMBERS))
        fh_succeeds(call, refuse_size(name, list->size, use ? "tensors" : "scalars"));
    fh_value *items = list ? fh_call_memory(call, list->size * sizeof(fh_value)) : NULL;
    char *const *names = items ? fh_name_members(name, (int64_t)list->size) : NULL;
    int64_t size = 0;
    for (; items && call->status == 0 && size < (int64_t)list->size; size++) {
        const void *member = ((void **)list->items)[size];
        const char *member_name = names ? names[size] : name;
        items[size] = use ? add_tensor(call, member_name, member, use, true)
                          : fh_read_scalar(call, member_name, member, 0);
    }
    return (struct fh_list){name, size, items};
}

struct fh_list fh_read_tensors(struct fh_call *call, const char *name, const aclTensorList *handle,
                               unsigned use)
{
    call->tensor_parameters++;
    return read_list(call, name, handle, use);
}

struct fh_list fh_read_scalars(struct fh_call *call, const char *name, const aclScalarList *handle)
{
    return read_list(call, name, handle, 0);
}

struct fh_items fh_read_items(struct fh_call *call, const char *name, const void *handle,
                              struct fh_pool *pool, unsigned use)
{
    const struct fh_array *array =
        handle || !(use & FH_OPTIONAL) ? find_array(call, name, handle, pool) : NULL;
    return array ? (struct fh_items){name, (int64_t)array->size, {array->items}}
                 : (struct fh_items){NULL, 0, {NULL}};
}

const char *fh_read_string(struct fh_call *call, const char *name, const char *text)
{
    if (call->status == 0)
        fh_succeeds(call, fh_aclnn_require(text, name));
    return text;
}

static FH_OFF_PATH int refuse_invalid_argument(fh_value invalid_argument)
{
    if (invalid_argument->view.rank > FH_MAX_RANK)
        return FH_REFUSE("%s has rank %d; the limit is %d", invalid_argument->name,
                         invalid_argument->view.rank, FH_MAX_RANK);
    return FH_REFUSE_AS_GAP(
        "%s has format %d; it must be ACL_FORMAT_ND, or NCHW, NHWC, HWCN, NDHWC, "
        "NCDHW, NC, NCL, FRACTAL_NZ, NC1HWC0, FRACTAL_Z or their 3-D forms",
        invalid_argument->name, (int)invalid_argument->format);
}

int fh_end_arguments(struct fh_call *call)
{
    FH_TRY(call->status); /* so a NULL argument is reported before an invalid argument */
    if (call->invalid_argument)
        return refuse_invalid_argument(call->invalid_argument);
    fh_dtype_set suspects = call->rules->suspects[__builtin_ctz(call->chip->family)];
    return (call->given_dtypes & suspects) || fh_is_checking ? fh_apply_rules(call) : 0;
}

static FH_OFF_PATH int refuse_overlap(const struct fh_argument *output, enum fh_overlap overlap)
{
    return FH_REFUSE("%s (%s) %s; each element of an output needs an address of its own",
                     output->name, fh_view_text(output->view).chars,
                     overlap == FH_OVERLAPPING
                         ? "overlaps itself"
                         : "is too tangled to show that it does not overlap itself");
}

static int check_distinct_elements(const struct fh_plan *plan)
{
    for (int i = 0; i < plan->argument_count; i++) {
        const struct fh_argument *operand = &plan->arguments[i];
        enum fh_overlap overlap =
            operand->access & FH_WRITE ? fh_view_overlaps_itself(operand->view) : FH_DISJOINT;
        if (overlap != FH_DISJOINT)
            return refuse_overlap(operand, overlap);
    }
    return 0;
}

static void arrange_steps(struct fh_call *call)
{
    const struct fh_plan *plan = call->plan;
    for (struct fh_step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        step->layouts = fh_plan_memory(call, (size_t)fh_step_kinds[step->kind].layout_count *
                                                 sizeof *step->layouts);
        if (step->layouts)
            fh_step_arrange(step);
    }
}

FH_HOT_PATH int fh_end_call(struct fh_call *call, int status, uint64_t *workspace_bytes,
                            aclOpExecutor **executor)
{
    if (fh_succeeds(call, status) && !call->info->only_fills)
        fh_succeeds(call, check_distinct_elements(call->plan));
    if (call->blocked)
        fh_pack_outputs(call);
    if (call->status == 0 && call->plan->step_count > 1 && !call->config->decomposes)
        fh_fuse_steps(call);
    if (call->status == 0 && call->temporaries > 0)
        fh_place_temporaries(call);
    arrange_steps(call);
    fh_end_arena(&call->arena);
    if (fh_is_checking && !call->met_dead_handle)
        fh_remark_on_call(call);
    status =
        call->met_dead_handle ? call->status : fh_as_finding(FH_REFUSED_CALL, NULL, call->status);
    if (status == 0)
        status = fh_publish_executor(call->executor, workspace_bytes, executor);
    if (status == 0 && call->info->most_workspace && *workspace_bytes > call->info->most_workspace)
        *workspace_bytes = call->executor->workspace_bytes = call->info->most_workspace;
    if (status != 0)
        fh_release(call->executor);
    return status;
}
