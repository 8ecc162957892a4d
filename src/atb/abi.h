/*
 * What the torch-npu wheel passes to libatb.so, as its call sites and the bytes of its calls show.
 * The library is C++ there, so its objects begin with a table of functions, and its functions have
 * mangled names.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct atb_tensor {
    int32_t dtype, format;
    int64_t dims[8];
    uint64_t rank;
    void *device_data, *host_data;
    uint64_t bytes;
};

struct atb_tensors {
    uint64_t unused, count;
    struct atb_tensor items[64];
    char unknown[112];
};

struct atb_pack {
    struct atb_tensors inputs, outputs;
};

_Static_assert(sizeof(struct atb_tensor) == 104, "as the wheel has it");
_Static_assert(offsetof(struct atb_pack, outputs.count) == 6792, "as the wheel has it");

struct atb_paged_attention_parameters {
    int32_t heads;
    float scale;
    int32_t key_heads;
};

struct atb_context;
struct atb_operation;

struct atb_context_functions {
    void *unused[2];
    int (*set_stream)(struct atb_context *context, void *stream);
};

struct atb_operation_functions {
    void *unused[6];
    int (*set_up)(struct atb_operation *operation, const struct atb_pack *pack,
                  uint64_t *workspace_bytes, struct atb_context *context);
    int (*execute)(struct atb_operation *operation, const struct atb_pack *pack, void *workspace,
                   uint64_t workspace_bytes, struct atb_context *context);
};

#define ATB_CREATE(parameters)                                                                     \
    "_ZN3atb15CreateOperationINS_5infer" parameters "EEEiRKT_PPNS_9OperationE"
