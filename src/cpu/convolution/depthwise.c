/* Depthwise convolution and its gradients. A thread transposes a patch of a few channels into its
 * scratch memory, sums there with a channel in each lane, and transposes the result back. */
#include "cpu/convolution/algorithms.h"
#include "cpu/machine/machine.h"
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"

enum {
    MOST_LANES = 16,
    LEAST_CHANNELS = 4,
    MOST_TAPS = FH_CONV_MAX_K_BLOCK,
    MOST_STRIDE = 4,
    PATCH_CELLS = 1024, /* of the result, or for the weights' gradient of y */
    PATCH_COLUMNS = 128,
    SOURCE_CELLS = 32 * PATCH_CELLS,
    MOST_PHASES = MOST_STRIDE * MOST_STRIDE,
};

struct scratch {
    float source[(SOURCE_CELLS + FH_DEPTHWISE_TILE) * MOST_LANES],
        patch[(PATCH_CELLS + FH_DEPTHWISE_TILE) * MOST_LANES];
    float filter[MOST_TAPS * MOST_LANES], weights[MOST_TAPS * MOST_LANES], bias[MOST_LANES];
    int32_t targets[PATCH_CELLS], windows[PATCH_CELLS + MOST_PHASES * FH_DEPTHWISE_TILE];
    int32_t taps[MOST_TAPS + FH_DEPTHWISE_TILE], tap_cells[MOST_TAPS];
};

_Static_assert(sizeof(struct scratch) <= FH_SCRATCH_BYTES, "a patch fits the scratch memory");

struct job {
    const struct fh_planar_convolution *own;
    const struct fh_patch_kernels *kernels;
    bool is_transposed;
    const struct fh_images *source, *patched;
    struct fh_images filters; /* one image, with a channel for each filter */
    int64_t taps;
    int64_t patch[2], patches[2]; /* their size and their number */
};

/* The sums of a patch of one size. The elements of a transposed convolution that are a stride apart
 * meet the same taps, and are one phase. Other convolutions have one phase. */
struct phases {
    int64_t sizes[2];
    int count;
    struct fh_depthwise_sums each[MOST_PHASES];
};

/* How many elements before its own a transposed convolution's patch reads. */
static int64_t lead_of(const struct fh_planar_convolution *own, int axis)
{
    int64_t reach = (own->w.sizes[axis] - 1) * own->dilation[axis];
    return fh_divide_up(fh_max(0, reach - own->padding[axis]), own->stride[axis]);
}

static struct fh_rectangle source_of(const struct job *job, struct fh_rectangle patch)
{
    const struct fh_planar_convolution *own = job->own;
    for (int axis = 0; axis < 2; axis++) {
        int64_t stride = own->stride[axis], last = patch.sizes[axis] - 1;
        if (job->is_transposed) {
            patch.first[axis] = patch.first[axis] / stride - lead_of(own, axis);
            patch.sizes[axis] = lead_of(own, axis) + (last + own->padding[axis]) / stride + 1;
        } else {
            patch.first[axis] = patch.first[axis] * stride - own->padding[axis];
            patch.sizes[axis] = last * stride + (own->w.sizes[axis] - 1) * own->dilation[axis] + 1;
        }
    }
    return patch;
}

/* Where in the source a phase's first element meets a tap, or -1 if it never does. */
static int64_t place_of_tap(const struct job *job, int axis, int64_t phase, int64_t tap)
{
    const struct fh_planar_convolution *own = job->own;
    if (!job->is_transposed)
        return tap * own->dilation[axis];
    int64_t place = phase + own->padding[axis] - tap * own->dilation[axis];
    return place % own->stride[axis] == 0 ? lead_of(own, axis) + place / own->stride[axis] : -1;
}

static void list_phases(const struct job *job, struct fh_rectangle patch, struct phases *phases,
                        struct scratch *scratch)
{
    static const int64_t ones[] = {1, 1};
    const struct fh_planar_convolution *own = job->own;
    const int64_t *gaps = job->is_transposed ? own->stride : ones,
                  *steps = job->is_transposed ? ones : own->stride;
    int64_t lanes = job->kernels->lanes, pitch = source_of(job, patch).sizes[FH_ACROSS], taps = 0;
    int32_t *targets = scratch->targets, *windows = scratch->windows;
    memcpy(phases->sizes, patch.sizes, sizeof patch.sizes);
    phases->count = (int)(gaps[FH_DOWN] * gaps[FH_ACROSS]);
    for (int i = 0; i < phases->count; i++) {
        int64_t top = i / gaps[FH_ACROSS], left = i % gaps[FH_ACROSS], first = taps, count = 0;
        for (int64_t row = 0; row < own->w.sizes[FH_DOWN]; row++)
            for (int64_t column = 0; column < own->w.sizes[FH_ACROSS]; column++) {
                int64_t y = place_of_tap(job, FH_DOWN, top, row),
                        x = place_of_tap(job, FH_ACROSS, left, column);
                if (y < 0 || x < 0)
                    continue;
                scratch->taps[taps] = (int32_t)((y * pitch + x) * lanes);
                scratch->tap_cells[taps++] =
                    (int32_t)((row * own->w.sizes[FH_ACROSS] + column) * lanes);
            }
        for (int64_t row = top, y = 0; row < patch.sizes[FH_DOWN];
             row += gaps[FH_DOWN], y += steps[FH_DOWN])
            for (int64_t column = left, x = 0; column < patch.sizes[FH_ACROSS];
                 column += gaps[FH_ACROSS], x += steps[FH_ACROSS]) {
                targets[count] = (int32_t)((row * patch.sizes[FH_ACROSS] + column) * lanes);
                windows[count++] = (int32_t)((y * pitch + x) * lanes);
            }
        memset(windows + count, 0, FH_DEPTHWISE_TILE * sizeof *windows);
        phases->each[i] =
            (struct fh_depthwise_sums){targets,      windows,      scratch->taps + first,
                                       count,        taps - first, scratch->weights + first * lanes,
                                       scratch->bias};
        targets += count;
        windows += count + FH_DEPTHWISE_TILE;
    }
    memset(scratch->taps + taps, 0, FH_DEPTHWISE_TILE * sizeof *scratch->taps);
}

/* Loads the source of a patch, which `number` counts through the batch, and lists its sums. */
static struct fh_rectangle begin_patch(const struct job *job, int64_t channel, int64_t number,
                                       struct phases *phases, struct scratch *scratch)
{
    struct fh_rectangle patch;
    for (int axis = FH_ACROSS; axis >= FH_DOWN; number /= job->patches[axis--]) {
        patch.first[axis] = number % job->patches[axis] * job->patch[axis];
        patch.sizes[axis] = fh_min(job->patch[axis], job->patched->sizes[axis] - patch.first[axis]);
    }
    patch.image = number;
    if (memcmp(phases->sizes, patch.sizes, sizeof patch.sizes) != 0)
        list_phases(job, patch, phases, scratch);
    fh_load_cells(scratch->source, job->source, channel, source_of(job, patch));
    return patch;
}

/* In the order of the phases' taps. */
static void load_weights(const struct job *job, int64_t channel, struct scratch *scratch)
{
    int64_t lanes = job->kernels->lanes;
    fh_load_bias(scratch->bias, &job->own->bias, channel);
    fh_load_images(job->is_transposed ? scratch->filter : scratch->weights, &job->filters, channel,
                   (struct fh_range){0, 1});
    for (int64_t i = 0; job->is_transposed && i < job->taps; i++)
        memcpy(scratch->weights + i * lanes, scratch->filter + scratch->tap_cells[i],
               (size_t)lanes * sizeof(float));
}

static bool can_slide(const struct job *job)
{
    const struct fh_planar_convolution *own = job->own;
    int64_t width = own->w.sizes[FH_ACROSS];
    for (int axis = 0; axis < 2; axis++)
        if (own->stride[axis] != 1 || own->dilation[axis] != 1 ||
            own->padding[axis] >= own->w.sizes[axis])
            return false;
    return job->kernels->slide && (width == 3 || width == 5 || width == 7);
}

static void sum_patch(const struct job *job, const struct phases *phases, struct scratch *scratch)
{
    const int64_t *filter = job->own->w.sizes;
    if (can_slide(job))
        job->kernels->slide(scratch->patch, scratch->source,
                            &(struct fh_sliding_sums){phases->sizes[FH_DOWN],
                                                      phases->sizes[FH_ACROSS], filter[FH_DOWN],
                                                      filter[FH_ACROSS], job->is_transposed,
                                                      scratch->weights, scratch->bias});
    else
        for (int phase = 0; phase < phases->count; phase++)
            job->kernels->depthwise(scratch->patch, scratch->source, &phases->each[phase]);
}

static void make_patches(void *data, int64_t begin, int64_t end)
{
    const struct job *job = data;
    struct scratch *scratch = (struct scratch *)fh_borrow_scratch();
    struct phases phases = {.count = 0};
    int64_t in_image = job->patches[FH_DOWN] * job->patches[FH_ACROSS],
            groups = fh_divide_up(job->filters.channels, job->kernels->lanes);
    for (int64_t i = begin; i < end; i++) {
        int64_t channel = i / in_image % groups * job->kernels->lanes;
        struct fh_rectangle patch = begin_patch(
            job, channel, i / in_image / groups * in_image + i % in_image, &phases, scratch);
        if (i == begin || i % in_image == 0)
            load_weights(job, channel, scratch);
        sum_patch(job, &phases, scratch);
        fh_store_cells(scratch->patch, job->patched, channel, patch);
    }
    fh_return_scratch((char *)scratch);
}

/* The same sums, in which the taps and the windows change places and y's gradient is the weights.
 */
static void make_filters(void *data, int64_t begin, int64_t end)
{
    const struct job *job = data;
    struct scratch *scratch = (struct scratch *)fh_borrow_scratch();
    struct phases phases = {.count = 0};
    int64_t lanes = job->kernels->lanes,
            patches = job->patched->batch * job->patches[FH_DOWN] * job->patches[FH_ACROSS];
    for (int64_t channel = begin * lanes; channel < end * lanes; channel += lanes) {
        memset(scratch->filter, 0, (size_t)(job->taps * lanes) * sizeof(float));
        for (int64_t i = 0; i < patches; i++) {
            struct fh_rectangle patch = begin_patch(job, channel, i, &phases, scratch);
            struct fh_depthwise_sums sums = {scratch->tap_cells, scratch->taps,
                                             scratch->windows,   job->taps,
                                             phases.each->count, .weights = scratch->patch};
            fh_load_cells(scratch->patch, job->patched, channel, patch);
            job->kernels->depthwise(scratch->filter, scratch->source, &sums);
        }
        fh_store_images(scratch->filter, &job->filters, channel, (struct fh_range){0, 1});
    }
    fh_return_scratch((char *)scratch);
}

static struct job job_of(const struct fh_planar_convolution *own)
{
    bool is_transposed = own->direction == FH_CONV_INPUT_GRADIENT;
    struct job job = {own,
                      NULL,
                      is_transposed,
                      is_transposed ? &own->y : &own->x,
                      is_transposed ? &own->x : &own->y,
                      fh_swapped(own->w),
                      .taps = own->w.sizes[FH_DOWN] * own->w.sizes[FH_ACROSS]};
    /* Every patch of a transposed convolution starts with the same phase. */
    int64_t down = is_transposed ? own->stride[FH_DOWN] : 1,
            across = is_transposed ? own->stride[FH_ACROSS] : 1,
            rows = fh_divide_up(job.patched->sizes[FH_DOWN], down),
            columns = fh_divide_up(job.patched->sizes[FH_ACROSS], across);
    columns = fh_even_part(columns, fh_max(PATCH_COLUMNS, PATCH_CELLS / (rows * down)) / across);
    job.patch[FH_ACROSS] = columns * across;
    job.patch[FH_DOWN] = fh_even_part(rows, PATCH_CELLS / job.patch[FH_ACROSS] / down) * down;
    for (int axis = 0; axis < 2; axis++)
        job.patches[axis] = fh_divide_up(job.patched->sizes[axis], job.patch[axis]);
    return job;
}

bool fh_suits_depthwise(const struct fh_planar_convolution *own)
{
    if (own->x.channels < LEAST_CHANNELS || own->stride[FH_DOWN] > MOST_STRIDE ||
        own->stride[FH_ACROSS] > MOST_STRIDE)
        return false;
    struct job job = job_of(own);
    struct fh_rectangle source =
        source_of(&job, (struct fh_rectangle){.sizes = {job.patch[0], job.patch[1]}});
    return job.taps <= MOST_TAPS && source.sizes[FH_DOWN] <= SOURCE_CELLS / source.sizes[FH_ACROSS];
}

void fh_convolve_depthwise(const struct fh_planar_convolution *own, int threads)
{
    struct job job = job_of(own);
    job.kernels = fh_machine.kernels->patches;
    int64_t groups = fh_divide_up(own->x.channels, job.kernels->lanes);
    if (own->direction == FH_CONV_WEIGHT_GRADIENT)
        fh_parallel_for(groups, threads, make_filters, &job);
    else
        fh_parallel_for(own->x.batch * groups * job.patches[FH_DOWN] * job.patches[FH_ACROSS],
                        threads, make_patches, &job);
}
