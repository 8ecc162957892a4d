#include "ops/core/blocked_formats.h"

#include "base/integers.h"
#include "ops/core/blocked_tensor.h"
#include "ops/core/reshape.h"

static bool is_fractal_nz(aclFormat format)
{
    return format == ACL_FORMAT_FRACTAL_NZ ||
           (format >= ACL_FORMAT_FRACTAL_NZ_C0_16 && format <= ACL_FORMAT_FRACTAL_NZ_C0_8);
}

bool fh_is_blocked(aclFormat format)
{
    return is_fractal_nz(format) || format == ACL_FORMAT_NC1HWC0 ||
           format == ACL_FORMAT_FRACTAL_Z || format == ACL_FORMAT_NDC1HWC0 ||
           format == ACL_FRACTAL_Z_3D;
}

int64_t fh_usual_block(aclFormat format, aclDataType dtype)
{
    static const int64_t named[] = {16, 32, 2, 4, 8};
    if (is_fractal_nz(format) && format != ACL_FORMAT_FRACTAL_NZ)
        return named[format - ACL_FORMAT_FRACTAL_NZ_C0_16];
    return format == ACL_FORMAT_FRACTAL_NZ && fh_dtype_width(dtype) == 1 ? 2 * BLOCK : BLOCK;
}

static void add_axes(struct fh_view *shape, int count, const int64_t *dims)
{
    for (int i = 0; i < count; i++)
        shape->dims[shape->rank++] = dims[i];
}

/* [..., M, N] lies as [..., N / block, M / 16, 16, block]. A vector is a column. */
static bool block_matrices(const struct fh_view *plain, struct fh_blocking *own)
{
    int batch_rank = (int)fh_max(plain->rank - 2, 0);
    int64_t rows = plain->rank > 0 ? plain->dims[batch_rank] : 1, batches = 1,
            columns = plain->rank > 1 ? plain->dims[batch_rank + 1] : 1, block = own->block,
            blocks = fh_divide_up(columns, block), slab = fh_round_up(rows, BLOCK) * block;
    if (batch_rank + 4 > FH_MAX_RANK)
        return false;
    for (int axis = 0; axis < batch_rank; axis++)
        batches *= plain->dims[axis];
    *own = (struct fh_blocking){.channels = columns,
                                block,
                                {1, batches, rows},
                                {0, rows * columns, columns, block, 1},
                                {0, blocks * slab, block, slab, 1}};
    add_axes(&own->storage, batch_rank, plain->dims);
    add_axes(&own->storage, 4, (int64_t[]){blocks, fh_divide_up(rows, BLOCK), BLOCK, block});
    return true;
}

/* Images [N, C, D, H, W] lie as [N, D, C / block, H, W, block], and filters as
 * [D * C / block * H * W, N / 16, 16, block]. The 2-D formats lack D. */
static bool block_images(const struct fh_view *plain, aclFormat format, struct fh_blocking *own)
{
    bool has_depth = format == ACL_FORMAT_NDC1HWC0 || format == ACL_FRACTAL_Z_3D;
    int64_t sizes[5] = {1, 1, 1, 1, 1};
    if (has_depth ? plain->rank != 5 : plain->rank > 4)
        return false;
    /* Below rank 4 the first axis is the channels. */
    for (int axis = 0, own_axis = plain->rank < 4; axis < plain->rank; axis++, own_axis++)
        sizes[own_axis + (!has_depth && own_axis >= 2)] = plain->dims[axis];
    int64_t images = sizes[0], channels = sizes[1], depth = sizes[2], area = sizes[3] * sizes[4],
            block = own->block, blocks = fh_divide_up(channels, block), volume = depth * area;
    bool is_filter = format == ACL_FORMAT_FRACTAL_Z || format == ACL_FRACTAL_Z_3D;
    int64_t pixel = is_filter ? fh_round_up(images, BLOCK) * block : block;
    *own = (struct fh_blocking){.channels = channels,
                                block,
                                {images, depth, area},
                                {channels * volume, area, 1, block * volume, volume},
                                {is_filter ? block : blocks * volume * block, blocks * area * pixel,
                                 pixel, area * pixel, 1}};
    if (is_filter) {
        add_axes(&own->storage, 4,
                 (int64_t[]){blocks * volume, fh_divide_up(images, BLOCK), BLOCK, block});
    } else {
        add_axes(&own->storage, 1 + has_depth, (int64_t[]){images, depth});
        add_axes(&own->storage, 4, (int64_t[]){blocks, sizes[3], sizes[4], block});
    }
    return true;
}

/* Padding multiplies a size by less than 2^10, and no product above may overflow. */
static bool is_small_enough(const struct fh_view *plain)
{
    int64_t product = INT64_C(1) << 16;
    for (int axis = 0; axis < plain->rank; axis++)
        if (__builtin_mul_overflow(product, fh_max(plain->dims[axis], 1), &product))
            return false;
    return true;
}

static bool find_blocking(const struct fh_view *plain, aclFormat format, int64_t block,
                          struct fh_blocking *own)
{
    own->block = block;
    if (!fh_is_blocked(format) || block < 1 || block > 4 * (int64_t)BLOCK ||
        !is_small_enough(plain) ||
        !(is_fractal_nz(format) ? block_matrices(plain, own) : block_images(plain, format, own)))
        return false;
    own->storage.storage = plain->storage;
    own->storage.dtype = plain->dtype;
    own->storage.width = plain->width;
    fh_remeasure(&own->storage);
    fh_make_dense(&own->storage);
    return true;
}

bool fh_find_storage_shape(const struct fh_view *plain, aclFormat format, int64_t block,
                           struct fh_view *storage)
{
    struct fh_blocking blocking;
    if (!find_blocking(plain, format, block, &blocking))
        return false;
    *storage = blocking.storage;
    return true;
}

static bool matches(const struct fh_tensor *tensor, const struct fh_view *plain,
                    struct fh_blocking *blocking)
{
    const int64_t *dims = tensor->numbers + 2 * tensor->rank;
    return fh_is_dense(plain) && plain->offset == 0 && tensor->storage_rank > 0 &&
           find_blocking(plain, tensor->format, dims[tensor->storage_rank - 1], blocking) &&
           blocking->storage.rank == tensor->storage_rank &&
           memcmp(blocking->storage.dims, dims, (size_t)tensor->storage_rank * sizeof *dims) == 0;
}

static int refuse_layout(const struct fh_tensor *tensor, fh_value given)
{
    struct fh_view wanted;
    aclFormat format = tensor->format;
    if (given->view.width == 0)
        return FH_REFUSE_AS_GAP("%s has format %d and dtype %s, which has no blocked layout",
                                given->name, (int)format, fh_dtype_text(given->view.dtype).chars);
    if (!fh_is_dense(&given->view) || given->view.offset != 0)
        return FH_REFUSE_AS_GAP(
            "%s has format %d and %s; a blocked tensor must be the whole of its "
            "storage, as it is or transposed",
            given->name, (int)format, fh_view_text(&given->view).chars);
    if (!fh_find_storage_shape(&given->view, format, fh_usual_block(format, given->view.dtype),
                               &wanted))
        return FH_REFUSE("%s has format %d, which has no layout for its shape, %s", given->name,
                         (int)format, fh_list_text(given->view.dims, given->view.rank).chars);
    return FH_REFUSE("%s has format %d and storage shape %s; for the shape %s that must be %s",
                     given->name, (int)format,
                     fh_list_text(tensor->numbers + 2 * tensor->rank, tensor->storage_rank).chars,
                     fh_list_text(given->view.dims, given->view.rank).chars,
                     fh_list_text(wanted.dims, wanted.rank).chars);
}

/* The whole blocks, or else the last one, which the channels do not fill. */
static fh_value part_of(struct fh_call *call, fh_value whole, const struct fh_blocking *blocking,
                        const int64_t *strides, bool is_tail)
{
    struct fh_value_data *part = fh_derive(call, whole);
    int64_t full = blocking->channels / blocking->block;
    part->view.rank = COPY_RANK;
    memcpy(part->view.dims, blocking->dims, sizeof blocking->dims);
    memcpy(part->view.strides, strides, COPY_RANK * sizeof *strides);
    part->view.dims[BLOCKS] = is_tail ? 1 : full;
    part->view.dims[WITHIN_BLOCK] =
        is_tail ? blocking->channels % blocking->block : blocking->block;
    part->view.offset = is_tail ? full * strides[BLOCKS] : 0;
    fh_remeasure(&part->view);
    return part;
}

static void copy_blocks(struct fh_call *call, const struct fh_blocked_tensor *own, fh_value dense,
                        bool packs)
{
    const struct fh_blocking *blocking = &own->blocking;
    for (int is_tail = 0; is_tail < 2; is_tail++) {
        fh_value plain = part_of(call, dense, blocking, blocking->plain_strides, is_tail),
                 blocked =
                     part_of(call, own->storage, blocking, blocking->blocked_strides, is_tail);
        if (plain->view.count > 0)
            fh_store(call, packs ? blocked : plain, packs ? plain : blocked);
    }
}

FH_OFF_PATH fh_value fh_unpack_argument(struct fh_call *call, const struct fh_tensor *tensor,
                                        struct fh_value_data *argument, unsigned access)
{
    struct fh_blocked_tensor *own = fh_call_memory(call, sizeof *own);
    fh_value plain = fh_derive(call, argument);
    int rank = plain->view.rank;
    if (call->status != 0)
        return &call->spare;
    *own = (struct fh_blocked_tensor){call->blocked, .storage = argument, plain};
    if (plain->view.width == 0 ||
        (!matches(tensor, &plain->view, &own->blocking) &&
         (rank < 2 || !matches(tensor, &fh_with_axes_swapped(call, plain, rank - 2, rank - 1)->view,
                               &own->blocking)))) {
        fh_succeeds(call, refuse_layout(tensor, plain));
        return &call->spare;
    }
    argument->view = own->blocking.storage;
    if (access & FH_READ) {
        own->as_given = fh_temporary(call, plain->view.dtype, 1, &plain->view.count);
        copy_blocks(call, own, own->as_given, false);
    }
    /* Temporaries are not staged, so an in-place operator reads one and writes another. */
    if (access & FH_WRITE)
        own->as_written = fh_temporary(call, plain->view.dtype, 1, &plain->view.count);
    if (own->as_given && own->as_written)
        fh_store(call, own->as_written, own->as_given);
    own->first_step = call->plan->step_count;
    call->blocked = own;
    return plain;
}

/* True if a step writes the tensor. */
static bool move_operands(struct fh_plan *plan, const struct fh_blocked_tensor *own)
{
    bool is_written = false;
    for (int i = own->first_step; i < plan->step_count; i++)
        for (int position = 0; position < plan->steps[i].operand_count; position++) {
            struct fh_operand *operand = &plan->steps[i].operands[position];
            if (operand->source != own->storage->source)
                continue;
            bool writes = operand->access & FH_WRITE;
            fh_value temporary =
                writes || operand->version > 0 || !own->as_given ? own->as_written : own->as_given;
            is_written |= writes;
            operand->source = FH_FROM_WORKSPACE;
            operand->version = temporary->version;
            operand->view.storage = NULL;
        }
    return is_written;
}

FH_OFF_PATH void fh_pack_outputs(struct fh_call *call)
{
    for (const struct fh_blocked_tensor *own = call->blocked; own; own = own->next) {
        int source = own->storage->source;
        if (call->plan->counted_argument == source ||
            (source > 0 && call->plan->counted_alike == source))
            fh_succeeds(call, FH_REFUSE("%s has format %d; an output whose shape the data decides "
                                        "must have a plain one",
                                        own->plain->name, (int)own->plain->format));
        if (call->status != 0 || !move_operands(call->plan, own))
            continue;
        /* A card's kernels compute on the padding too, so it must be zeros. */
        if (own->storage->view.count > own->plain->view.count)
            fh_store_element(call, own->storage, (union fh_element){.x64 = {0, 0}});
        copy_blocks(call, own, own->as_written, true);
    }
}
