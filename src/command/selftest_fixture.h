/* What the cases of `foothill selftest` are written with. */
#pragma once

#include "aclnn/aclnn_base.h"
#include "plan/step.h"

enum { MOST_OUTPUTS = 12, MOST_BLOCKS = 48 };

struct output {
    aclTensor *tensor;
    aclDataType dtype;
    void *address;
    int64_t count;
    char *values; /* on the host, once the case has ended */
};

/* One run of one case. */
struct fixture {
    struct fh_text failure; /* the first, after which nothing more runs */
    uint64_t kinds;         /* a bit for each kind of step that has run */
    int output_count, block_count;
    struct output outputs[MOST_OUTPUTS];
    void *blocks[MOST_BLOCKS];
    uint64_t draws, workspace_bytes;
    aclOpExecutor *executor;
};

struct selftest_case {
    const char *name;
    void (*run)(struct fixture *fixture, aclDataType dtype);
    fh_dtype_set dtypes;
};

/* Ends with an empty case. */
extern const struct selftest_case selftest_cases[];

struct numbers {
    int count;
    const int64_t *items;
};

#define NUMBERS(...)                                                                               \
    ((struct numbers){FH_COUNT_OF(((int64_t[]){__VA_ARGS__})), (int64_t[]){__VA_ARGS__}})

/* Uniform in [least, most), and the same on every run. */
aclTensor *drawn(struct fixture *fixture, aclDataType dtype, double least, double most,
                 struct numbers shape);
aclTensor *listed(struct fixture *fixture, aclDataType dtype, struct numbers values,
                  struct numbers shape);
/* A tensor of zeros, whose values at the end are compared. */
aclTensor *output(struct fixture *fixture, aclDataType dtype, struct numbers shape);
/* The transpose of the last two axes of a new tensor. */
aclTensor *drawn_transposed(struct fixture *fixture, aclDataType dtype, struct numbers shape);

/* Notes a failure, with the library's message. */
bool succeeds(struct fixture *fixture, int status);

typedef aclnnStatus (*second_phase)(void *, uint64_t, aclOpExecutor *, aclrtStream);
void launch(struct fixture *fixture, aclnnStatus planned, second_phase run);

/* Downloads the outputs, and frees the device's memory. */
void end_case(struct fixture *fixture);
