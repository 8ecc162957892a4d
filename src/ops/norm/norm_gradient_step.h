/* The builder of a norm's gradients. See plan/norm_gradient.h, which orders the two lists. */
#pragma once

#include "ops/core/builders.h"

void fh_store_norm_gradients(struct fh_call *call, enum fh_norm_gradient norm, unsigned axes,
                             struct fh_list gradients, struct fh_list inputs,
                             fh_decomposition decompose);
