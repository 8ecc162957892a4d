/* Short text returned by value, so that a message can be built in one expression. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

struct fh_text {
    char chars[512];
};

/* Adds to the end, and drops what does not fit. */
FH_SHARED __attribute__((format(printf, 2, 3))) void fh_append(struct fh_text *text,
                                                               const char *format, ...);

/* Adds an item to a list separated by commas. */
FH_SHARED void fh_append_item(struct fh_text *text, const char *item);

/* "[2, 3]" */
FH_SHARED struct fh_text fh_list_text(const int64_t *values, int64_t count);
