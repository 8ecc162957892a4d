/* Arithmetic that the operators on lists share, checked and stored. */
#pragma once

#include "ops/core/pointwise.h"

/* left + alpha * right. `formula` is FH_ADD, or FH_SUB for the difference. */
int fh_compute_scaled(struct fh_call *call, enum fh_formula formula, fh_value left, fh_value right,
                      fh_value alpha, fh_value out);

/* The exponent is a scalar. */
int fh_compute_power(struct fh_call *call, fh_value self, fh_value exponent, fh_value out);
