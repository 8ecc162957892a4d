/* See grid_sample.c and reals.h. Derivatives are by the grid's coordinate. */

struct TYPED(taps) {
    int32_t indices[FH_MOST_GRID_TAPS][TILE]; /* or OUTSIDE */
    REAL weights[FH_MOST_GRID_TAPS][TILE], derivatives[FH_MOST_GRID_TAPS][TILE];
};

/* Past `count`, the points of a tile are at the centre. */
struct TYPED(tile) {
    int64_t first;
    int count, corners;
    struct TYPED(taps) taps[FH_SPATIAL_AXES];
    int32_t offsets[MOST_CORNERS][TILE]; /* in a channel, or OUTSIDE */
    REAL weights[MOST_CORNERS][TILE];
};

static void TYPED(reflect)(REAL *restrict at, REAL *restrict derivatives, REAL edge, REAL span)
{
    for (int i = 0; i < TILE; i++) {
        REAL distance = at[i] - edge, size = REAL_MATH(fabs, distance);
        REAL rest = size - REAL_MATH(floor, size / (2 * span)) * (2 * span);
        at[i] = (rest >= span ? 2 * span - rest : rest) + edge;
        derivatives[i] = (rest >= span) != (distance < 0) ? -derivatives[i] : derivatives[i];
    }
}

static void TYPED(pad)(struct fh_grid_sample parameters, int size, REAL *restrict at,
                       REAL *restrict derivatives)
{
    const REAL last = (REAL)(size - 1);
    if (parameters.padding == FH_GRID_ZEROS)
        return;
    if (parameters.padding == FH_GRID_REFLECTION && size > parameters.aligns_corners)
        TYPED(reflect)
    (at, derivatives, parameters.aligns_corners ? 0 : -0.5F,
     (REAL)(size - parameters.aligns_corners));
    for (int i = 0; i < TILE; i++) {
        derivatives[i] = ((at[i] <= 0) | (at[i] >= last)) ? 0 : derivatives[i];
        at[i] = at[i] < 0 ? 0 : at[i] > last ? last : at[i];
    }
}

FH_TEMPLATE int32_t TYPED(index_of)(REAL whole, int size)
{
    return (int32_t)(((whole >= 0) & (whole < (REAL)size)) ? whole : OUTSIDE);
}

/* In cubic mode the padding applies to each tap, and not to the coordinate. */
static void TYPED(find_cubic_taps)(struct fh_grid_sample parameters, int size,
                                   const REAL *restrict at, REAL scale,
                                   struct TYPED(taps) *restrict taps)
{
    REAL wholes[TILE], unused[TILE] = {0};
    for (int tap = 0; tap < FH_MOST_GRID_TAPS; tap++) {
        const double *filter = cubic_filter[tap];
        const REAL a = (REAL)filter[0], b = (REAL)filter[1], c = (REAL)filter[2],
                   d = (REAL)filter[3];
        for (int i = 0; i < TILE; i++) {
            REAL left = REAL_MATH(floor, at[i]), x = at[i] - left;
            wholes[i] = left + (REAL)(tap - 1);
            taps->weights[tap][i] = ((a * x + b) * x + c) * x + d;
            taps->derivatives[tap][i] = ((3 * a * x + 2 * b) * x + c) * scale;
        }
        TYPED(pad)(parameters, size, wholes, unused);
        for (int i = 0; i < TILE; i++)
            taps->indices[tap][i] = TYPED(index_of)(wholes[i], size);
    }
}

static void TYPED(find_taps)(const struct fh_grid_part *part, struct TYPED(tile) *restrict tile,
                             int axis)
{
    struct fh_grid_sample parameters = part->parameters;
    struct TYPED(taps) *taps = &tile->taps[axis];
    int size = part->sizes[axis], axes = part->axes;
    const STORED_REAL *grid = (const STORED_REAL *)part->grid + (tile->first + 1) * axes - 1 - axis;
    REAL at[TILE] = {0}, derivatives[TILE];
    REAL half = (REAL)(size - parameters.aligns_corners) / 2,
         edge = parameters.aligns_corners ? 0 : -0.5F;
    for (int64_t i = 0; i < tile->count; i++)
        at[i] = axes == 2 ? grid[2 * i] : grid[3 * i];
    for (int i = 0; i < TILE; i++) {
        at[i] = edge + (at[i] + 1) * half;
        derivatives[i] = half;
    }
    if (parameters.interpolation == FH_GRID_CUBIC) {
        TYPED(find_cubic_taps)(parameters, size, at, half, taps);
        return;
    }
    TYPED(pad)(parameters, size, at, derivatives);
    for (int i = 0; parameters.interpolation == FH_GRID_NEAREST && i < TILE; i++) {
        taps->indices[0][i] = TYPED(index_of)(REAL_MATH(rint, at[i]), size);
        taps->weights[0][i] = 1;
    }
    for (int i = 0; parameters.interpolation == FH_GRID_LINEAR && i < TILE; i++) {
        REAL left = REAL_MATH(floor, at[i]), fraction = at[i] - left;
        taps->indices[0][i] = TYPED(index_of)(left, size);
        taps->indices[1][i] = TYPED(index_of)(left + 1, size);
        taps->weights[0][i] = 1 - fraction;
        taps->weights[1][i] = fraction;
        taps->derivatives[0][i] = -derivatives[i];
        taps->derivatives[1][i] = derivatives[i];
    }
}

/* Goes on to the next tile of the part, if there is one. */
static bool TYPED(next_tile)(const struct fh_grid_part *part, struct TYPED(tile) *restrict tile)
{
    tile->first += tile->count;
    tile->count = (int)fh_min(TILE, part->points.end - tile->first);
    if (tile->count == 0)
        return false;
    tile->corners = 1;
    for (int axis = 0; axis < part->axes; axis++, tile->corners *= taps_of(part))
        TYPED(find_taps)(part, tile, axis);
    for (int corner = 0; corner < tile->corners; corner++) {
        int32_t *offsets = tile->offsets[corner];
        REAL *weights = tile->weights[corner];
        for (int axis = 0; axis < part->axes; axis++) {
            const int32_t *indices = tile->taps[axis].indices[tap_of(part, corner, axis)];
            const REAL *own = tile->taps[axis].weights[tap_of(part, corner, axis)];
            int size = part->sizes[axis];
            INDEPENDENT
            for (int i = 0; i < TILE; i++) {
                int32_t outer = axis == 0 ? 0 : offsets[i];
                offsets[i] = (outer | indices[i]) < 0 ? OUTSIDE : outer * size + indices[i];
                weights[i] = axis == 0 ? own[i] : weights[i] * own[i];
            }
        }
    }
    return true;
}

static void TYPED(before_first_tile)(const struct fh_grid_part *part, struct TYPED(tile) * tile)
{
    tile->first = part->points.begin;
    tile->count = 0;
}

/* The elements of a channel at a vector of offsets, or 0 outside it. */
FH_TEMPLATE REALS TYPED(elements_at)(const STORED_REAL *channel, const int32_t *offsets)
{
#if defined(HAS_GATHERS) && REAL_BITS == 32
    return gather_floats((const char *)channel, load((const char *)offsets));
#else
    REALS elements;
    MASKS is_inside;
    UNROLLED
    for (int i = 0; i < REAL_LANES; i++) {
        elements[i] = channel[offsets[i] < 0 ? 0 : offsets[i]];
        is_inside[i] = ~(offsets[i] >> 31);
    }
    return (REALS)((MASKS)elements & is_inside);
#endif
}

#define DTYPE (REAL_BITS == 32 ? ACL_FLOAT : ACL_DOUBLE)

static void TYPED(sample)(const struct fh_grid_part *part)
{
    struct TYPED(tile) tile;
    for (TYPED(before_first_tile)(part, &tile); TYPED(next_tile)(part, &tile);)
        for (int64_t channel = part->channels.begin; channel < part->channels.end; channel++) {
            const STORED_REAL *image = (const STORED_REAL *)part->image + channel * part->plane;
            STORED_REAL *out = (STORED_REAL *)part->out + channel * part->point_count + tile.first;
            for (int i = 0; i < tile.count; i += REAL_LANES) {
                /* The channels are too many streams for the hardware prefetcher. */
                fetch_soon((const char *)out, (i + TILE) * (int64_t)sizeof(REAL));
                fetch_soon((const char *)image,
                           (part->plane + tile.offsets[0][i]) * (int64_t)sizeof(REAL));
                REALS sums = {0};
                for (int corner = 0; corner < tile.corners; corner++)
                    sums += TYPED(elements_at)(image, tile.offsets[corner] + i) *
                            (REALS)load((const char *)(tile.weights[corner] + i));
                TYPED(store_reals)(DTYPE, (char *)(out + i), sums, tile.count - i);
            }
        }
}

FH_TEMPLATE const STORED_REAL *TYPED(gradients_of)(const struct fh_grid_part *part,
                                                   const struct TYPED(tile) * tile, int64_t channel)
{
    return (const STORED_REAL *)part->samples_gradient + channel * part->point_count + tile->first;
}

static void TYPED(image_gradient)(const struct fh_grid_part *part)
{
    struct TYPED(tile) tile;
    struct fh_range channels = part->channels;
    memset((STORED_REAL *)part->out + channels.begin * part->plane, 0,
           (size_t)((channels.end - channels.begin) * part->plane) * sizeof(REAL));
    for (TYPED(before_first_tile)(part, &tile); TYPED(next_tile)(part, &tile);)
        for (int64_t channel = channels.begin; channel < channels.end; channel++) {
            const STORED_REAL *gradients = TYPED(gradients_of)(part, &tile, channel);
            STORED_REAL *out = (STORED_REAL *)part->out + channel * part->plane;
            for (int corner = 0, count = tile.count; corner < tile.corners; corner++)
                for (int i = 0; i < count; i++)
                    if (tile.offsets[corner][i] != OUTSIDE)
                        out[tile.offsets[corner][i]] += gradients[i] * tile.weights[corner][i];
        }
}

/* Turns the tile's weights into their gradients. */
static void TYPED(find_weight_gradients)(const struct fh_grid_part *part, struct TYPED(tile) * tile)
{
    memset(tile->weights, 0, (size_t)tile->corners * sizeof *tile->weights);
    for (int64_t channel = part->channels.begin; channel < part->channels.end; channel++) {
        const STORED_REAL *image = (const STORED_REAL *)part->image + channel * part->plane,
                          *gradients = TYPED(gradients_of)(part, tile, channel);
        for (int i = 0; i < tile->count; i += REAL_LANES) {
            REALS own = TYPED(load_reals)(DTYPE, (const char *)(gradients + i), tile->count - i);
            for (int corner = 0; corner < tile->corners; corner++) {
                char *sums = (char *)(tile->weights[corner] + i);
                store(sums, (vector)((REALS)load(sums) +
                                     own * TYPED(elements_at)(image, tile->offsets[corner] + i)));
            }
        }
    }
}

static void TYPED(store_grid_gradient)(const struct fh_grid_part *part,
                                       const struct TYPED(tile) * tile, int axis)
{
    REAL sums[TILE] = {0}, terms[TILE];
    for (int corner = 0; corner < tile->corners; corner++) {
        memcpy(terms, tile->weights[corner], sizeof terms);
        for (int other = 0; other < part->axes; other++) {
            const struct TYPED(taps) *taps = &tile->taps[other];
            const REAL *factors =
                (other == axis ? taps->derivatives : taps->weights)[tap_of(part, corner, other)];
            for (int i = 0; i < TILE; i++)
                terms[i] *= factors[i];
        }
        for (int i = 0; i < TILE; i++)
            sums[i] += terms[i];
    }
    int64_t axes = part->axes;
    for (int i = 0; i < tile->count; i++)
        ((STORED_REAL *)part->out)[(tile->first + i + 1) * axes - 1 - axis] = sums[i];
}

static void TYPED(grid_gradient)(const struct fh_grid_part *part)
{
    struct TYPED(tile) tile;
    if (part->parameters.interpolation == FH_GRID_NEAREST) {
        memset((STORED_REAL *)part->out + part->points.begin * part->axes, 0,
               (size_t)((part->points.end - part->points.begin) * part->axes) * sizeof(REAL));
        return;
    }
    for (TYPED(before_first_tile)(part, &tile); TYPED(next_tile)(part, &tile);) {
        TYPED(find_weight_gradients)(part, &tile);
        for (int axis = 0; axis < part->axes; axis++)
            TYPED(store_grid_gradient)(part, &tile, axis);
    }
}

#undef DTYPE
#undef REAL_BITS
