/* Finds a single operator in the table, and gives its entry the request's tensors. */
#include <stdio.h>
#include <stdlib.h>

#include "check/check.h"
#include "check/remarks.h"
#include "ops/core/blocked_formats.h"
#include "ops/single/running.h"

/* The linker gathers what FH_SINGLE puts in this section, and names its ends. */
#define HIDDEN __attribute__((visibility("hidden")))
extern const struct fh_single_operator *
    first_single[] __asm__("__start_fh_single_operators") HIDDEN;
extern const struct fh_single_operator *
    end_of_singles[] __asm__("__stop_fh_single_operators") HIDDEN;

static size_t table_size(void)
{
    return ((uintptr_t)end_of_singles - (uintptr_t)first_single) / sizeof(void *);
}

static int compare_rows(const void *left, const void *right)
{
    const struct fh_single_operator *const *a = left, *const *b = right;
    return strcmp((*a)->name, (*b)->name);
}

static void sort_table(void)
{
    qsort(first_single, table_size(), sizeof(void *), compare_rows);
}

static const struct fh_single_operator *const *sorted_table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, sort_table);
    return first_single;
}

const char *fh_single_operator_name(int position)
{
    return (size_t)position < table_size() ? sorted_table()[position]->name : NULL;
}

static const struct fh_single_operator *find_row(const char *name)
{
    const struct fh_single_operator wanted = {.name = name}, *key = &wanted;
    const struct fh_single_operator *const *found =
        bsearch(&key, sorted_table(), table_size(), sizeof(void *), compare_rows);
    return found ? *found : NULL;
}

/* NDHWC is a permutation of NCDHW, so strides can describe it. */
static bool is_channels_last(const struct fh_tensor_desc *desc)
{
    return desc->format != desc->storage_format &&
           desc->shape.rank == (desc->storage_format == ACL_FORMAT_NDHWC  ? 5
                                : desc->storage_format == ACL_FORMAT_NHWC ? 4
                                                                          : -1);
}

static aclTensor *describe(const struct fh_single_tensor *tensor, unsigned use,
                           const struct fh_strided *part)
{
    const struct fh_tensor_desc *desc = tensor->desc;
    const struct fh_desc_shape *shape = &desc->shape, *storage = &desc->storage_shape;
    int64_t bytes = (int64_t)tensor->buffer.bytes, strides[FH_MAX_RANK];
    if (use & FH_AS_BYTES)
        return aclCreateTensor(&bytes, 1, ACL_INT8, NULL, 0, ACL_FORMAT_ND, &bytes, 1,
                               tensor->buffer.data);
    if (part)
        return aclCreateTensor(part->sizes.integers, (uint64_t)part->sizes.size, desc->dtype,
                               part->strides.integers, part->offset, desc->storage_format,
                               storage->dims, (uint64_t)storage->rank, tensor->buffer.data);
    bool is_permuted = is_channels_last(desc);
    if (is_permuted) {
        uint64_t stride = (uint64_t)shape->dims[1];
        for (int axis = shape->rank - 1; axis > 1; stride *= (uint64_t)shape->dims[axis--])
            strides[axis] = (int64_t)stride;
        strides[0] = (int64_t)stride;
        strides[1] = 1;
    }
    return aclCreateTensor(shape->dims, (uint64_t)shape->rank, desc->dtype,
                           is_permuted ? strides : NULL, 0, desc->storage_format, storage->dims,
                           (uint64_t)storage->rank, tensor->buffer.data);
}

int fh_check_buffer(const char *name, const struct fh_single_tensor *tensor, int64_t bytes)
{
    if (tensor->buffer.bytes < (uint64_t)bytes)
        return FH_REFUSE("%s has a buffer of %zu bytes; its description needs %" PRId64, name,
                         tensor->buffer.bytes, bytes);
    return bytes > 0 ? fh_aclnn_require(tensor->buffer.data, name) : 0;
}

static fh_value read_device_tensor(struct fh_call *call, const char *name,
                                   const struct fh_single_tensor *tensor, struct fh_read *read,
                                   unsigned use)
{
    read->handle = describe(tensor, use, read->part);
    fh_enter(call->name);
    if (!fh_succeeds(call, read->handle ? 0 : ACLNN_ERR_PARAM_INVALID))
        return &call->spare;
    fh_value value = fh_read_tensor(call, name, read->handle, use & (FH_READ | FH_WRITE));
    if (call->invalid_argument)
        fh_succeeds(call, fh_end_arguments(call));
    if (call->status != 0)
        return &call->spare;
    const struct fh_view *view = call->plan->arguments[value->source].view;
    int64_t bytes = view->count > 0 ? view->offset * view->width + view->span_bytes : 0;
    return fh_succeeds(call, fh_check_buffer(name, tensor, bytes)) ? value : &call->spare;
}

static fh_value read_host_tensor(struct fh_call *call, const char *name,
                                 const struct fh_single_tensor *tensor)
{
    struct fh_view view = {0};
    if (!fh_succeeds(call, fh_find_host_view(name, tensor, &view)))
        return &call->spare;
    return fh_in_shape(call, fh_host_vector(call, name, view.dtype, view.count, view.storage),
                       view.rank, view.dims);
}

int fh_find_host_view(const char *name, const struct fh_single_tensor *tensor, struct fh_view *view)
{
    const struct fh_tensor_desc *desc = tensor->desc;
    if (!desc->is_on_host)
        return FH_REFUSE_AS_GAP("%s is on the device; it must be placed on the host", name);
    if (desc->shape.rank > FH_MAX_RANK || !fh_dtype_in(desc->dtype, FH_ALL) ||
        fh_is_blocked(desc->storage_format))
        return FH_REFUSE_AS_GAP("%s is on the host, with rank %d, dtype %s and format %d; it must "
                                "be plain numbers of a rank up to %d",
                                name, desc->shape.rank, fh_dtype_text(desc->dtype).chars,
                                (int)desc->storage_format, FH_MAX_RANK);
    *view = (struct fh_view){tensor->buffer.data, desc->dtype, fh_dtype_width(desc->dtype),
                             .rank = desc->shape.rank};
    memcpy(view->dims, desc->shape.dims, sizeof view->dims);
    FH_TRY(fh_check_size(view));
    return fh_check_buffer(name, tensor, view->count * view->width);
}

const struct fh_single_tensor *fh_find_input(struct fh_call *call, int position, unsigned use)
{
    const struct fh_single_request *request = fh_running(call)->request;
    if (position < request->input_count &&
        request->inputs[position].desc->dtype != ACL_DT_UNDEFINED)
        return call->status == 0 ? &request->inputs[position] : NULL;
    if (call->status == 0 && !(use & FH_OPTIONAL))
        fh_succeeds(call, FH_REFUSE("inputs[%d] is absent, but it is required", position));
    return NULL;
}

const char *fh_input_name(const struct fh_call *call, int position)
{
    const struct fh_running *running = (const struct fh_running *)call;
    return running->input_names ? running->input_names[position] : "an input";
}

fh_value fh_single_input(struct fh_call *call, int position, unsigned use)
{
    const struct fh_single_tensor *tensor = fh_find_input(call, position, use);
    if (!tensor)
        return call->status == 0 ? NULL : &call->spare;
    struct fh_read *read = &fh_running(call)->inputs[position];
    const char *name = fh_input_name(call, position);
    if (!read->value)
        read->value = tensor->desc->is_on_host ? read_host_tensor(call, name, tensor)
                                               : read_device_tensor(call, name, tensor, read, use);
    return read->value;
}

fh_value fh_single_output(struct fh_call *call, int position, unsigned use)
{
    struct fh_running *running = fh_running(call);
    if (call->status == 0 && position >= running->request->output_count)
        fh_succeeds(call, FH_REFUSE("outputs[%d] is absent, but it is required", position));
    if (call->status != 0)
        return &call->spare;
    struct fh_read *read = &running->outputs[position];
    if (!read->value)
        read->value = read_device_tensor(
            call, running->output_names ? running->output_names[position] : "an output",
            &running->request->outputs[position], read, use);
    return read->value;
}

fh_value fh_single_output_as(struct fh_call *call, int position, aclDataType dtype)
{
    fh_value out = OUT(position);
    if (call->status != 0 || out->view.dtype == dtype ||
        !fh_succeeds(call, fh_check_listed(call, out)))
        return out;
    struct fh_read *read = &fh_running(call)->outputs[position];
    if (!read->stand_in) {
        struct fh_value_data *temporary = fh_derive(call, fh_temporary_like(call, out, dtype));
        temporary->name = out->name;
        read->stand_in = temporary;
    }
    return read->stand_in;
}

fh_value fh_single_part(struct fh_call *call, int position, unsigned use, struct fh_strided part)
{
    struct fh_running *running = fh_running(call);
    bool is_output = use & FH_WRITE;
    if (call->status == 0 && part.strides.size != part.sizes.size)
        fh_succeeds(call, FH_REFUSE("%s has %" PRId64 " strides; it must have %" PRId64,
                                    part.strides.name, part.strides.size, part.sizes.size));
    if (call->status == 0 && !is_output && fh_is_host_input(call, position))
        fh_succeeds(call, FH_REFUSE_AS_GAP("inputs[%d] is on the host; it must be on the device",
                                           position));
    if (position < (is_output ? running->request->output_count : running->request->input_count))
        (is_output ? running->outputs : running->inputs)[position].part = &part;
    return is_output ? fh_single_output(call, position, use) : fh_single_input(call, position, use);
}

/* PyTorch does not always give such a call's other tensors shapes that agree. */
static bool has_only_empty_outputs(const struct fh_single_request *request)
{
    int empty = 0;
    for (int i = 0; i < request->output_count; i++) {
        const struct fh_desc_shape *shape = &request->outputs[i].desc->shape;
        bool is_empty = false;
        for (int axis = 0; axis < shape->rank; axis++)
            is_empty |= shape->dims[axis] == 0;
        empty += is_empty;
    }
    return empty > 0 && empty == request->output_count;
}

static int run_body(struct fh_running *running, const struct fh_single_operator *row)
{
    struct fh_call *call = &running->call;
    if (has_only_empty_outputs(running->request))
        return 0;
    int status = row->body(call);
    FH_TRY(call->status);
    FH_TRY(status);
    for (int i = 0; i < running->request->output_count; i++) {
        const struct fh_read *out = &running->outputs[i];
        if (!out->value)
            return FH_REFUSE("there are %d outputs; the operator has %d",
                             running->request->output_count, i);
        if (out->stand_in)
            fh_store(call, out->value, out->stand_in);
    }
    return fh_end_arguments(call);
}

static int plan_and_launch(struct fh_running *running, const struct fh_single_operator *row,
                           aclrtStream stream)
{
    /* No source has rules for these operators, so they share those of every operator. */
    static _Atomic(struct fh_operator_rules *) rules;
    static const struct fh_op_info info = {.dtypes = FH_ALL};
    const struct fh_operator op = {row->call_name, &info, (const char *[]){NULL}, false, &rules};
    uint64_t bytes;
    aclOpExecutor *executor;
    FH_TRY(fh_begin_call(&running->call, op.name, &op, &bytes, &executor));
    FH_TRY(fh_end_call(&running->call, run_body(running, row), &bytes, &executor));
    /* This API has no workspace, and a launch provides one that the caller was not told of. */
    running->call.executor->workspace_bytes = 0;
    int status = fh_launch_executor(op.name, NULL, 0, executor, stream);
    if (status != 0)
        fh_discard_executor(executor);
    return status;
}

static void take_shape(struct fh_tensor_desc *desc, const struct fh_tensor *tensor)
{
    if (tensor->rank == desc->shape.rank && tensor->view.dtype == desc->dtype)
        memcpy(desc->shape.dims, tensor->numbers, (size_t)tensor->rank * sizeof(int64_t));
}

static int refuse_name(const char *name)
{
    int status =
        FH_FAIL(ACL_ERROR_OP_NOT_FOUND,
                "Foothill has no operator %.100s on the single-operator path, which PyTorch "
                "also takes when an aclnn operator is missing; `foothill ops` lists those "
                "that exist" FH_OUR_GAP,
                name);
    if (fh_takes_remarks)
        fh_remark_on_failure(fh_current_call());
    return status;
}

int fh_run_single_operator(const struct fh_single_request *request, aclrtStream stream)
{
    const struct fh_single_operator *row = find_row(request->type);
    return row ? fh_run_row(row, request, stream) : refuse_name(request->type);
}

int fh_run_row(const struct fh_single_operator *row, const struct fh_single_request *request,
               aclrtStream stream)
{
    int count = request->input_count + request->output_count;
    struct fh_running running;
    running.request = request;
    running.input_names = fh_name_members("inputs", request->input_count);
    running.output_names = fh_name_members("outputs", request->output_count);
    if (!(running.inputs = calloc((size_t)count + 1, sizeof *running.inputs)))
        return fh_out_of_memory("the operator's tensors");
    running.outputs = running.inputs + request->input_count;

    int status = plan_and_launch(&running, row, stream);
    for (int i = 0; i < count; i++) {
        struct fh_tensor *tensor = fh_pool_find(&fh_tensors, running.inputs[i].handle);
        if (tensor && status == 0 && request->sets_shapes && i >= request->input_count)
            take_shape(request->outputs[i - request->input_count].desc, tensor);
        if (tensor)
            fh_retire(tensor);
    }
    free(running.inputs);
    return status;
}
