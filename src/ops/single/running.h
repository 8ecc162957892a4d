/* The state of a single operator's call, which the engine and the readers share. */
#pragma once

#include "ops/single/request.h"
#include "ops/single/table.h"

/* A tensor is read when its entry first asks for it. */
struct fh_read {
    fh_value value;
    fh_value stand_in; /* for an output, a temporary of another dtype that is stored into it */
    aclTensor *handle;
    const struct fh_strided *part; /* only while it is being read */
};

struct fh_running {
    struct fh_call call;
    const struct fh_single_request *request;
    struct fh_read *inputs, *outputs;
    char *const *input_names, *const *output_names;
};

static inline struct fh_running *fh_running(struct fh_call *call)
{
    return (struct fh_running *)call;
}

/* NULL if the call has failed or the input is absent, which fails it unless FH_OPTIONAL. */
const struct fh_single_tensor *fh_find_input(struct fh_call *call, int position, unsigned use);
const char *fh_input_name(const struct fh_call *call, int position);

int fh_check_buffer(const char *name, const struct fh_single_tensor *tensor, int64_t bytes);
int fh_find_host_view(const char *name, const struct fh_single_tensor *tensor,
                      struct fh_view *view);

int fh_run_row(const struct fh_single_operator *row, const struct fh_single_request *request,
               aclrtStream stream);
