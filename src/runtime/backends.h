/* Choosing a back end. The CPU's is built in, and CUDA's is a module beside this library. */
#pragma once

#include "backend/backend.h"

enum fh_backend_choice { FH_ON_CPU, FH_ON_CUDA, FH_BACKEND_COUNT };

struct fh_found_backend {
    const struct fh_backend *table; /* of this release, or NULL */
    bool is_installed;
    struct fh_text failure; /* why there is no table */
};

/* Loads a back end without opening it, so it needs no device. */
FH_SHARED struct fh_found_backend fh_find_backend(enum fh_backend_choice choice);

/* Reads FOOTHILL_BACKEND. */
int fh_choose_backend(const struct fh_backend **backend);

/* The path of a file beside this library, for the caller to free, or NULL. */
FH_SHARED char *fh_path_beside_library(const char *name);

/* Loads a library that lies there, for good. After NULL, dlerror has the cause. */
FH_SHARED void *fh_module_symbol(const char *module, const char *symbol);

/* fh_quote_as_json from its module. NULL if that is missing too. */
FH_SHARED char *fh_json_string(const char *bytes);
