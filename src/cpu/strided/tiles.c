#include "cpu/strided/tiles.h"

#include "base/integers.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"

void fh_choose_tiles(struct fh_tiling *tiling, int axes, int threads)
{
    /* Several tiles each, so that a ragged last one unbalances little. Rows are cut at whole
     * cache lines, whatever the element's width. */
    enum { TILES_PER_THREAD = 8, ROW_CUT = FH_CACHE_LINE };
    const struct fh_layout *layout = tiling->layout;
    int64_t capacity = threads == 1 ? INT64_MAX
                                    : fh_round_up(fh_divide_up(fh_layout_count(layout),
                                                               (int64_t)threads * TILES_PER_THREAD),
                                                  ROW_CUT);
    for (int axis = 0; axis < layout->rank; axis++) {
        tiling->tile[axis] = axis < axes ? fh_min(layout->dims[axis], capacity) : 1;
        capacity /= tiling->tile[axis];
    }
}

static void visit_range(void *job, int64_t begin, int64_t end)
{
    const struct fh_tiling *tiling = job;
    const struct fh_layout *layout = tiling->layout;
    const int64_t *to_strides = layout->stride_bytes[0];
    const int64_t *from_strides = layout->stride_bytes[tiling->from ? 1 : 0];
    struct fh_tile tile = {.extents = {1, 1, 1, 1, 1, 1, 1, 1}};
    int64_t *position = tile.position, *extents = tile.extents;
    int64_t to = 0;
    int64_t from = 0;

    /* Only the axes with several tiles take part in the count. */
    int moving[FH_MAX_RANK];
    int moving_count = 0;
    int64_t rest = begin;
    for (int axis = 0; axis < layout->rank; axis++) {
        if (tiling->tile[axis] < layout->dims[axis]) {
            int64_t tiles = fh_divide_up(layout->dims[axis], tiling->tile[axis]);
            position[axis] = rest % tiles * tiling->tile[axis];
            rest /= tiles;
            to += position[axis] * to_strides[axis];
            from += position[axis] * from_strides[axis];
            moving[moving_count++] = axis;
        }
        extents[axis] = fh_min(tiling->tile[axis], layout->dims[axis] - position[axis]);
    }

    for (int64_t i = begin; i < end; i++) {
        tile.to = tiling->to + to;
        tile.from = tiling->from ? tiling->from + from : NULL;
        tiling->visit(tiling->job, &tile);
        for (int m = 0; m < moving_count; m++) {
            int axis = moving[m];
            bool wraps = position[axis] + tiling->tile[axis] >= layout->dims[axis];
            int64_t step = wraps ? -position[axis] : tiling->tile[axis];
            position[axis] += step;
            to += step * to_strides[axis];
            from += step * from_strides[axis];
            extents[axis] = fh_min(tiling->tile[axis], layout->dims[axis] - position[axis]);
            if (!wraps)
                break;
        }
    }
    fh_finish_streaming();
}

void fh_visit_tiles(const struct fh_tiling *tiling, int threads)
{
    int64_t count = 1;
    for (int axis = 0; axis < tiling->layout->rank; axis++)
        count *= fh_divide_up(tiling->layout->dims[axis], tiling->tile[axis]);
    fh_parallel_for(count, threads, visit_range, (void *)tiling);
}
