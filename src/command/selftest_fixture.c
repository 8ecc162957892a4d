#include "command/selftest_fixture.h"

#include <stdlib.h>

#include "acl/acl.h"
#include "math/number.h"
#include "math/random.h"
#include "meta/executor.h"

bool succeeds(struct fixture *fixture, int status)
{
    if (status != 0 && !fixture->failure.chars[0]) {
        const char *message = aclGetRecentErrMsg();
        fh_append(&fixture->failure, "%s", message ? message : "there is not enough memory");
    }
    return !fixture->failure.chars[0];
}

static void *device_memory(struct fixture *fixture, size_t bytes)
{
    FH_ASSERT(fixture->block_count < MOST_BLOCKS);
    void **block = &fixture->blocks[fixture->block_count];
    if (!succeeds(fixture, aclrtMalloc(block, bytes, ACL_MEM_MALLOC_HUGE_FIRST)))
        return NULL;
    fixture->block_count++;
    return *block;
}

struct source {
    double least, most;
    const int64_t *values; /* or NULL to draw them */
    bool is_transposed;
};

static struct output new_tensor(struct fixture *fixture, aclDataType dtype, struct numbers shape,
                                struct source source)
{
    int64_t strides[FH_MAX_RANK], count = 1, width = fh_dtype_width(dtype);
    for (int i = shape.count - 1; i >= 0; i--) {
        int axis = source.is_transposed && i >= shape.count - 2 ? 2 * shape.count - 3 - i : i;
        strides[axis] = count;
        count *= shape.items[axis];
    }
    size_t bytes = (size_t)(count * width);
    char *values = malloc(bytes);
    void *address = succeeds(fixture, !values) ? device_memory(fixture, bytes) : NULL;
    for (int64_t i = 0; values && address && i < count; i++) {
        double unit = fh_random_double(fh_philox(0, 0, fixture->draws++));
        double value = source.values ? (double)source.values[i]
                                     : source.least + unit * (source.most - source.least);
        fh_store_number(dtype, values + i * width,
                        fh_double_number(fh_dtype_in(dtype, FH_INEXACT) ? value : floor(value), 0));
    }
    if (address)
        succeeds(fixture, aclrtMemcpy(address, bytes, values, bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    free(values);
    return (struct output){aclCreateTensor(shape.items, shape.count, dtype, strides, 0,
                                           ACL_FORMAT_ND, &count, 1, address),
                           dtype, address, count, NULL};
}

aclTensor *drawn(struct fixture *fixture, aclDataType dtype, double least, double most,
                 struct numbers shape)
{
    return new_tensor(fixture, dtype, shape, (struct source){.least = least, .most = most}).tensor;
}

aclTensor *drawn_transposed(struct fixture *fixture, aclDataType dtype, struct numbers shape)
{
    return new_tensor(fixture, dtype, shape, (struct source){-2, 2, .is_transposed = true}).tensor;
}

aclTensor *listed(struct fixture *fixture, aclDataType dtype, struct numbers values,
                  struct numbers shape)
{
    return new_tensor(fixture, dtype, shape, (struct source){.values = values.items}).tensor;
}

aclTensor *output(struct fixture *fixture, aclDataType dtype, struct numbers shape)
{
    FH_ASSERT(fixture->output_count < MOST_OUTPUTS);
    struct output *own = &fixture->outputs[fixture->output_count++];
    *own = new_tensor(fixture, dtype, shape, (struct source){0});
    return own->tensor;
}

void launch(struct fixture *fixture, aclnnStatus planned, second_phase run)
{
    if (!succeeds(fixture, planned))
        return;
    uint64_t bytes = fixture->workspace_bytes;
    void *workspace = bytes > 0 ? device_memory(fixture, bytes) : NULL;
    fixture->kinds |= fh_kinds_of_steps(fixture->executor);
    if (succeeds(fixture, 0))
        succeeds(fixture, run(workspace, bytes, fixture->executor, NULL));
}

/* The data may have made an output shorter. */
static int64_t count_of(const struct output *own)
{
    int64_t *dims, count = 1;
    uint64_t rank;
    if (aclGetViewShape(own->tensor, &dims, &rank) != 0)
        return own->count;
    for (uint64_t axis = 0; axis < rank; axis++)
        count *= dims[axis];
    return count;
}

void end_case(struct fixture *fixture)
{
    succeeds(fixture, aclrtSynchronizeStream(NULL));
    for (int i = 0; i < fixture->output_count && succeeds(fixture, 0); i++) {
        struct output *own = &fixture->outputs[i];
        size_t bytes = (size_t)(own->count * fh_dtype_width(own->dtype));
        own->count = count_of(own);
        own->values = malloc(bytes);
        succeeds(fixture, !own->values || aclrtMemcpy(own->values, bytes, own->address, bytes,
                                                      ACL_MEMCPY_DEVICE_TO_HOST));
    }
    while (fixture->block_count > 0)
        aclrtFree(fixture->blocks[--fixture->block_count]);
}
