/* From masks to the coordinates of their true elements: argwhere, and the lists of fh_nonzero. */
#include "cpu/step.h"
#include "cpu/strided/reader.h"
#include "math/number.h"

enum { BLOCK = 4096 };

/* Where coordinates go. The strides are in elements. */
struct coordinates {
    fh_x64 *data;
    int64_t axis_stride, stride;
    int64_t room; /* elements beyond it are only counted */
};

static int64_t count_true(const char *bools, int64_t size)
{
    uint16_t found = 0;
#pragma omp simd reduction(+ : found)
    for (int64_t i = 0; i < size; i++)
        found += bools[i] != 0;
    return found;
}

/* Within a row only the last coordinate changes, so the divisions are made once for each row. */
static void write_coordinates(const struct fh_view *mask, struct coordinates to, int64_t first,
                              const uint16_t *positions, int64_t count)
{
    int last = mask->rank - 1;
    for (int64_t begin = 0, end = 0; begin < count; begin = end) {
        int64_t row = (first + positions[begin]) / mask->dims[last];
        int64_t row_start = row * mask->dims[last] - first, row_end = row_start + mask->dims[last];
        for (; end < count && positions[end] < row_end; end++)
            to.data[last * to.axis_stride + end * to.stride] =
                (uint64_t)(positions[end] - row_start);
        for (int axis = last - 1; axis >= 0; row /= mask->dims[axis--]) {
            uint64_t coordinate = (uint64_t)(row % mask->dims[axis]);
            for (int64_t i = begin; i < end; i++)
                to.data[axis * to.axis_stride + i * to.stride] = coordinate;
        }
    }
}

/* Returns the number of true elements. */
static int64_t find_true(const struct fh_view *mask, struct coordinates to)
{
    struct fh_layout layout;
    struct fh_reader reader;
    char buffer[BLOCK + FH_BUFFER_SLACK];
    uint16_t positions[BLOCK] = {0};
    int64_t count = 0;
    fh_plan_layout(&layout, &mask, 1, FH_ORDER_LOGICAL);
    fh_open_reader(&reader, &layout, layout.rank, 0, 1);
    for (int64_t done = 0; done < mask->count; done += BLOCK) {
        int64_t size = fh_min(BLOCK, mask->count - done);
        const char *bools = fh_read(&reader, fh_view_data(mask), done, size, buffer);
        int64_t found = count_true(bools, size), wanted = fh_min(found, to.room - count);
        count += found;
        if (wanted <= 0)
            continue;
            /* A branch would be missed half of the time, so the next store overwrites a false one.
             */
#pragma GCC unroll 4
        for (int64_t i = 0, listed = 0; i < size; i++) {
            positions[listed] = (uint16_t)i;
            listed += bools[i] != 0;
        }
        write_coordinates(mask, to, done, positions, wanted);
        to.data += wanted * to.stride;
    }
    return count;
}

static void argwhere(const struct fh_step *step)
{
    const struct fh_view *out = fh_step_output(step), *mask = &step->operands[1].view;
    struct coordinates to = {(fh_x64 *)fh_view_data(out), out->strides[1], out->strides[0],
                             mask->count};
    if (step->axes == 1U << 1) {
        to.axis_stride = mask->rank > 1 ? find_true(mask, (struct coordinates){.room = 0}) : 0;
        to.stride = 1;
    }
    *(fh_x64 *)fh_view_data(&step->operands[2].view) = (uint64_t)find_true(mask, to);
}

const struct fh_cpu_step fh_cpu_argwhere_step = {argwhere, .cost = fh_cost_of_passes,
                                                 .only_moves_bytes = true};

static void list_masks(const struct fh_step *step)
{
    char *lists = fh_view_data(fh_step_output(step));
    int64_t length = fh_step_output(step)->dims[1], common = step->nonzero.is_full ? length : 1;
    for (int i = 1; common == 1 && i < step->operand_count; i++)
        common = find_true(&step->operands[i].view, (struct coordinates){.room = 0});
    for (int i = 1; i < step->operand_count; i++) {
        const struct fh_view *mask = &step->operands[i].view;
        int64_t count = find_true(mask, (struct coordinates){(fh_x64 *)lists, length, 1, length});
        for (int axis = 0; axis < mask->rank; axis++, lists += length * sizeof(int64_t))
            for (int64_t place = fh_listed_count(count, common); place < length; place++)
                ((fh_x64 *)lists)[place] = (uint64_t)fh_list_filler(
                    place, count, common, count == 1 ? (int64_t) * (fh_x64 *)lists : 0,
                    mask->dims[axis]);
    }
}

const struct fh_cpu_step fh_cpu_nonzero_step = {list_masks, .cost = fh_cost_of_passes};
