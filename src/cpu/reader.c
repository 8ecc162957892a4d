#include "cpu/reader.h"

#include "base/integers.h"
#include "cpu/machine.h"

void fh_open_reader(struct fh_reader *reader, const struct fh_plan *plan, int operand)
{
    const struct fh_view *view = &plan->operands[operand].view;
    const struct fh_layout *layout = &plan->layouts[operand];
    reader->data = fh_view_data(view);
    reader->layout = layout;
    reader->width = view->width;
    reader->is_dense = layout->rank == 1 && layout->stride_bytes[0][0] == view->width;
    if (!reader->is_dense)
        fh_machine.kernels->prepare_spacing(&reader->spacing, view->width,
                                            layout->stride_bytes[0][0]);
}

void fh_gather_range(const struct fh_reader *reader, int64_t begin, int64_t count, char *buffer)
{
    const struct fh_layout *layout = reader->layout;
    const int64_t *strides = layout->stride_bytes[0];
    int64_t position[FH_MAX_RANK] = {0};
    int64_t offset = 0;
    for (int axis = 0; axis < layout->rank; axis++) {
        position[axis] = begin % layout->dims[axis];
        begin /= layout->dims[axis];
        offset += position[axis] * strides[axis];
    }

    for (;;) {
        int64_t run = fh_min(count, layout->dims[0] - position[0]);
        fh_machine.kernels->gather(buffer, reader->data + offset, run, &reader->spacing);
        buffer += run * reader->width;
        count -= run;
        if (count == 0)
            return;
        int axis = 0;
        do {
            offset -= position[axis] * strides[axis];
            position[axis++] = 0;
        } while (position[axis] + 1 == layout->dims[axis]);
        position[axis]++;
        offset += strides[axis];
    }
}
