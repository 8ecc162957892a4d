/* Generates text with GPT-2, doing all its arithmetic through aclnn calls. gpt2.py runs it.
 *
 * Usage: gpt2 COUNT TOKEN... <WEIGHTS
 * Prints the COUNT most likely tokens to follow, one on a line, and then the seconds that they
 * took. WEIGHTS is a `struct config`, then the floats that read_model takes, in order. */
#include <math.h>
#include <time.h>

#include "acl/acl.h"
#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_addmm.h"
#include "aclnnop/aclnn_argmax.h"
#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_embedding.h"
#include "aclnnop/aclnn_fill_scalar.h"
#include "aclnnop/aclnn_gelu.h"
#include "aclnnop/aclnn_layer_norm.h"
#include "aclnnop/aclnn_matmul.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_softmax.h"
#include "aclnnop/aclnn_triu.h"

enum { MOST_LAYERS = 64, MOST_BUFFERS = 14 * MOST_LAYERS + 16, MOST_TENSORS = 8 };

static struct config {
    int64_t vocabulary, positions, width, hidden, heads, layers;
    double epsilon;
} config;

/* A linear layer's weight has a row for each output. */
struct affine {
    float *weight, *bias;
};

static struct {
    float *token_embedding, *position_embedding;
    struct layer {
        struct affine attention_norm, attention_in, attention_out, mlp_norm, mlp_in, mlp_out;
        float *keys, *values; /* the cache: heads x length x head width */
    } layers[MOST_LAYERS];
    struct affine final_norm;
} model;

/* The text's greatest length, and room for a pass over that much of it. */
static int64_t length, *tokens;
static float *state, *normed, *wide, *update, *scores, *mask, *logits;

static aclrtStream stream;
static aclScalar *one, *scale;
static aclIntArray *last_axis;

/* Plumbing */

static void require(bool holds, const char *problem)
{
    if (holds)
        return;
    fprintf(stderr, "gpt2: %s\n", problem ? problem : aclGetRecentErrMsg());
    exit(EXIT_FAILURE);
}

static void check(int status)
{
    require(status == 0, NULL);
}

static void *buffers[MOST_BUFFERS];
static int buffer_count;

static void *allocate(int64_t bytes)
{
    check(aclrtMalloc(&buffers[buffer_count], (size_t)bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    return buffers[buffer_count++];
}

static float *new_floats(int64_t count)
{
    return allocate(count * (int64_t)sizeof(float));
}

/* Descriptors last until the next launch. */
static aclTensor *tensors[MOST_TENSORS];
static int tensor_count;

static aclTensor *describe(void *data, aclDataType dtype, int rank, const int64_t *dims,
                           const int64_t *strides)
{
    return tensors[tensor_count++] = aclCreateTensor(dims, (uint64_t)rank, dtype, strides, 0,
                                                     ACL_FORMAT_ND, dims, (uint64_t)rank, data);
}

static aclTensor *vector(void *data, aclDataType dtype, int64_t count)
{
    return describe(data, dtype, 1, &count, NULL);
}

static aclTensor *matrix(float *data, int64_t rows, int64_t columns)
{
    return describe(data, ACL_FLOAT, 2, (int64_t[]){rows, columns}, NULL);
}

static aclTensor *transposed(float *data, int64_t rows, int64_t columns)
{
    return describe(data, ACL_FLOAT, 2, (int64_t[]){columns, rows}, (int64_t[]){1, columns});
}

/* A matrix for each head. */
static aclTensor *by_head(float *data, int64_t rows, int64_t columns, int64_t head_stride,
                          int64_t row_stride, int64_t column_stride)
{
    return describe(data, ACL_FLOAT, 3, (int64_t[]){config.heads, rows, columns},
                    (int64_t[]){head_stride, row_stride, column_stride});
}

static void *workspace;
static uint64_t workspace_room, workspace_size;
static aclOpExecutor *executor;

static void launch(aclnnStatus (*second_phase)(void *, uint64_t, aclOpExecutor *, aclrtStream))
{
    if (workspace_size > workspace_room) {
        check(workspace ? aclrtFreeWithDevSync(workspace) : 0);
        check(aclrtMalloc(&workspace, workspace_room = 2 * workspace_size,
                          ACL_MEM_MALLOC_HUGE_FIRST));
    }
    check(second_phase(workspace, workspace_size, executor, stream));
    while (tensor_count > 0)
        check(aclDestroyTensor(tensors[--tensor_count]));
}

#define RUN(operator, ...)                                                                         \
    (check(operator##GetWorkspaceSize(__VA_ARGS__, &workspace_size, &executor)), launch(operator))

/* The model */

static void layer_norm(float *out, float *in, int64_t rows, struct affine norm)
{
    int64_t width = config.width;
    RUN(aclnnLayerNorm, matrix(in, rows, width), last_axis, vector(norm.weight, ACL_FLOAT, width),
        vector(norm.bias, ACL_FLOAT, width), config.epsilon, matrix(out, rows, width), NULL, NULL);
}

static void linear(float *out, int64_t outputs, float *in, int64_t inputs, int64_t rows,
                   struct affine layer)
{
    aclTensor *weight = transposed(layer.weight, outputs, inputs);
    if (layer.bias)
        RUN(aclnnAddmm, vector(layer.bias, ACL_FLOAT, outputs), matrix(in, rows, inputs), weight,
            one, one, matrix(out, rows, outputs), 0);
    else
        RUN(aclnnMatmul, matrix(in, rows, inputs), weight, matrix(out, rows, outputs), 0);
}

static void add_to_state(float *addend, int64_t rows)
{
    RUN(aclnnInplaceAdd, matrix(state, rows, config.width), matrix(addend, rows, config.width),
        one);
}

static void attend(const struct layer *layer, int64_t past, int64_t count)
{
    int64_t width = config.width, size = width / config.heads, seen = past + count,
            cached = length * size;
    layer_norm(normed, state, count, layer->attention_norm);
    /* Each row of `wide` gets a query, a key and a value. */
    linear(wide, 3 * width, normed, width, count, layer->attention_in);
    RUN(aclnnInplaceCopy, by_head(layer->keys + past * size, count, size, cached, size, 1),
        by_head(wide + width, count, size, size, 3 * width, 1));
    RUN(aclnnInplaceCopy, by_head(layer->values + past * size, count, size, cached, size, 1),
        by_head(wide + 2 * width, count, size, size, 3 * width, 1));

    RUN(aclnnMatmul, by_head(wide, count, size, size, 3 * width, 1),
        by_head(layer->keys, size, seen, cached, 1, size),
        by_head(scores, count, seen, count * seen, seen, 1), 0);
    RUN(aclnnInplaceMuls, matrix(scores, config.heads * count, seen), scale);
    if (count > 1)
        RUN(aclnnInplaceAdd, by_head(scores, count, seen, count * seen, seen, 1),
            matrix(mask, count, seen), one);
    RUN(aclnnSoftmax, matrix(scores, config.heads * count, seen), -1,
        matrix(scores, config.heads * count, seen));
    RUN(aclnnMatmul, by_head(scores, count, seen, count * seen, seen, 1),
        by_head(layer->values, seen, size, cached, size, 1),
        by_head(normed, count, size, size, width, 1), 0);
    linear(update, width, normed, width, count, layer->attention_out);
    add_to_state(update, count);
}

static void feed_forward(const struct layer *layer, int64_t count)
{
    layer_norm(normed, state, count, layer->mlp_norm);
    linear(wide, config.hidden, normed, config.width, count, layer->mlp_in);
    RUN(aclnnGelu, matrix(wide, count, config.hidden), matrix(wide, count, config.hidden));
    linear(update, config.width, wide, config.hidden, count, layer->mlp_out);
    add_to_state(update, count);
}

/* Reads `count` tokens after the `past` ones that the cache holds, and appends the likeliest next.
 */
static int64_t predict(int64_t past, int64_t count)
{
    int64_t width = config.width, next;
    RUN(aclnnEmbedding, matrix(model.token_embedding, config.vocabulary, width),
        vector(tokens + past, ACL_INT64, count), matrix(state, count, width));
    add_to_state(model.position_embedding + past * width, count);
    for (int i = 0; i < config.layers; i++) {
        attend(&model.layers[i], past, count);
        feed_forward(&model.layers[i], count);
    }
    layer_norm(normed, state + (count - 1) * width, 1, model.final_norm);
    linear(logits, config.vocabulary, normed, width, 1,
           (struct affine){model.token_embedding, NULL});
    RUN(aclnnArgMax, matrix(logits, 1, config.vocabulary), -1, false,
        vector(tokens + past + count, ACL_INT64, 1));
    check(aclrtSynchronizeStream(stream));
    check(aclrtMemcpy(&next, sizeof next, tokens + past + count, sizeof next,
                      ACL_MEMCPY_DEVICE_TO_HOST));
    return next;
}

/* Setting up */

static float *read_floats(int64_t count)
{
    size_t bytes = (size_t)count * sizeof(float);
    float *host = malloc(bytes), *device = new_floats(count);
    require(host && fread(host, bytes, 1, stdin) == 1, "the weights end too soon");
    check(aclrtMemcpy(device, bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    free(host);
    return device;
}

static struct affine read_affine(int64_t outputs, int64_t inputs)
{
    float *weight = read_floats(outputs * inputs);
    return (struct affine){weight, read_floats(outputs)};
}

static void read_model(void)
{
    int64_t width = config.width;
    model.token_embedding = read_floats(config.vocabulary * width);
    model.position_embedding = read_floats(config.positions * width);
    for (struct layer *layer = model.layers; layer < model.layers + config.layers; layer++) {
        layer->attention_norm = read_affine(width, 1);
        layer->attention_in = read_affine(3 * width, width);
        layer->attention_out = read_affine(width, width);
        layer->mlp_norm = read_affine(width, 1);
        layer->mlp_in = read_affine(config.hidden, width);
        layer->mlp_out = read_affine(width, config.hidden);
        layer->keys = new_floats(length * width);
        layer->values = new_floats(length * width);
    }
    model.final_norm = read_affine(width, 1);
}

static aclScalar *new_scalar(double value)
{
    return aclCreateScalar(&value, ACL_DOUBLE);
}

static void prepare_prompt(char **words, int64_t count)
{
    tokens = allocate(length * (int64_t)sizeof *tokens);
    for (int64_t i = 0; i < count; i++) {
        int64_t token = strtoll(words[i], NULL, 10);
        check(
            aclrtMemcpy(tokens + i, sizeof token, &token, sizeof token, ACL_MEMCPY_HOST_TO_DEVICE));
    }
    state = new_floats(count * config.width);
    normed = new_floats(count * config.width);
    update = new_floats(count * config.width);
    wide = new_floats(count * (3 * config.width + config.hidden));
    scores = new_floats(config.heads * count * length);
    logits = new_floats(config.vocabulary);

    /* No token of the prompt may look at a later one. */
    aclScalar *never = new_scalar(-INFINITY);
    mask = new_floats(count * count);
    RUN(aclnnInplaceFillScalar, matrix(mask, count, count), never);
    RUN(aclnnInplaceTriu, matrix(mask, count, count), 1);
    check(aclDestroyScalar(never));
}

static double seconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int main(int word_count, char **words)
{
    int64_t prompt = word_count - 2;
    require(prompt > 0, "usage: gpt2 COUNT TOKEN... <WEIGHTS");
    require(fread(&config, sizeof config, 1, stdin) == 1 && config.layers <= MOST_LAYERS,
            "the weights are not those of a GPT-2");
    length = prompt + strtoll(words[1], NULL, 10);
    require(length > prompt && length <= config.positions,
            "the text must grow, and fit the model's positions");

    check(aclInit(NULL) || aclrtSetDevice(0) || aclrtCreateStream(&stream));
    one = new_scalar(1);
    scale = new_scalar(sqrt((double)config.heads / (double)config.width));
    last_axis = aclCreateIntArray(&config.width, 1);
    read_model();
    prepare_prompt(words + 2, prompt);

    double start = seconds();
    for (int64_t past = 0, count = prompt; past + count < length; past += count, count = 1) {
        printf("%lld\n", (long long)predict(past, count));
        fflush(stdout);
    }
    printf("%f\n", seconds() - start);

    while (buffer_count > 0)
        check(aclrtFree(buffers[--buffer_count]));
    check(workspace ? aclrtFree(workspace) : 0);
    check(aclDestroyScalar(one) || aclDestroyScalar(scale) || aclDestroyIntArray(last_axis));
    check(aclrtDestroyStream(stream) || aclrtResetDevice(0) || aclFinalize());
    return 0;
}
