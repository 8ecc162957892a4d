/* Reading settings from the environment. Letter case and surrounding spaces do not matter, and
 * an empty value counts as unset. An unset variable leaves *value as it is; a bad one fails with
 * a message that lists what is valid. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

/* The value without its surrounding spaces, which is not NUL-terminated. */
struct fh_setting {
    const char *chars;
    int length;
};

FH_SHARED struct fh_setting fh_setting_text(const char *variable);

/* *value becomes the position in `choices`. */
FH_SHARED int fh_setting_choice(const char *variable, const char *const *choices, size_t count,
                                int *value);
/* A list with commas or spaces between its choices. Sets a bit of *set for each. */
int fh_setting_choices(const char *variable, const char *const *choices, size_t count,
                       unsigned *set);
FH_SHARED int fh_setting_integer(const char *variable, int least, int most, int *value);
/* A size such as 512M or 1.5GiB, or `word`, which stands for `meaning`. */
int fh_setting_bytes(const char *variable, const char *word, int64_t meaning, int64_t *value);
/* Such as 30 or 0.5, as nanoseconds. */
FH_SHARED int fh_setting_seconds(const char *variable, int64_t *value);
int fh_setting_flag(const char *variable, bool *value);

/* Whether to use colour there: on a terminal, unless NO_COLOR is set. */
FH_SHARED bool fh_shows_colour(int descriptor);
