/* The builder of a CTC loss or of its gradient. See plan/ctc.h, which orders the inputs. */
#pragma once

#include "ops/core/builders.h"

void fh_store_ctc(struct fh_call *call, struct fh_ctc ctc, fh_value out, fh_value log_alpha,
                  struct fh_list inputs);
