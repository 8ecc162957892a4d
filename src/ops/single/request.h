/* One call of the single-operator API, with its handles resolved. */
#pragma once

#include "acl/acl_op.h"
#include "base/compiler.h"

enum { FH_MOST_DESC_RANK = 32 };

struct fh_desc_shape {
    int rank;
    int64_t dims[FH_MOST_DESC_RANK];
};

struct fh_tensor_desc {
    aclDataType dtype;
    aclFormat format, storage_format;
    struct fh_desc_shape shape, storage_shape;
    bool is_on_host;
    char *name;
};

struct fh_data_buffer {
    void *data;
    size_t bytes;
};

/* Bools and dtypes are integers, one number is a list of one, and a list of lists is flat. */
struct fh_attribute {
    struct fh_attribute *next;
    char *name;
    enum fh_attribute_kind { FH_OF_INTEGERS, FH_OF_FLOATS, FH_OF_TEXT } kind;
    int64_t size;
    void *items;
};

struct fh_single_tensor {
    struct fh_tensor_desc *desc;
    struct fh_data_buffer buffer;
};

struct fh_single_request {
    const char *type;
    int input_count, output_count;
    const struct fh_single_tensor *inputs, *outputs;
    const struct fh_attribute *attributes;
    bool sets_shapes; /* of the outputs whose shape the data decides */
};

FH_SHARED int fh_run_single_operator(const struct fh_single_request *request, aclrtStream stream);

/* The operators' names, in order. NULL past the last. */
FH_SHARED const char *fh_single_operator_name(int position);

enum fh_atb_operation {
    FH_ATB_RESHAPE_AND_CACHE,
    FH_ATB_LINEAR,
    FH_ATB_ROPE,
    FH_ATB_PAGED_ATTENTION,
};

FH_SHARED int fh_run_atb_operation(enum fh_atb_operation operation,
                                   const struct fh_single_request *request, aclrtStream stream);
