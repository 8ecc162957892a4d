#include "check/overflow.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "check/fetch.h"
#include "check/findings.h"
#include "check/remarks.h"

/* The bits of 65520, which is the least that rounds to infinity in FLOAT16, and of infinity. */
enum { TOO_LARGE = 0x477ff000, INFINITE = 0x7f800000 };

static int32_t size_bits(const char *element)
{
    int32_t bits;
    memcpy(&bits, element, sizeof bits);
    return bits & INT32_MAX;
}

static bool is_too_large(int32_t bits)
{
    return (bits >= TOO_LARGE) & (bits < INFINITE);
}

/* Every weight passes through here, so it is a loop that compilers vectorise. */
static bool has_too_large(const char *data, int64_t count)
{
    int32_t found = 0;
    for (int64_t i = 0; i < count; i++)
        found |= is_too_large(size_bits(data + i * (int64_t)sizeof(float)));
    return found;
}

/* The bits of the largest size that overflows, or 0. */
static int32_t find_from(const struct fh_view *view, const char *data, int axis)
{
    if (axis == view->rank)
        return is_too_large(size_bits(data)) ? size_bits(data) : 0;
    int64_t stride = view->strides[axis], count = stride == 0 ? 1 : view->dims[axis];
    if (axis == view->rank - 1 && stride == 1 && !has_too_large(data, count))
        return 0;
    int32_t largest = 0;
    for (int64_t i = 0; i < count; i++) {
        int32_t bits = find_from(view, data + i * stride * view->width, axis + 1);
        largest = bits > largest ? bits : largest;
    }
    return largest;
}

/* The order of the elements does not matter, so the axis with the least stride goes last. */
static void order_axes(struct fh_view *view)
{
    for (int last = view->rank - 1, axis = 0; axis < last; axis++)
        if (view->dims[axis] > 1 &&
            (view->dims[last] == 1 || view->strides[axis] < view->strides[last])) {
            int64_t size = view->dims[axis], stride = view->strides[axis];
            view->dims[axis] = view->dims[last];
            view->strides[axis] = view->strides[last];
            view->dims[last] = size;
            view->strides[last] = stride;
        }
}

static float largest_overflow(const struct fh_checked_stream *stream, struct fh_view view)
{
    if (view.dtype != ACL_FLOAT || view.count == 0)
        return 0;
    bool is_here = stream->backend->reaches_any_memory;
    char *copy = is_here ? NULL : fh_fetch(stream, &view);
    order_axes(&view);
    int32_t bits = is_here || copy ? find_from(&view, fh_view_data(&view), 0) : 0;
    free(copy);
    float size;
    memcpy(&size, &bits, sizeof size);
    return size;
}

/* The first tensor with this access that has such a value. */
static int find(const struct fh_checked_stream *stream, const struct fh_plan *plan, unsigned access,
                unsigned candidates, float *size)
{
    for (int i = 0; i < plan->argument_count; i++)
        if ((candidates & 1U << i) && plan->arguments[i].access == access &&
            (*size = largest_overflow(stream, *plan->arguments[i].view)) > 0)
            return i;
    return -1;
}

FH_OFF_PATH void fh_check_overflow(struct fh_checked_stream *stream, const struct fh_plan *plan)
{
    static const struct fh_source manual = {FH_CONFIRMED, "the vendor's manual", true};
    static const struct fh_rule rule = {
        .subject = "a product of FLOAT is computed in FLOAT16, which holds at most 65504",
        .source = &manual,
        .kind = FH_DIFFERENCE};
    float size;
    if (fh_is_suppressed(FH_OVERFLOW) || !fh_catch_up(stream))
        return;
    int tensor = find(stream, plan, FH_READ, plan->narrowed_factors, &size);
    if (tensor < 0) {
        tensor = find(stream, plan, FH_WRITE, ~0U, &size);
        /* A huge bias is a mask, which means minus infinity. */
        if (tensor < 0 || find(stream, plan, FH_READ, ~plan->narrowed_factors, &(float){0}) >= 0)
            return;
    }
    struct fh_text detail = {""};
    fh_append(&detail, "%s has a value of size %.6g", plan->arguments[tensor].name, (double)size);
    fh_remark(&(struct fh_remark_key){FH_OVERFLOWS, plan->narrowing, plan->call, &rule,
                                      fh_cure_for(FH_OVERFLOW)},
              detail.chars);
}
