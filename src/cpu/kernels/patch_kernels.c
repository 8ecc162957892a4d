#include ISA_HEADER

#include "cpu/kernels/winograd.h"

/* Walks through a patch's cells, row by row. */
struct cursor {
    float *cell;
    int64_t left, columns, gap;
};

FH_TEMPLATE float *next_cell(struct cursor *cursor)
{
    float *cell = cursor->cell;
    cursor->cell += FLOAT_LANES;
    if (--cursor->left == 0) {
        cursor->cell += cursor->gap;
        cursor->left = cursor->columns;
    }
    return cell;
}

/* Transposes up to a vector of adjacent elements from each channel. Spare lanes repeat the last
 * channel. */
FH_TEMPLATE void load_square(aclDataType dtype, struct cursor *cursor, char *from,
                             const struct fh_patch *patch, int64_t count)
{
    enum { AHEAD = 4 * FH_CACHE_LINE };
    float_vector square[FLOAT_LANES];
    UNROLLED
    for (int i = 0; i < FLOAT_LANES; i++, from += i < patch->channels ? patch->channel_stride : 0) {
        fetch_soon(from, AHEAD);
        square[i] = load_floats(dtype, from, count);
    }
    transpose_floats(square);
    UNROLLED
    for (int i = 0; i < FLOAT_LANES; i++)
        if (i < count)
            put_floats(next_cell(cursor), square[i]);
}

FH_TEMPLATE void store_square(aclDataType dtype, struct cursor *cursor, char *to,
                              const struct fh_patch *patch, int64_t count)
{
    enum { AHEAD = 4 * FH_CACHE_LINE };
    float_vector square[FLOAT_LANES];
    UNROLLED
    for (int i = 0; i < FLOAT_LANES; i++)
        square[i] = i < count ? floats_at(next_cell(cursor)) : broadcast_float(0);
    transpose_floats(square);
    UNROLLED
    for (int i = 0; i < FLOAT_LANES; i++, to += patch->channel_stride)
        if (i < patch->channels) {
            fetch_soon(to, AHEAD);
            store_floats(dtype, to, square[i], count);
        }
}

FH_TEMPLATE void move_patch(aclDataType dtype, bool stores, float *cells, int64_t pitch,
                            struct fh_patch patch)
{
    struct cursor cursor = {cells, patch.columns, patch.columns,
                            (pitch - patch.columns) * FLOAT_LANES};
    if (patch.row_stride == patch.columns * patch.column_stride) {
        patch.columns *= patch.rows;
        patch.rows = 1;
    }
    for (int64_t row = 0; row < patch.rows; row++) {
        char *data = patch.data + row * patch.row_stride;
        for (int64_t i = 0, left = patch.columns; left > 0; left = patch.columns - i) {
            char *at = data + i * patch.column_stride;
            bool is_square = patch.column_stride == width_of(dtype) && left > 1;
            if (is_square && left >= FLOAT_LANES)
                (stores ? store_square : load_square)(dtype, &cursor, at, &patch, FLOAT_LANES);
            else if (is_square)
                (stores ? store_square : load_square)(dtype, &cursor, at, &patch, left);
            else if (stores)
                store_strided(dtype, at, patch.channel_stride, floats_at(next_cell(&cursor)),
                              patch.channels);
            else
                put_floats(next_cell(&cursor),
                           load_strided(dtype, at, patch.channel_stride, patch.channels));
            i += is_square ? FLOAT_LANES : 1;
        }
    }
}

static void load_patch(float *cells, int64_t pitch, const struct fh_patch *patch)
{
    WITH_FLOAT_DTYPE(move_patch, patch->dtype, false, cells, pitch, *patch);
}

static void store_patch(float *cells, int64_t pitch, const struct fh_patch *patch)
{
    WITH_FLOAT_DTYPE(move_patch, patch->dtype, true, cells, pitch, *patch);
}

static void depthwise(float *to, const float *from, const struct fh_depthwise_sums *given)
{
    enum { TILE = FH_DEPTHWISE_TILE };
    const struct fh_depthwise_sums *volatile reloaded =
        given; /* leaves the registers to the tile */
    for (int64_t first = 0; first < reloaded->count; first += TILE) {
        const struct fh_depthwise_sums *sums = reloaded;
        const float *starts[TILE], *weights = sums->weights;
        float_vector tile[TILE];
        UNROLLED
        for (int i = 0; i < TILE; i++) {
            starts[i] = from + sums->windows[first + i];
            /* Without this the compiler adds the parts of each address again for every tap. */
            __asm__("" : "+r"(starts[i]));
            tile[i] = broadcast_float(0);
        }
        for (const int32_t *tap = sums->taps, *end = tap + sums->tap_count; tap < end;
             tap++, weights += FLOAT_LANES) {
            UNROLLED
            for (int i = 0; i < TILE; i++)
                tile[i] = multiply_add(floats_at(starts[i] + *tap), floats_at(weights), tile[i]);
        }
        const struct fh_depthwise_sums rest = *reloaded;
        UNROLLED
        for (int i = 0; i < TILE; i++)
            if (first + i < rest.count) {
                float *target = to + rest.targets[first + i];
                put_floats(target, tile[i] + floats_at(rest.addend ? rest.addend : target));
            }
    }
}

#ifdef IS_PORTABLE
#define slide NULL
#else
/* Neighbouring windows share most of their elements, so each is loaded once for all of a tile. */
FH_TEMPLATE void slide_as(int width, int direction, float *to, const float *from,
                          struct fh_sliding_sums sums)
{
    enum { TILE = FH_DEPTHWISE_TILE - 1 };
    int64_t pitch = (sums.columns + width - 1) * FLOAT_LANES;
    if (direction < 0)
        from += (sums.filter_rows - 1) * pitch;
    for (int64_t row = 0; row < sums.rows; row++, from += pitch, to += sums.columns * FLOAT_LANES)
        for (int64_t column = 0; column < sums.columns; column += TILE) {
            const float *line = from + column * FLOAT_LANES;
            float_vector tile[TILE] = {0};
            for (int64_t y = 0; y < sums.filter_rows; y++) {
                const float *weights = sums.weights + y * width * FLOAT_LANES;
                UNROLLED
                for (int i = 0; i < TILE + width - 1; i++) {
                    int place = direction > 0 ? i : TILE + width - 2 - i;
                    float_vector x = floats_at(line + direction * y * pitch + place * FLOAT_LANES);
                    UNROLLED
                    for (int tap = 0; tap < width; tap++) {
                        int window = place - (direction > 0 ? tap : width - 1 - tap);
                        if (window >= 0 && window < TILE)
                            tile[window] = multiply_add(x, floats_at(weights + tap * FLOAT_LANES),
                                                        tile[window]);
                    }
                }
            }
            UNROLLED
            for (int i = 0; i < TILE; i++)
                put_floats(to + (column + i) * FLOAT_LANES, tile[i] + floats_at(sums.addend));
        }
}

FH_TEMPLATE void slide_towards(int direction, float *to, const float *from,
                               struct fh_sliding_sums sums)
{
    if (sums.filter_columns == 3)
        slide_as(3, direction, to, from, sums);
    else if (sums.filter_columns == 5)
        slide_as(5, direction, to, from, sums);
    else
        slide_as(7, direction, to, from, sums);
}

static void slide(float *to, const float *from, const struct fh_sliding_sums *sums)
{
    if (sums->is_flipped)
        slide_towards(-1, to, from, *sums);
    else
        slide_towards(1, to, from, *sums);
}
#endif

const struct fh_patch_kernels OF_ISA(patches) = {
    FLOAT_LANES,
    load_patch,
    store_patch,
    depthwise,
    slide,
    {{input_1, filter_1, output_1, output_gradient_1, filter_gradient_1},
     {input_2, filter_2, output_2, output_gradient_2, filter_gradient_2},
     {input_4, filter_4, output_4, output_gradient_4, filter_gradient_4}}};
