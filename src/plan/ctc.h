/* A whole CTC loss, or its gradient, as PyTorch defines them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The output is the losses, or the gradient of the log-probabilities. The loss writes log alpha,
 * and the gradient reads it. The offsets and lengths are INT64, with one for each sequence. */
enum {
    FH_CTC_LOG_ALPHA = 1,  /* [batch, frames, at least 2 * max_target_length + 1] */
    FH_CTC_LOG_PROBS,      /* [frames, batch, classes] */
    FH_CTC_TARGETS,        /* a vector or a matrix */
    FH_CTC_TARGET_OFFSETS, /* among the targets' elements, in row-major order */
    FH_CTC_TARGET_LENGTHS,
    FH_CTC_INPUT_LENGTHS,
    FH_CTC_LOSSES, /* only a gradient has these two */
    FH_CTC_GRAD_LOSSES,
};

struct fh_ctc {
    bool is_gradient, zeroes_infinity;
    int64_t blank, max_target_length;
};
