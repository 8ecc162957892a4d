#include "cpu/strided/reader.h"

#include <stdalign.h>

#include "cpu/machine/machine.h"

static void open_axes(struct fh_reader *reader, const struct fh_layout *layout, int first, int rank,
                      int operand, int width)
{
    reader->dims = layout->dims + first;
    reader->strides = layout->stride_bytes[operand] + first;
    reader->rank = rank;
    reader->width = width;
    int64_t dense_stride = width;
    reader->is_dense = true;
    for (int axis = 0; axis < rank; dense_stride *= reader->dims[axis++])
        reader->is_dense = reader->is_dense && reader->strides[axis] == dense_stride;
    if (!reader->is_dense)
        fh_machine.kernels->prepare_spacing(&reader->spacing, width, reader->strides[0]);
}

void fh_open_reader(struct fh_reader *reader, const struct fh_layout *layout, int rank, int operand,
                    int width)
{
    open_axes(reader, layout, 0, rank, operand, width);
}

void fh_open_axis(struct fh_reader *reader, const struct fh_layout *layout, int axis, int operand,
                  int width)
{
    open_axes(reader, layout, axis, 1, operand, width);
}

/* Returns where the elements are. They are read in place if they lie in one contiguous row. */
FH_TEMPLATE char *move_range(const struct fh_reader *reader, char *data, int64_t begin,
                             int64_t count, char *buffer, bool reads)
{
    const int64_t *dims = reader->dims, *strides = reader->strides;
    int64_t position[FH_MAX_RANK] = {0}, width = reader->width;
    for (int axis = 0; axis < reader->rank; begin /= dims[axis++]) {
        position[axis] = begin % dims[axis];
        data += position[axis] * strides[axis];
    }
    if (reads && strides[0] == width && position[0] + count <= dims[0])
        return data;

    for (char *next = buffer;;) {
        int64_t run = fh_min(count, dims[0] - position[0]);
        if (strides[0] == width)
            memcpy(reads ? next : data, reads ? data : next, (size_t)(run * width));
        else if (reads)
            fh_machine.kernels->gather(next, data, run, &reader->spacing);
        else
            fh_machine.kernels->scatter(data, next, run, &reader->spacing);
        next += run * width;
        count -= run;
        if (count == 0)
            return buffer;
        int axis = 0;
        do {
            data -= position[axis] * strides[axis];
            position[axis++] = 0;
        } while (position[axis] + 1 == dims[axis]);
        position[axis]++;
        data += strides[axis];
    }
}

const char *fh_gather_range(const struct fh_reader *reader, const char *data, int64_t begin,
                            int64_t count, char *buffer)
{
    return move_range(reader, (char *)data, begin, count, buffer, true);
}

void fh_open_line(struct fh_line *line, const struct fh_step *step, int operand,
                  const struct fh_layout *layout, int rank, aclDataType through,
                  aclDataType computed)
{
    const struct fh_view *view = &step->operands[operand].view;
    bool is_written = step->operands[operand].access & FH_WRITE;
    fh_open_reader(&line->reader, layout, rank, operand, view->width);
    fh_begin_conversion(&line->conversion, is_written ? computed : view->dtype);
    fh_extend_conversion(&line->conversion, through);
    fh_extend_conversion(&line->conversion, is_written ? view->dtype : computed);
}

const char *fh_read_line(const struct fh_line *line, const char *data, int64_t begin, int64_t count,
                         char *buffer)
{
    if (line->conversion.hops == 0)
        return fh_read(&line->reader, data, begin, count, buffer);
    alignas(FH_CACHE_LINE) char raw[FH_BLOCK_BYTES + FH_BUFFER_SLACK];
    int64_t block = line->reader.is_dense ? count : FH_BLOCK_BYTES / line->reader.width;
    for (int64_t done = 0; done < count; done += block) {
        int64_t size = fh_min(block, count - done);
        fh_convert_run(&line->conversion, buffer + done * line->conversion.to_width,
                       fh_read(&line->reader, data, begin + done, size, raw), size);
    }
    return buffer;
}

void fh_write_line(const struct fh_line *line, char *data, int64_t begin, int64_t count,
                   const char *buffer)
{
    if (line->reader.is_dense) {
        fh_convert_run(&line->conversion, data + begin * line->reader.width, buffer, count);
        return;
    }
    alignas(FH_CACHE_LINE) char raw[FH_BLOCK_BYTES + FH_BUFFER_SLACK];
    for (int64_t done = 0, block = FH_BLOCK_BYTES / line->reader.width; done < count;
         done += block) {
        int64_t size = fh_min(block, count - done);
        fh_convert_run(&line->conversion, raw, buffer + done * line->conversion.from_width, size);
        move_range(&line->reader, data, begin + done, size, raw, false);
    }
}
