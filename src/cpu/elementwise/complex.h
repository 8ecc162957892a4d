#pragma once

#include "cpu/kernels/groups.h"

/* As a kernel for COMPLEX128 would, one element at a time. */
void fh_run_complex(enum fh_formula formula, char *to, const struct fh_group_inputs *inputs,
                    int64_t groups);
