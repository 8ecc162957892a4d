/* The builder of a factorisation or a solve. See plan/factorisation.h. */
#pragma once

#include "ops/core/builders.h"

void fh_store_factorisation(struct fh_call *call, struct fh_factorisation factorisation,
                            struct fh_list results, fh_value a, fh_value b);
