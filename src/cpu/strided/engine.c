#include "cpu/strided/engine.h"

#include <stdalign.h>

/* What a thread has for the tile at hand. */
struct scratch {
    alignas(FH_CACHE_LINE) char buffers[FH_ENGINE_BUFFER_BYTES];
    int64_t corners[FH_ENGINE_OPERANDS];
    /* What each buffer holds, since a broadcast operand often stays the same. */
    struct fh_iota_panel held[FH_ENGINE_OPERANDS];
};

/* Where a panel is in its tile, and its size, in pieces. */
struct place {
    int64_t row, column, rows, columns;
};

static int64_t offset_of(const struct fh_engine *engine, const struct scratch *scratch, int index,
                         struct place place)
{
    const struct fh_engine_operand *operand = &engine->operands[index];
    return scratch->corners[index] + place.row * operand->pitch + place.column * operand->step;
}

/* Store misses wait for each other, so their lines are prefetched while the inputs are gathered. */
static void fetch_listed(const struct fh_engine_operand *out, const char *to, int64_t pieces)
{
    int64_t bytes = out->run * out->width,
            runs = 2 * bytes >= FH_CACHE_LINE ? pieces / out->run : 0;
    for (int64_t i = 0; i < runs; i++)
        for (int64_t byte = 0; byte < bytes + FH_CACHE_LINE - 1; byte += FH_CACHE_LINE)
            __builtin_prefetch(to + out->offsets[i] + fh_min(byte, bytes - 1), 1, 3);
}

static void lay_out(const struct fh_engine *engine, struct scratch *scratch, int index,
                    struct place place, struct fh_panel *panel)
{
    const struct fh_engine_operand *operand = &engine->operands[index];
    int64_t offset = offset_of(engine, scratch, index, place);
    char *data = operand->is_iota ? NULL : fh_view_data(operand->view) + offset;
    if (operand->route < FH_PACKED) {
        panel->data[index] = data;
        panel->pitches[index] = operand->pitch;
        return;
    }
    char *buffer = panel->data[index] = scratch->buffers + operand->buffer_start;
    int64_t pitch = panel->pitches[index] = fh_buffer_pitch(engine, place.columns * operand->width);
    if (operand->is_output) {
        if (operand->route == FH_LISTED)
            fetch_listed(operand, data, place.columns);
        return;
    }
    struct fh_iota_panel *held = &scratch->held[index];
    int64_t first = operand->view->offset + offset;
    if (!engine->shares_buffer && held->rows == place.rows && held->columns == place.columns &&
        held->first == first)
        return;
    *held = (struct fh_iota_panel){first, operand->step, operand->pitch, place.rows, place.columns};
    if (operand->route == FH_PACKED)
        fh_pack(&operand->packing, buffer, pitch, data, place.rows, place.columns);
    else if (operand->route == FH_LISTED)
        fh_machine.kernels->gather_listed(buffer, data, operand->offsets,
                                          place.columns / operand->run,
                                          operand->run * operand->width);
    else
        engine->kernel.count(engine, index, held, buffer, pitch);
}

static void put_back(const struct fh_engine *engine, const struct scratch *scratch, int index,
                     struct place place, const struct fh_panel *panel)
{
    const struct fh_engine_operand *out = &engine->operands[index];
    char *to = fh_view_data(out->view) + offset_of(engine, scratch, index, place);
    if (out->route == FH_PACKED)
        fh_unpack(&out->packing, to, panel->data[index], panel->pitches[index], place.rows,
                  place.columns);
    else
        fh_machine.kernels->scatter_listed(to, panel->data[index], out->offsets,
                                           place.columns / out->run, out->run * out->width);
}

/* Each row by itself, from its first line boundary in this strip to its first in the next. */
FH_TEMPLATE void run_whole_lines(const struct fh_engine *engine, int count,
                                 const struct fh_panel *panel, struct place place,
                                 bool is_first_strip)
{
    const int64_t strip = engine->columns, piece = engine->piece, width = engine->operands[0].width;
    int64_t steps[FH_ENGINE_OPERANDS];
    struct fh_panel line;
    line.rows = 1;
    for (int i = 0; i < count; i++) {
        steps[i] = engine->operands[i].route == FH_UNIFORM_ROWS ? 0 : engine->operands[i].width;
        line.pitches[i] = 0;
    }
    for (int64_t row = 0; row < place.rows; row++) {
        struct fh_range part = fh_streamed_part(panel->data[0] + row * panel->pitches[0], width,
                                                is_first_strip, strip, place.columns);
        for (int i = 0; i < count; i++)
            line.data[i] = panel->data[i] + row * panel->pitches[i] + part.begin * steps[i];
        line.columns = (part.end - part.begin) * piece;
        if (line.columns > 0)
            engine->kernel.run(engine, &line);
    }
}

FH_TEMPLATE void run_panel(const struct fh_engine *engine, int count, struct scratch *scratch,
                           struct place place, bool is_first_strip)
{
    struct fh_panel panel;
    for (int i = 0; i < count; i++)
        lay_out(engine, scratch, i, place, &panel);
    panel.rows = engine->joins_rows ? 1 : place.rows;
    panel.columns = (engine->joins_rows ? place.rows : 1) * place.columns * engine->piece;
    if (engine->overhang > 0)
        run_whole_lines(engine, count, &panel, place, is_first_strip);
    else
        engine->kernel.run(engine, &panel);
    for (int i = 0; i < count; i++)
        if (engine->operands[i].is_output && engine->operands[i].route >= FH_PACKED)
            put_back(engine, scratch, i, place, &panel);
}

FH_TEMPLATE void run_panels(const struct fh_engine *engine, int count, const struct fh_tile *tile)
{
    const struct fh_layout *layout = engine->tiling.layout;
    struct scratch scratch; /* its buffers are too large to clear */
    if (count < 1)          /* there is always an output */
        __builtin_unreachable();
    for (int i = 0; i < count; i++) {
        int64_t corner = 0;
        for (int axis = 0; axis < layout->rank; axis++)
            corner += tile->position[axis] * layout->stride_bytes[i][axis];
        scratch.corners[i] = corner;
        scratch.held[i] = (struct fh_iota_panel){0};
    }
    /* A listed tile is one row. */
    int64_t rows = engine->is_listed ? 1 : tile->extents[engine->across],
            columns = tile->extents[0];
    for (int axis = 1; engine->is_listed && axis < layout->rank; axis++)
        columns *= tile->extents[axis];
    int64_t reach = engine->overhang > 0 ? layout->dims[0] - tile->position[0] : columns;

    for (int64_t row = 0; row < rows; row += engine->rows)
        for (int64_t column = 0; column < columns; column += engine->columns)
            run_panel(engine, count, &scratch,
                      (struct place){row, column, fh_min(engine->rows, rows - row),
                                     fh_min(engine->columns + engine->overhang, reach - column)},
                      tile->position[0] == 0);
}

static void run_tile(const void *job, const struct fh_tile *tile)
{
    const struct fh_engine *engine = job;
    run_panels(engine, engine->operand_count, tile);
}

/* Most work has one input, and then the loops over the operands vanish. */
static FH_HOT_PATH void run_tile_of_two(const void *job, const struct fh_tile *tile)
{
    run_panels(job, 2, tile);
}

static void run_whole(const struct fh_engine *engine)
{
    struct fh_panel panel;
    panel.rows = 1;
    panel.columns = engine->tiling.layout->dims[0];
    for (int i = 0; i < engine->operand_count; i++) {
        panel.data[i] = fh_view_data(engine->operands[i].view);
        panel.pitches[i] = 0;
    }
    engine->kernel.run(engine, &panel);
}

void fh_run_engine(struct fh_engine *engine)
{
    if (engine->is_one_panel) {
        run_whole(engine);
        return;
    }
    engine->tiling.to = fh_view_data(engine->operands[0].view);
    engine->tiling.from = NULL;
    engine->tiling.visit = engine->operand_count == 2 ? run_tile_of_two : run_tile;
    engine->tiling.job = engine;
    fh_visit_tiles(&engine->tiling, engine->threads);
}
