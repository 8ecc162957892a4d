#include "cpu/strided/packing.h"

#include "cpu/machine/machine.h"

/* Shorter rows go by columns, since a call for each would take longer than it moves. */
enum { LEAST_ROW = 8, LEAST_REPEATED = 32 };

static bool has_pieces(const struct fh_packing *packing, int64_t columns)
{
    return packing->step == packing->width && columns * packing->width < FH_CACHE_LINE;
}

/* So few pieces are not worth the tables for moving several at once. */
static void space_singly(struct fh_spacing *spacing, int width, int64_t step)
{
    spacing->piece_bytes = width;
    spacing->pitch = step;
    spacing->per_vector = 0;
    spacing->is_far = false;
}

void fh_prepare_packing(struct fh_packing *packing, int width, int64_t step, int64_t pitch,
                        int64_t columns)
{
    packing->width = width;
    packing->step = step;
    packing->pitch = pitch;
    packing->is_far = false;
    packing->down.piece_bytes = 0;
    if (step != width && columns < LEAST_ROW)
        space_singly(&packing->along, width, step);
    else if (step != width)
        fh_machine.kernels->prepare_spacing(&packing->along, width, step);
    else if (has_pieces(packing, columns))
        fh_machine.kernels->prepare_spacing(&packing->down, columns * width, pitch);
}

/* One side of a move. */
struct side {
    char *data;
    int64_t step, pitch;
};

FH_TEMPLATE void move_columns(struct side to, struct side from, int64_t rows, int64_t columns,
                              int width)
{
    for (int64_t column = 0; column < columns; column++)
#pragma GCC unroll 4
        for (int64_t row = 0; row < rows; row++)
            memcpy(to.data + row * to.pitch + column * to.step,
                   from.data + row * from.pitch + column * from.step, width);
}

static void move_by_columns(struct side to, struct side from, int64_t rows, int64_t columns,
                            int width)
{
    if (width == 4)
        move_columns(to, from, rows, columns, 4);
    else if (width == 2)
        move_columns(to, from, rows, columns, 2);
    else if (width == 8)
        move_columns(to, from, rows, columns, 8);
    else if (width == 1)
        move_columns(to, from, rows, columns, 1);
    else
        move_columns(to, from, rows, columns, FH_MAX_WIDTH);
}

/* A column that is repeated a few times goes the same way. */
static bool is_transposed(const struct fh_packing *packing, int64_t columns)
{
    return packing->pitch == packing->width && (packing->step != 0 || columns < LEAST_REPEATED) &&
           fh_is_width(packing->width);
}

static bool goes_by_columns(const struct fh_packing *packing, int64_t rows, int64_t columns)
{
    return columns < LEAST_ROW && rows > 1 && fh_is_width(packing->width);
}

void fh_pack(const struct fh_packing *packing, char *buffer, int64_t buffer_pitch, const char *from,
             int64_t rows, int64_t columns)
{
    const struct fh_kernels *kernels = fh_machine.kernels;
    int64_t bytes = columns * packing->width;
    if (bytes == packing->down.piece_bytes && bytes == buffer_pitch) {
        kernels->gather(buffer, from, rows, &packing->down);
    } else if (packing->step == packing->width) {
        kernels->copy(buffer, from,
                      &(struct fh_rows){bytes, rows, buffer_pitch, packing->pitch, false});
    } else if (is_transposed(packing, columns) && rows > 1) {
        bool is_far = packing->step != 0 && (packing->is_far || fh_is_far_pitch(packing->step));
        kernels->transpose[fh_width_rank(packing->width)](
            buffer, from,
            &(struct fh_transposition){rows, columns, buffer_pitch, packing->step, is_far});
    } else if (goes_by_columns(packing, rows, columns)) {
        move_by_columns((struct side){buffer, packing->width, buffer_pitch},
                        (struct side){(char *)from, packing->step, packing->pitch}, rows, columns,
                        packing->width);
    } else {
        for (int64_t row = 0; row < rows; row++)
            kernels->gather(buffer + row * buffer_pitch, from + row * packing->pitch, columns,
                            &packing->along);
    }
}

void fh_unpack(const struct fh_packing *packing, char *to, const char *buffer, int64_t buffer_pitch,
               int64_t rows, int64_t columns)
{
    const struct fh_kernels *kernels = fh_machine.kernels;
    int64_t bytes = columns * packing->width;
    if (bytes == packing->down.piece_bytes && bytes == buffer_pitch) {
        kernels->scatter(to, buffer, rows, &packing->down);
    } else if (packing->step == packing->width) {
        kernels->copy(to, buffer,
                      &(struct fh_rows){bytes, rows, packing->pitch, buffer_pitch, false});
    } else if (is_transposed(packing, columns) && rows * packing->width >= 16) {
        kernels->transpose[fh_width_rank(packing->width)](
            to, buffer,
            &(struct fh_transposition){columns, rows, packing->step, buffer_pitch, false});
    } else if (goes_by_columns(packing, rows, columns)) {
        move_by_columns((struct side){to, packing->step, packing->pitch},
                        (struct side){(char *)buffer, packing->width, buffer_pitch}, rows, columns,
                        packing->width);
    } else {
        for (int64_t row = 0; row < rows; row++)
            kernels->scatter(to + row * packing->pitch, buffer + row * buffer_pitch, columns,
                             &packing->along);
    }
}
