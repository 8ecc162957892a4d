/* Reading the small files of /sys. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* The whole number in a field of the file, or 0 if there is none. */
static inline int64_t fh_read_number(const char *directory, const char *name, int field)
{
    char path[PATH_MAX], line[64] = "";
    bool fits = snprintf(path, sizeof path, "%s/%s", directory, name) < (int)sizeof path;
    FILE *file = fits ? fopen(path, "re") : NULL;
    if (!file)
        return 0;
    char *rest = fgets(line, sizeof line, file);
    fclose(file);
    int64_t number = 0;
    for (int i = 0; rest && i <= field; i++)
        number = strtoll(rest, &rest, 10);
    return number;
}
