/* Copies and memsets. Each becomes a step over rows of bytes. */
#include "acl/acl_rt.h"
#include "base/error.h"
#include "base/pool.h"
#include "check/fallback.h"
#include "check/python.h"
#include "check/steps.h"
#include "runtime/allocations.h"
#include "runtime/api/peers.h"
#include "runtime/capture.h"
#include "runtime/submit.h"
#include "runtime/waits.h"

enum { MOST_ROWS = 5242880 };

struct transfer {
    struct fh_step_storage storage;
    struct fh_step *step;
    struct fh_place places[2];
    aclrtMemcpyKind kind;
};

static int add_rows(struct transfer *transfer, const char *name, unsigned access, const void *data,
                    size_t pitch, size_t width, size_t height)
{
    FH_TRY(fh_require(data, name));
    struct fh_view view = {
        .storage = (char *)data,
        .dtype = ACL_UINT8,
        .width = 1,
        .rank = 2,
        .dims = {(int64_t)height, (int64_t)width},
        .strides = {(int64_t)pitch, 1},
    };
    if (pitch > INT64_MAX ||
        !fh_measure(view.dims, view.strides, 2, 0, 1, &view.count, &view.span_bytes))
        return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                       "%s would span %zu times %zu bytes, more than 63 bits can count", name,
                       height, pitch);
    fh_step_add(transfer->step, name, access, &view);
    return 0;
}

static int check_fits(size_t count, const char *count_name, size_t room, const char *room_name)
{
    if (count > room)
        return fh_as_finding(FH_OUT_OF_BOUNDS, NULL,
                             FH_FAIL(ACL_ERROR_INVALID_PARAM,
                                     "%s is %zu; it must not exceed %s, which is %zu", count_name,
                                     count, room_name, room));
    return 0;
}

static int check_kind(aclrtMemcpyKind kind)
{
    if ((unsigned)kind > ACL_MEMCPY_INTER_DEVICE_TO_DEVICE)
        return FH_FAIL(ACL_ERROR_INVALID_PARAM,
                       "kind is %d; it must be an aclrtMemcpyKind, 0 to %d", (int)kind,
                       ACL_MEMCPY_INTER_DEVICE_TO_DEVICE);
    return 0;
}

static int plan_copy(struct transfer *transfer, const char *call, void *dst, size_t dst_pitch,
                     const void *src, size_t src_pitch, size_t width, size_t height,
                     aclrtMemcpyKind kind)
{
    transfer->kind = kind;
    transfer->step = fh_step_begin(&transfer->storage, call, FH_STEP_TRANSFER);
    FH_TRY(add_rows(transfer, "dst", FH_WRITE, dst, dst_pitch, width, height));
    return add_rows(transfer, "src", FH_READ, src, src_pitch, width, height);
}

static int plan_memset(struct transfer *transfer, const char *call, void *address, int32_t value,
                       size_t count)
{
    transfer->step = fh_step_begin(&transfer->storage, call, FH_STEP_MEMSET);
    transfer->kind = ACL_MEMCPY_DEFAULT;
    transfer->step->value = (union fh_element){.x64 = {(uint8_t)value}};
    return add_rows(transfer, "devPtr", FH_WRITE, address, count, count, 1);
}

/* The addresses decide the direction, so a wrong kind is only a warning. */
static void compare_kind(const struct transfer *transfer)
{
    static const char *const directions[] = {"HOST_TO_HOST", "HOST_TO_DEVICE", "DEVICE_TO_HOST",
                                             "DEVICE_TO_DEVICE"};
    unsigned given = transfer->kind, actual = 0;
    if (given == ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE)
        given = ACL_MEMCPY_HOST_TO_DEVICE;
    else if (given == ACL_MEMCPY_INNER_DEVICE_TO_DEVICE ||
             given == ACL_MEMCPY_INTER_DEVICE_TO_DEVICE)
        given = ACL_MEMCPY_DEVICE_TO_DEVICE;
    if (given >= FH_COUNT_OF(directions))
        return;
    for (int side = 0; side < 2; side++)
        actual |= (unsigned)fh_check_is_on_device(transfer->step->operands[side].view.storage)
                  << side;
    if (given == actual)
        return;
    struct fh_text text = {""};
    fh_append(&text, "%s: kind says ACL_MEMCPY_%s, but dst and src make it ACL_MEMCPY_%s.",
              transfer->step->call, directions[given], directions[actual]);
    fh_check_mistake(FH_COPY_KIND, NULL, text.chars);
}

/* Checks the bounds, finds where each side lies, and completes the step. */
static int locate(struct transfer *transfer, const struct fh_stream *stream)
{
    const struct fh_place *places = transfer->places;
    if (fh_follows_python)
        fh_find_python_stack();
    FH_ASSERT(transfer->step->operand_count <= (int)FH_COUNT_OF(transfer->places));
    for (int i = 0; i < transfer->step->operand_count; i++) {
        const struct fh_operand *operand = &transfer->step->operands[i];
        struct fh_extent extent = {operand->name, operand->view.storage, 0,
                                   (uint64_t)operand->view.span_bytes};
        FH_TRY(fh_as_finding(
            FH_OUT_OF_BOUNDS, extent.base,
            fh_use_memory(&extent, stream, ACL_ERROR_INVALID_PARAM, &transfer->places[i])));
    }
    if (fh_is_checking)
        compare_kind(transfer);
    if (fh_is_checking && transfer->step->operand_count == 2 &&
        (places[0].where == FH_IN_DEVICE) != (places[1].where == FH_IN_DEVICE) &&
        fh_watch_transfer(places[0].where == FH_IN_DEVICE))
        transfer->step->operands[1].access |= FH_PARTLY_USED;
    if (transfer->step->operand_count == 2 && places[0].where == FH_IN_DEVICE &&
        places[1].where == FH_IN_DEVICE)
        FH_TRY(fh_check_peers(places[1].device, places[0].device));
    transfer->step->is_pageable = places[0].where == FH_IN_PAGEABLE;
    fh_step_arrange(transfer->step);
    return 0;
}

static int run_now(struct transfer *transfer, const struct fh_config *config)
{
    FH_TRY(locate(transfer, NULL));
    int side = transfer->places[0].where == FH_IN_DEVICE ? 0 : transfer->step->operand_count - 1;
    int ordinal =
        config
            ->ordinals[transfer->places[side].where == FH_IN_DEVICE ? transfer->places[side].device
                                                                    : fh_likely_device()];
    return fh_is_checking ? fh_check_transfer(config->backend, ordinal, transfer->step)
                          : config->backend->transfer(ordinal, transfer->step);
}

static int run_blocking(struct transfer *transfer, const struct fh_config *config)
{
    FH_TRY(fh_check_capture_modes());
    if (fh_is_checking)
        fh_expect_context(NULL);
    return run_now(transfer, config);
}

/* Pageable memory is the caller's again on return, so such a transfer is waited for. */
static int submit(struct transfer *transfer, struct fh_stream *stream)
{
    bool is_pageable = false;
    FH_TRY(locate(transfer, stream));
    for (int i = 0; i < transfer->step->operand_count; i++)
        is_pageable |= transfer->places[i].where == FH_IN_PAGEABLE;
    if (is_pageable)
        FH_TRY(fh_check_not_captured(stream, "host memory that is not from aclrtMallocHost"));
    struct fh_steps steps = {transfer->step, 1, .bytes = fh_step_count(transfer->step)};
    FH_TRY(fh_submit(stream, &(struct fh_task){FH_TASK_STEPS, .steps = steps}));
    if (!is_pageable)
        return 0;
    FH_TRY(fh_wait_for_stream(stream, FH_NEVER));
    return fh_check_running(stream->context);
}

/* Sets the source aside at once, so that the caller may reuse it while the copy is queued. */
static int submit_through_buffer(struct transfer *transfer, struct fh_stream *stream)
{
    const struct fh_config *config = stream->context->config;
    struct fh_view *source = &transfer->step->operands[1].view;
    void *buffer;
    FH_TRY(locate(transfer, NULL));
    FH_TRY(fh_allocate(config, stream->context->device, FH_MEMORY_PINNED, (size_t)source->count, 0,
                       &buffer));
    transfer->kind = ACL_MEMCPY_DEFAULT;
    struct transfer aside;
    int status =
        plan_copy(&aside, transfer->step->call, buffer, (size_t)source->count, source->storage,
                  (size_t)source->count, (size_t)source->count, 1, ACL_MEMCPY_DEFAULT);
    source->storage = buffer;
    if (status == 0)
        status = run_now(&aside, config);
    if (status == 0)
        status = submit(transfer, stream);
    fh_free_after_launch(stream, buffer, FH_MEMORY_PINNED);
    return status;
}

static int run_on_stream(struct transfer *transfer, aclrtStream handle, bool is_empty,
                         bool uses_buffer)
{
    struct fh_stream *stream;
    FH_TRY(fh_acquire_running_stream(handle, &stream));
    int status = 0;
    if (!is_empty)
        status = uses_buffer ? submit_through_buffer(transfer, stream) : submit(transfer, stream);
    fh_release(stream);
    return status;
}

aclError aclrtMemcpy(void *dst, size_t destMax, const void *src, size_t count, aclrtMemcpyKind kind)
{
    const struct fh_config *config;
    struct transfer transfer;
    FH_TRY(fh_enter_started(__func__, &config));
    FH_TRY(check_fits(count, "count", destMax, "destMax"));
    if (count == 0)
        return 0;
    /* PyTorch copies after a synchronise that failed, and raises with this call's message alone. */
    if (kind == ACL_MEMCPY_DEVICE_TO_HOST)
        FH_TRY(fh_check_failure_was_seen());
    FH_TRY(plan_copy(&transfer, __func__, dst, count, src, count, count, 1, kind));
    return run_blocking(&transfer, config);
}

aclError aclrtMemcpyAsync(void *dst, size_t destMax, const void *src, size_t count,
                          aclrtMemcpyKind kind, aclrtStream stream)
{
    struct transfer transfer;
    FH_TRY(fh_enter(__func__));
    FH_TRY(check_kind(kind));
    if (kind == ACL_MEMCPY_HOST_TO_HOST)
        return FH_FAIL(
            ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
            "kind is ACL_MEMCPY_HOST_TO_HOST, which a stream cannot do; use aclrtMemcpy");
    FH_TRY(check_fits(count, "count", destMax, "destMax"));
    if (count > 0)
        FH_TRY(plan_copy(&transfer, __func__, dst, count, src, count, count, 1, kind));
    return run_on_stream(&transfer, stream, count == 0, kind == ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE);
}

aclError aclrtMemcpy2d(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width,
                       size_t height, aclrtMemcpyKind kind)
{
    const struct fh_config *config;
    struct transfer transfer;
    FH_TRY(fh_enter_started(__func__, &config));
    if (kind != ACL_MEMCPY_HOST_TO_DEVICE && kind != ACL_MEMCPY_DEVICE_TO_HOST)
        return FH_FAIL(
            ACL_ERROR_INVALID_PARAM,
            "kind is %d; it must be ACL_MEMCPY_HOST_TO_DEVICE or ACL_MEMCPY_DEVICE_TO_HOST",
            (int)kind);
    FH_TRY(check_fits(width, "width", dpitch, "dpitch"));
    FH_TRY(check_fits(width, "width", spitch, "spitch"));
    FH_TRY(check_fits(height, "height", MOST_ROWS, "the limit"));
    if (width == 0 || height == 0)
        return 0;
    FH_TRY(plan_copy(&transfer, __func__, dst, dpitch, src, spitch, width, height, kind));
    return run_blocking(&transfer, config);
}

aclError aclrtMemset(void *devPtr, size_t maxCount, int32_t value, size_t count)
{
    const struct fh_config *config;
    struct transfer transfer;
    FH_TRY(fh_enter_started(__func__, &config));
    FH_TRY(check_fits(count, "count", maxCount, "maxCount"));
    if (count == 0)
        return 0;
    FH_TRY(plan_memset(&transfer, __func__, devPtr, value, count));
    return run_blocking(&transfer, config);
}

aclError aclrtMemsetAsync(void *devPtr, size_t maxCount, int32_t value, size_t count,
                          aclrtStream stream)
{
    struct transfer transfer;
    FH_TRY(fh_enter(__func__));
    FH_TRY(check_fits(count, "count", maxCount, "maxCount"));
    if (count > 0)
        FH_TRY(plan_memset(&transfer, __func__, devPtr, value, count));
    return run_on_stream(&transfer, stream, count == 0, false);
}
