/* How the strided engine cuts a layout, and how each operand reaches the kernel. */
#include <stdlib.h>

#include "cpu/strided/engine.h"

enum {
    /* Of a panel, in its widest operand. */
    PANEL_BYTES = 8 * FH_KIB,
    LISTED_BYTES = 16 * FH_KIB,
    PAGE_BYTES = 4 * FH_KIB,
    /* Shorter lines spend more time starting than moving. */
    LEAST_LINE = 32,
    LEAST_PLAIN_ROW = 8,
    LEAST_TRANSPOSED_SIDE = 16,
    STRIP_COLUMNS = 256,
};

static const int64_t *dims_of(const struct fh_engine *engine)
{
    return engine->tiling.layout->dims;
}

static int64_t stride_of(const struct fh_engine *engine, int operand, int axis)
{
    const struct fh_layout *layout = engine->tiling.layout;
    return axis < layout->rank ? layout->stride_bytes[operand][axis] : 0;
}

/* What the choice of shapes rests on. */
struct traits {
    int widest;
    int64_t bytes;
    bool has_iota;
    bool has_rows;       /* along axis 0, every operand is contiguous */
    bool has_plain_rows; /* or else repeats an element */
};

static bool is_one_element(const struct fh_engine *engine, const struct fh_engine_operand *operand)
{
    return engine->kernel.takes_uniform_rows && !operand->is_output && !operand->is_iota &&
           operand->view->count == 1;
}

static struct traits find_traits(struct fh_engine *engine)
{
    struct traits traits = {1, 0, false, true, true};
    const char *output = fh_view_data(engine->operands[0].view);
    engine->is_in_place = false;
    for (int i = 0; i < engine->operand_count; i++) {
        struct fh_engine_operand *operand = &engine->operands[i];
        const struct fh_view *view = operand->view;
        operand->width = operand->is_iota ? fh_dtype_width(view->dtype) : view->width;
        operand->route = is_one_element(engine, operand) ? FH_UNIFORM_ROWS : FH_DIRECT;
        if (i > 0 && !operand->is_iota && fh_view_data(view) == output)
            engine->is_in_place = true;
        if (operand->route == FH_UNIFORM_ROWS)
            continue;
        int64_t step = stride_of(engine, i, 0);
        traits.widest = (int)fh_max(traits.widest, operand->width);
        traits.bytes += operand->is_iota ? 0 : fh_min(view->count * view->width, INT64_MAX / 16);
        traits.has_iota |= operand->is_iota;
        traits.has_rows &= !operand->is_iota && step == operand->width;
        traits.has_plain_rows &= step == operand->width || step == 0;
    }
    return traits;
}

static void make_rows_pieces(struct fh_engine *engine, struct traits *traits)
{
    const struct fh_layout *given = engine->tiling.layout;
    struct fh_layout *layout = &engine->of_pieces;
    engine->piece = given->dims[0];
    layout->rank = given->rank - 1;
    memcpy(layout->dims, given->dims + 1, sizeof layout->dims - sizeof *layout->dims);
    for (int i = 0; i < engine->operand_count; i++) {
        memcpy(layout->stride_bytes[i], given->stride_bytes[i] + 1,
               sizeof layout->dims - sizeof *layout->dims);
        engine->operands[i].width *= (int)engine->piece;
    }
    engine->tiling.layout = layout;
    traits->widest *= (int)engine->piece;
    traits->has_rows = traits->has_plain_rows = false;
}

/* The input that disagrees with the output about which axis is fastest, and that axis; or 0. */
struct crossing {
    int operand, axis;
    bool is_transposed; /* it is contiguous along that axis */
};

static struct crossing find_crossing(const struct fh_engine *engine)
{
    struct crossing found = {engine->operand_count - 1, 0, false};
    for (int i = 1; i < engine->operand_count && engine->tiling.layout->rank > 1; i++) {
        const struct fh_engine_operand *operand = &engine->operands[i];
        if (operand->is_iota || stride_of(engine, i, 0) == 0)
            continue;
        int axis = fh_fastest_axis(engine->tiling.layout, i);
        bool is_transposed =
            fh_is_width(operand->width) && stride_of(engine, i, axis) == operand->width;
        if (axis != 0 && (found.axis == 0 || (is_transposed && !found.is_transposed)))
            found = (struct crossing){i, axis, is_transposed};
    }
    return found;
}

/* 1. Lines: the panels follow axis 0. */

static void cut_lines(struct fh_engine *engine, struct crossing crossing)
{
    const int64_t *dims = dims_of(engine);
    struct fh_tiling *tiling = &engine->tiling;
    fh_choose_tiles(tiling, crossing.axis == 0 ? 2 : 0, engine->threads);
    if (crossing.axis != 0) {
        /* Each piece of a line is in another cache line, which the next lines use again. */
        tiling->tile[0] = fh_min(dims[0], 2 * (int64_t)LEAST_LINE);
        tiling->tile[crossing.axis] = fh_min(dims[crossing.axis], 2 * (int64_t)LEAST_LINE);
    }
    if (engine->joins_rows)
        tiling->tile[0] = dims[0];
}

/* Whole cache lines, which are also whole blocks of a transposition. */
static int64_t rounded_down(int64_t count)
{
    return count & -(count >= FH_CACHE_LINE ? FH_CACHE_LINE : count >= 16 ? 16 : 1);
}

static bool shares_buffer(const struct fh_engine *engine)
{
    return engine->kernel.may_share_buffer && engine->operands[0].route >= FH_PACKED &&
           engine->operands[1].route >= FH_PACKED;
}

static void size_lines(struct fh_engine *engine, int widest)
{
    int64_t length = engine->tiling.tile[0];
    if (widest == 0 && !engine->joins_rows) {
        engine->columns = length;
        engine->rows = INT32_MAX;
        return;
    }
    /* Shorter panels keep the loads of one and the stores of the last in flight together. */
    int bytes = engine->streams && !engine->joins_rows ? PANEL_BYTES / 2 : PANEL_BYTES;
    /* Two buffers in one can be twice as large. */
    bytes *= shares_buffer(engine) && !engine->joins_rows ? 2 : 1;
    int64_t capacity = widest == 0 ? INT32_MAX : bytes / widest;
    engine->columns = engine->joins_rows || length <= capacity ? length : rounded_down(capacity);
    engine->rows =
        engine->tiling.layout->rank == 1 ? 1 : rounded_down(fh_max(capacity / engine->columns, 1));
}

/* 2. Strips: a panel is the rows that one cache line of each row of a transposed input makes. */

static void size_strips(struct fh_engine *engine, struct crossing crossing)
{
    const int64_t *dims = dims_of(engine);
    const struct fh_engine_operand *out = &engine->operands[0];
    int64_t line = FH_CACHE_LINE / engine->operands[crossing.operand].width;
    engine->rows = fh_min(line, dims[crossing.axis]);
    /* Beyond the cache, the input is read as fewer rows at a time. */
    int64_t columns = engine->streams
                          ? fh_max(STRIP_COLUMNS / 2, 2 * engine->kernel.longest_joined_row)
                          : STRIP_COLUMNS;
    engine->columns = fh_min(dims[0], columns * (line / engine->rows));
    uintptr_t starts = (uintptr_t)fh_view_data(out->view);
    for (int axis = 1; axis < engine->tiling.layout->rank; axis++)
        starts |= (uintptr_t)stride_of(engine, 0, axis);
    if (engine->streams && starts % FH_CACHE_LINE != 0 && fh_is_width(out->width))
        engine->overhang = FH_CACHE_LINE / out->width;
}

/* A transposed input is read a page of each row at a time. */
static void cut_bands(struct fh_engine *engine, struct crossing crossing)
{
    int64_t size = dims_of(engine)[crossing.axis],
            bytes = size * engine->operands[crossing.operand].width;
    int64_t bands = fh_round_up(fh_divide_up(bytes, PAGE_BYTES), engine->threads);
    fh_choose_tiles(&engine->tiling, 0, 1);
    engine->tiling.tile[0] = engine->columns;
    engine->tiling.tile[crossing.axis] = fh_round_up(fh_divide_up(size, bands), engine->rows);
}

/* 3. Short axes: a tile spans several, and lists give the offsets of its pieces. */

/* Of the axes not in the tile yet, the one along which an operand moves least. */
static int next_axis(const struct fh_engine *engine, int operand)
{
    int best = -1;
    for (int axis = 0; axis < engine->tiling.layout->rank; axis++)
        if (engine->tiling.tile[axis] == 1 &&
            (best < 0 ||
             llabs(stride_of(engine, operand, axis)) < llabs(stride_of(engine, operand, best))))
            best = axis;
    return best;
}

/* Takes the fastest axes of the output and of an input by turns, so that both use whole cache
 * lines. Returns the one axis that did not fit whole, or -1. */
static int cut_listed(struct fh_engine *engine, int input, int64_t capacity)
{
    const int64_t *dims = dims_of(engine);
    struct fh_tiling *tiling = &engine->tiling;
    fh_choose_tiles(tiling, 0, 1);
    for (int turn = 0; turn < tiling->layout->rank && capacity > 1; turn++) {
        int axis = next_axis(engine, turn % 2 ? input : 0);
        int other = next_axis(engine, turn % 2 ? 0 : input);
        if (dims[axis] * dims[other] > capacity && dims[other] < dims[axis])
            axis = other;
        tiling->tile[axis] = fh_min(dims[axis], capacity);
        if (dims[axis] > capacity)
            return axis;
        capacity /= dims[axis];
    }
    return -1;
}

/* The partial axis is outermost, so that a tile at the edge uses a prefix of the list. */
static void list_offsets(struct fh_engine *engine, int index, int partial_axis, int64_t *offsets)
{
    struct fh_engine_operand *operand = &engine->operands[index];
    const int64_t *tile = engine->tiling.tile;
    int rank = engine->tiling.layout->rank;
    int64_t count = 1;
    operand->offsets = offsets;
    operand->run = 1;
    offsets[0] = 0;
    for (int turn = 0; turn <= rank; turn++) {
        int axis = turn < rank ? turn : partial_axis;
        if (turn == partial_axis || axis < 0 || tile[axis] == 1)
            continue;
        int64_t stride = stride_of(engine, index, axis);
        if (count == 1 && stride == operand->run * operand->width) {
            operand->run *= tile[axis];
            continue;
        }
        for (int64_t step = 1; step < tile[axis]; step++)
            for (int64_t i = 0; i < count; i++)
                offsets[step * count + i] = offsets[i] + step * stride;
        count *= tile[axis];
    }
    operand->route = count == 1 ? FH_DIRECT : FH_LISTED;
}

static void plan_listed(struct fh_engine *engine, struct crossing crossing, int widest)
{
    int64_t most = FH_ENGINE_OFFSETS / engine->operand_count;
    int64_t bytes =
        fh_min(LISTED_BYTES, FH_ENGINE_BUFFER_BYTES / engine->operand_count - 3 * FH_CACHE_LINE);
    int partial_axis = cut_listed(engine, crossing.operand, fh_min(most, bytes / widest));
    engine->is_listed = engine->joins_rows = true;
    engine->rows = engine->columns = 1;
    for (int axis = 0; axis < engine->tiling.layout->rank; axis++)
        engine->columns *= engine->tiling.tile[axis];
    for (int i = 0; i < engine->operand_count; i++) {
        engine->operands[i].step = engine->operands[i].pitch = 0;
        if (engine->operands[i].route != FH_UNIFORM_ROWS)
            list_offsets(engine, i, partial_axis, engine->offsets + i * most);
    }
}

/* Choosing among them */

/* Returns the widest piece that goes through a buffer, or 0. */
static int choose_routes(struct fh_engine *engine, bool is_far)
{
    int64_t length = dims_of(engine)[0];
    int widest = 0;
    for (int i = 0; i < engine->operand_count; i++) {
        struct fh_engine_operand *operand = &engine->operands[i];
        int64_t step = operand->step = stride_of(engine, i, 0);
        int64_t pitch = operand->pitch = stride_of(engine, i, engine->across);
        bool is_even = !engine->joins_rows || pitch == step * length;
        if (operand->is_iota)
            operand->route = FH_IOTA;
        else if (is_even && step == operand->width)
            operand->route = FH_DIRECT;
        else if (is_even && step == 0 && !operand->is_output && engine->kernel.takes_uniform_rows &&
                 engine->piece == 1)
            operand->route = FH_UNIFORM_ROWS;
        else if (operand->route != FH_UNIFORM_ROWS)
            operand->route = FH_PACKED;
        if (operand->route == FH_PACKED) {
            fh_prepare_packing(&operand->packing, operand->width, step, pitch, length);
            operand->packing.is_far = is_far;
            operand->packing.along.is_far =
                is_far && engine->across == 1 && llabs(pitch) != operand->width;
        }
        if (operand->route >= FH_PACKED)
            widest = (int)fh_max(widest, operand->width);
    }
    return widest;
}

static bool place_buffers(struct fh_engine *engine)
{
    int64_t end = 0;
    engine->shares_buffer = shares_buffer(engine);
    for (int i = 0; i < engine->operand_count; i++) {
        struct fh_engine_operand *operand = &engine->operands[i];
        if (operand->route < FH_PACKED)
            continue;
        end = operand->buffer_start = engine->shares_buffer ? 0 : end;
        end += engine->rows *
               fh_buffer_pitch(engine, (engine->columns + engine->overhang) * operand->width);
        end = (end + FH_BUFFER_SLACK + FH_CACHE_LINE - 1) & -FH_CACHE_LINE;
    }
    return end <= FH_ENGINE_BUFFER_BYTES;
}

static bool has_strips(const struct fh_engine *engine, struct crossing crossing)
{
    const int64_t *dims = dims_of(engine);
    return crossing.is_transposed &&
           (fh_min(dims[0], dims[crossing.axis]) >= LEAST_TRANSPOSED_SIDE ||
            dims[0] >= STRIP_COLUMNS);
}

/* Whether planes are interleaved into pixels: short rows of output that lie side by side. */
static bool interleaves(const struct fh_engine *engine, struct crossing crossing)
{
    const int64_t *dims = dims_of(engine);
    return crossing.is_transposed && dims[0] < LEAST_TRANSPOSED_SIDE &&
           dims[crossing.axis] >= STRIP_COLUMNS &&
           stride_of(engine, 0, crossing.axis) == dims[0] * stride_of(engine, 0, 0);
}

static bool has_lines(const struct fh_engine *engine, struct crossing crossing,
                      struct traits traits)
{
    const int64_t *dims = dims_of(engine);
    if (engine->tiling.layout->rank == 1 || traits.has_iota ||
        fh_min(dims[0], dims[crossing.axis]) >= LEAST_LINE)
        return true;
    bool is_tiny = engine->tiling.layout->rank == 2 && dims[0] * dims[1] <= LEAST_LINE;
    if (is_tiny || (traits.has_rows && !engine->joins_rows))
        return true;
    return traits.has_plain_rows && (traits.has_rows || dims[0] >= LEAST_PLAIN_ROW) &&
           dims[0] * dims[1] > 4 * (int64_t)LEAST_LINE;
}

void fh_plan_engine(struct fh_engine *engine, const struct fh_layout *layout, int threads)
{
    engine->tiling.layout = layout;
    engine->threads = threads;
    engine->piece = 1;
    engine->overhang = 0;
    engine->is_listed = false;
    struct traits traits = find_traits(engine);
    engine->streams = engine->shares_buffer = false;
    engine->is_one_panel =
        layout->rank == 1 && threads == 1 && traits.has_rows && !fh_exceeds_cache(traits.bytes);
    if (engine->is_one_panel)
        return;
    if (traits.has_rows && layout->rank > 1 && layout->dims[0] * traits.widest < FH_CACHE_LINE)
        make_rows_pieces(engine, &traits);
    struct crossing crossing = traits.has_rows
                                   ? (struct crossing){.operand = engine->operand_count - 1}
                                   : find_crossing(engine);
    bool is_interleaved = interleaves(engine, crossing);
    bool is_banded = is_interleaved || has_strips(engine, crossing);
    engine->across = crossing.axis > 0 ? crossing.axis : 1;
    engine->joins_rows =
        is_interleaved || (engine->tiling.layout->rank > 1 &&
                           dims_of(engine)[0] * engine->piece <= engine->kernel.longest_joined_row);
    /* Scattered rows of output defeat the prefetcher, so streaming pays sooner with them. */
    bool is_far =
        fh_should_stream(traits.bytes + (is_banded && !engine->joins_rows ? traits.bytes / 2 : 0),
                         engine->is_in_place);

    int widest = 0;
    if (is_banded || has_lines(engine, crossing, traits))
        widest = choose_routes(engine, is_far || is_interleaved);
    else
        plan_listed(engine, crossing, traits.widest);
    engine->streams = is_far && engine->operands[0].route == FH_DIRECT;
    /* Only the first output is streamed, and its overhang would be written twice in another. */
    for (int i = 1; i < engine->operand_count; i++)
        engine->streams &= !engine->operands[i].is_output;

    if (is_banded && !engine->joins_rows) {
        size_strips(engine, crossing);
    } else if (!engine->is_listed) {
        cut_lines(engine, crossing);
        size_lines(engine, widest);
    }
    while (!place_buffers(engine)) {
        FH_ASSERT(!engine->is_listed);
        if (engine->rows > 1)
            engine->rows /= 2;
        else
            engine->columns /= 2;
    }
    if (is_banded)
        cut_bands(engine, crossing);
}
