/* The passes of softmax and the norms, for one type. The including file defines T, TYPED(name),
 * TYPED(greater) and TYPED(lifted_exp).
 *
 * A pass is a loop of whole steps and then a partial one. `left` counts the elements from a step's
 * start to the line's end, and is a constant for the whole steps. */

typedef T TYPED(lanes) __attribute__((vector_size(VECTOR_BYTES)));
#define V TYPED(lanes)
#define LANES ((int)(VECTOR_BYTES / sizeof(T)))
#define PARTS (FH_NORM_LANES / LANES)
#define WIDTH(format) ((format) == FH_AS_COMPUTED ? (int)sizeof(T) : 2)

/* Calls a template with a constant format as its last argument. */
#define WITH_FORMAT(format, body, ...)                                                             \
    (sizeof(T) != sizeof(float) || (format) == FH_AS_COMPUTED ? body(__VA_ARGS__, FH_AS_COMPUTED)  \
     : (format) == FH_AS_F16                                  ? body(__VA_ARGS__, FH_AS_F16)       \
                                                              : body(__VA_ARGS__, FH_AS_BF16))

FH_TEMPLATE V TYPED(load)(const char *line, int64_t at, int64_t left, enum fh_format format)
{
    const char *from = line + at * WIDTH(format);
    return format == FH_AS_COMPUTED ? (V)load_up_to(from, left * WIDTH(format))
                                    : (V)load_halves(from, left, format);
}

FH_TEMPLATE void TYPED(store_pair)(char *line, int64_t at, int64_t left, const V *pair,
                                   enum fh_format format, bool is_tame, bool streams)
{
    char *to = line + at * WIDTH(format);
    int64_t bytes = left * WIDTH(format);
    if (format != FH_AS_COMPUTED) {
        store_up_to(to, narrow_pair((float_vector)pair[0], (float_vector)pair[1], format, is_tame),
                    bytes, streams);
        return;
    }
    store_up_to(to, (vector)pair[0], bytes, streams);
    if (left > LANES)
        store_up_to(to + VECTOR_BYTES, (vector)pair[1], bytes - VECTOR_BYTES, streams);
}

FH_TEMPLATE V TYPED(first)(V v, int64_t left, V others)
{
    return (V)first_bytes((vector)v, left * (int64_t)sizeof(T), (vector)others);
}

FH_TEMPLATE T TYPED(reduce_lanes)(V *parts, int count, bool takes_max)
{
#pragma GCC unroll 4
    for (int half = count / 2; half > 0; half /= 2)
#pragma GCC unroll 8
        for (int i = 0; i < half; i++)
            parts[i] =
                takes_max ? TYPED(greater)(parts[i], parts[i + half]) : parts[i] + parts[i + half];
    V v = parts[0];
#pragma GCC unroll 4
    for (int bytes = VECTOR_BYTES / 2; bytes >= (int)sizeof(T); bytes /= 2) {
        V other = (V)swap_blocks((vector)v, bytes);
        v = takes_max ? TYPED(greater)(v, other) : v + other;
    }
    return v[0];
}

FH_TEMPLATE void TYPED(update_max_as)(struct fh_affine *coeffs, struct fh_line_panel panel,
                                      enum fh_format format)
{
    enum { ACCUMULATORS = 4 };
    for (int64_t line = 0; line < panel.lines; line++, panel.from += panel.from_pitch) {
        V least = (T)coeffs[line].shift - (V){0},
          maxima[ACCUMULATORS] = {least, least, least, least};
        int64_t at = 0;
        for (; at + ACCUMULATORS * LANES <= panel.length; at += ACCUMULATORS * LANES)
#pragma GCC unroll 4
            for (int i = 0; i < ACCUMULATORS; i++)
                maxima[i] = TYPED(greater)(maxima[i],
                                           TYPED(load)(panel.from, at + i * LANES, LANES, format));
        for (int64_t left; (left = panel.length - at) > 0; at += LANES)
            maxima[0] = TYPED(greater)(
                maxima[0], TYPED(first)(TYPED(load)(panel.from, at, left, format), left, least));
        coeffs[line].shift = TYPED(reduce_lanes)(maxima, ACCUMULATORS, true);
    }
}

static void TYPED(update_max)(struct fh_affine *coeffs, const struct fh_line_panel *panel)
{
    WITH_FORMAT(panel->from_format, TYPED(update_max_as), coeffs, *panel);
}

FH_TEMPLATE void TYPED(exponentials_step)(V *sums, char *kept, const char *from, int64_t at,
                                          int64_t left, T shift, enum fh_format format)
{
#pragma GCC unroll 16
    for (int i = 0; i < PARTS; i++, at += LANES, left -= LANES) {
        if (left <= 0)
            break;
        V y = TYPED(lifted_exp)(TYPED(load)(from, at, left, format) - shift);
        sums[i] += TYPED(first)(y, left, (V){0});
        if (kept)
            store(kept + at * sizeof(T), (vector)y);
    }
}

FH_TEMPLATE void TYPED(exponentials_as)(double *sums, char *kept, int64_t kept_pitch,
                                        struct fh_line_panel panel, const struct fh_affine *coeffs,
                                        enum fh_format format)
{
    const int step_bytes = FH_NORM_LANES * WIDTH(format);
    for (int64_t line = 0; line < panel.lines; line++) {
        const char *from = panel.from + line * panel.from_pitch;
        const char *to = panel.to + line * panel.to_pitch;
        char *keep = kept ? kept + line * kept_pitch : NULL;
        T shift = (T)coeffs[line].shift;
        V parts[PARTS] = {{0}};
        int64_t at = 0;
        for (; at + FH_NORM_LANES <= panel.length; at += FH_NORM_LANES) {
            /* This pass has the arithmetic to hide the others' waits for memory. */
            fetch_ahead(from, panel.from_ahead + at * WIDTH(format), step_bytes);
            if (!panel.streams)
                fetch_ahead(to, at * WIDTH(format), step_bytes);
            TYPED(exponentials_step)(parts, keep, from, at, FH_NORM_LANES, shift, format);
        }
        TYPED(exponentials_step)(parts, keep, from, at, panel.length - at, shift, format);
        sums[line] += TYPED(reduce_lanes)(parts, PARTS, false);
    }
}

static void TYPED(exponentials)(double *sums, char *kept, int64_t kept_pitch,
                                const struct fh_line_panel *panel, const struct fh_affine *coeffs)
{
    WITH_FORMAT(panel->from_format, TYPED(exponentials_as), sums, kept, kept_pitch, *panel, coeffs);
}

FH_TEMPLATE void TYPED(scale_step)(const struct fh_line_panel *panel, int64_t at, int64_t left,
                                   T scale, enum fh_format format)
{
    V pair[2] = {TYPED(load)(panel->from, at, LANES, FH_AS_COMPUTED) * scale};
    if (left > LANES)
        pair[1] = TYPED(load)(panel->from, at + LANES, LANES, FH_AS_COMPUTED) * scale;
    TYPED(store_pair)(panel->to, at, left, pair, format, true, panel->streams);
}

FH_TEMPLATE void TYPED(scale_as)(struct fh_line_panel panel, const struct fh_affine *coeffs,
                                 enum fh_format format)
{
    for (int64_t line = 0; line < panel.lines; line++) {
        T scale = (T)coeffs[line].scale;
        int64_t at = 0;
        for (; at + 2 * LANES <= panel.length; at += 2 * LANES)
            TYPED(scale_step)(&panel, at, 2 * LANES, scale, format);
        if (at < panel.length)
            TYPED(scale_step)(&panel, at, panel.length - at, scale, format);
        panel.from += panel.from_pitch;
        panel.to += panel.to_pitch;
    }
}

static void TYPED(scale)(const struct fh_line_panel *panel, const struct fh_affine *coeffs)
{
    WITH_FORMAT(panel->to_format, TYPED(scale_as), *panel, coeffs);
}

struct TYPED(coeffs) {
    T prescale, shift, correction, scale;
    bool is_shifted; /* or else the first two change nothing, as for most lines */
};

FH_TEMPLATE struct TYPED(coeffs) TYPED(coeffs_of)(const struct fh_affine *given)
{
    return (struct TYPED(coeffs)){(T)given->prescale, (T)given->shift, (T)given->correction,
                                  (T)given->scale, given->prescale != 1 || given->shift != 0};
}

FH_TEMPLATE V TYPED(distance)(V x, struct TYPED(coeffs) coeffs)
{
    return coeffs.is_shifted ? x * coeffs.prescale - coeffs.shift : x;
}

FH_TEMPLATE void TYPED(moments_step)(V *totals, V *squares, const char *from, int64_t at,
                                     int64_t left, struct TYPED(coeffs) coeffs,
                                     enum fh_format format)
{
#pragma GCC unroll 16
    for (int i = 0; i < PARTS; i++, at += LANES, left -= LANES) {
        if (left <= 0)
            break;
        V distance = TYPED(distance)(TYPED(load)(from, at, left, format), coeffs);
        distance = TYPED(first)(distance, left, (V){0});
        totals[i] += distance;
        squares[i] += distance * distance;
    }
}

FH_TEMPLATE void TYPED(moments_as)(struct fh_moments *sums, struct fh_line_panel panel,
                                   const struct fh_affine *given, enum fh_format format)
{
    for (int64_t line = 0; line < panel.lines; line++, panel.from += panel.from_pitch) {
        struct TYPED(coeffs) coeffs = TYPED(coeffs_of)(&given[line]);
        V totals[PARTS] = {{0}}, squares[PARTS] = {{0}};
        int64_t at = 0;
        for (; at + FH_NORM_LANES <= panel.length; at += FH_NORM_LANES)
            TYPED(moments_step)(totals, squares, panel.from, at, FH_NORM_LANES, coeffs, format);
        TYPED(moments_step)(totals, squares, panel.from, at, panel.length - at, coeffs, format);
        sums[line].sum += TYPED(reduce_lanes)(totals, PARTS, false);
        sums[line].squares += TYPED(reduce_lanes)(squares, PARTS, false);
    }
}

static void TYPED(moments)(struct fh_moments *sums, const struct fh_line_panel *panel,
                           const struct fh_affine *coeffs)
{
    WITH_FORMAT(panel->from_format, TYPED(moments_as), sums, *panel, coeffs);
}

FH_TEMPLATE void TYPED(affine_step)(const struct fh_line_panel *panel, int64_t at, int64_t left,
                                    struct TYPED(coeffs) coeffs, struct fh_weight_bias params,
                                    bool is_tame, enum fh_format format)
{
    V pair[2] = {{0}};
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        int64_t from = at + i * LANES, count = left - i * LANES;
        if (count <= 0)
            break;
        V x = TYPED(load)(panel->from, from, count, format);
        pair[i] = (TYPED(distance)(x, coeffs) - coeffs.correction) * coeffs.scale;
        if (params.weight)
            pair[i] *= TYPED(load)(params.weight, from, count, params.format);
        if (params.bias)
            pair[i] += TYPED(load)(params.bias, from, count, params.format);
    }
    TYPED(store_pair)(panel->to, at, left, pair, format, is_tame, panel->streams);
}

/* The fast path: the whole steps of a line that is not shifted, and whose weight and bias are in
 * its format. */
FH_TEMPLATE int64_t TYPED(usual_steps)(const struct fh_line_panel *panel,
                                       struct TYPED(coeffs) coeffs, const char *weight,
                                       const char *bias, enum fh_format format)
{
    int64_t at = 0;
    coeffs.is_shifted = false;
#pragma GCC unroll 2
    for (; at + 2 * LANES <= panel->length; at += 2 * LANES) {
        fetch_ahead(panel->from, panel->from_ahead + at * WIDTH(format), 2 * LANES * WIDTH(format));
        TYPED(affine_step)
        (panel, at, 2 * LANES, coeffs, (struct fh_weight_bias){weight, bias, format}, true, format);
    }
    return at;
}

FH_TEMPLATE void TYPED(affine_as)(struct fh_line_panel panel, const struct fh_affine *given,
                                  struct fh_weight_bias params, enum fh_format format)
{
    const char *weight = params.weight, *bias = params.bias;
    params.format = params.format == format ? format : FH_AS_COMPUTED;
    for (int64_t line = 0; line < panel.lines; line++) {
        struct TYPED(coeffs) coeffs = TYPED(coeffs_of)(&given[line]);
        int64_t at = 0;
        if (weight && !coeffs.is_shifted && params.format == format && !isnan(coeffs.scale))
            at = bias ? TYPED(usual_steps)(&panel, coeffs, weight, bias, format)
                      : TYPED(usual_steps)(&panel, coeffs, weight, NULL, format);
        for (; at + 2 * LANES <= panel.length; at += 2 * LANES)
            TYPED(affine_step)(&panel, at, 2 * LANES, coeffs, params, false, format);
        if (at < panel.length)
            TYPED(affine_step)(&panel, at, panel.length - at, coeffs, params, false, format);
        panel.from += panel.from_pitch;
        panel.to += panel.to_pitch;
    }
}

static void TYPED(affine)(const struct fh_line_panel *panel, const struct fh_affine *coeffs,
                          const struct fh_weight_bias *params)
{
    WITH_FORMAT(panel->from_format, TYPED(affine_as), *panel, coeffs, *params);
}

#undef V
#undef LANES
#undef PARTS
#undef WIDTH
#undef WITH_FORMAT
#undef T
#undef TYPED
