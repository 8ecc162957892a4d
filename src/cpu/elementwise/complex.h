#pragma once

#include "cpu/kernels/groups.h"

/* For COMPLEX128, on any instruction set. They never stream. */
extern const fh_formula_kernel fh_complex_kernels[FH_FORMULA_COUNT];
