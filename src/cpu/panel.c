#include "cpu/panel.h"

#include "cpu/machine.h"

/* Shorter rows go by columns, since a call for each would take longer than it moves. */
enum { LEAST_ROW = 8 };

static bool has_pieces(const struct fh_panel *panel, int64_t columns)
{
    return panel->step == panel->width && columns * panel->width < FH_CACHE_LINE;
}

void fh_prepare_panel(struct fh_panel *panel, int width, int64_t step, int64_t pitch,
                      int64_t columns)
{
    panel->width = width;
    panel->step = step;
    panel->pitch = pitch;
    panel->down.piece_bytes = 0;
    if (step != width)
        fh_machine.kernels->prepare_spacing(&panel->along, width, step);
    else if (has_pieces(panel, columns))
        fh_machine.kernels->prepare_spacing(&panel->down, columns * width, pitch);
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

static bool is_transposed(const struct fh_panel *panel, int64_t rows)
{
    return panel->pitch == panel->width && panel->step != 0 && rows * panel->width >= 16;
}

void fh_pack(const struct fh_panel *panel, char *buffer, int64_t buffer_pitch, const char *from,
             int64_t rows, int64_t columns)
{
    const struct fh_kernels *kernels = fh_machine.kernels;
    int64_t bytes = columns * panel->width;
    if (bytes == panel->down.piece_bytes && bytes == buffer_pitch) {
        kernels->gather(buffer, from, rows, &panel->down);
    } else if (panel->step == panel->width) {
        kernels->copy(buffer, from,
                      &(struct fh_rows){bytes, rows, buffer_pitch, panel->pitch, false});
    } else if (is_transposed(panel, rows)) {
        bool is_far = fh_is_far_pitch(panel->step);
        kernels->transpose[fh_width_rank(panel->width)](
            buffer, from,
            &(struct fh_transposition){rows, columns, buffer_pitch, panel->step, is_far});
    } else if (columns < LEAST_ROW) {
        move_by_columns((struct side){buffer, panel->width, buffer_pitch},
                        (struct side){(char *)from, panel->step, panel->pitch}, rows, columns,
                        panel->width);
    } else {
        for (int64_t row = 0; row < rows; row++)
            kernels->gather(buffer + row * buffer_pitch, from + row * panel->pitch, columns,
                            &panel->along);
    }
}

void fh_unpack(const struct fh_panel *panel, char *to, const char *buffer, int64_t buffer_pitch,
               int64_t rows, int64_t columns)
{
    const struct fh_kernels *kernels = fh_machine.kernels;
    int64_t bytes = columns * panel->width;
    if (bytes == panel->down.piece_bytes && bytes == buffer_pitch) {
        kernels->scatter(to, buffer, rows, &panel->down);
    } else if (panel->step == panel->width) {
        kernels->copy(to, buffer,
                      &(struct fh_rows){bytes, rows, panel->pitch, buffer_pitch, false});
    } else if (is_transposed(panel, rows)) {
        kernels->transpose[fh_width_rank(panel->width)](
            to, buffer,
            &(struct fh_transposition){columns, rows, panel->step, buffer_pitch, false});
    } else if (columns < LEAST_ROW) {
        move_by_columns((struct side){to, panel->step, panel->pitch},
                        (struct side){(char *)buffer, panel->width, buffer_pitch}, rows, columns,
                        panel->width);
    } else {
        for (int64_t row = 0; row < rows; row++)
            kernels->scatter(to + row * panel->pitch, buffer + row * buffer_pitch, columns,
                             &panel->along);
    }
}
