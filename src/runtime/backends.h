/* Choosing a back end. The CPU's is built in, and CUDA's is a module beside this library. */
#pragma once

#include "plan/backend.h"

/* Reads FOOTHILL_BACKEND. */
int fh_choose_backend(const struct fh_backend **backend);

/* The path of a file beside this library, for the caller to free, or NULL. */
FH_SHARED char *fh_path_beside_library(const char *name);
