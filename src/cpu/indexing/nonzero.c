/* From masks to lists of indices; see fh_nonzero. */
#include "cpu/step.h"
#include "cpu/strided/reader.h"
#include "math/number.h"

enum { BLOCK = 4096 };

/* Counts the true elements, and unless `lists` is NULL writes their coordinates. */
static int64_t find_true(const struct fh_view *mask, char *lists, int64_t length)
{
    struct fh_layout layout;
    struct fh_reader reader;
    char buffer[BLOCK + FH_BUFFER_SLACK];
    int64_t count = 0, positions[BLOCK] = {0};
    fh_plan_layout(&layout, &mask, 1, FH_ORDER_LOGICAL);
    fh_open_reader(&reader, &layout, layout.rank, 0, 1);
    for (int64_t done = 0; done < mask->count; done += BLOCK) {
        int64_t size = fh_min(BLOCK, mask->count - done), found = 0;
        const char *bools = fh_read(&reader, fh_view_data(mask), done, size, buffer);
        for (int64_t i = 0; i < size; i++) {
            positions[found] = done + i;
            found += bools[i] != 0;
        }
        for (int64_t i = 0; lists && i < fh_min(found, length - count); i++)
            for (int64_t axis = mask->rank - 1, rest = positions[i]; axis >= 0; axis--) {
                ((fh_x64 *)lists)[axis * length + count + i] =
                    (uint64_t)(axis > 0 ? rest % mask->dims[axis] : rest);
                rest = axis > 0 ? rest / mask->dims[axis] : 0;
            }
        count += found;
    }
    return count;
}

static void list_masks(const struct fh_step *step)
{
    char *lists = fh_view_data(fh_step_output(step));
    int64_t length = fh_step_output(step)->dims[1], common = step->nonzero.is_full ? length : 1;
    for (int i = 1; common == 1 && i < step->operand_count; i++)
        common = find_true(&step->operands[i].view, NULL, 0);
    for (int i = 1; i < step->operand_count; i++) {
        const struct fh_view *mask = &step->operands[i].view;
        int64_t count = find_true(mask, lists, length);
        for (int axis = 0; axis < mask->rank; axis++, lists += length * sizeof(int64_t))
            for (int64_t place = fh_listed_count(count, common); place < length; place++)
                ((fh_x64 *)lists)[place] = (uint64_t)fh_list_filler(
                    place, count, common, count == 1 ? (int64_t) * (fh_x64 *)lists : 0,
                    mask->dims[axis]);
    }
}

const struct fh_cpu_step fh_cpu_nonzero_step = {list_masks, .cost = fh_cost_of_passes};
