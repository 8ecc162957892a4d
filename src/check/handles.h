/* Where each handle was created and destroyed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "check/findings.h"

struct fh_life {
    const struct fh_site *began, *ended; /* NULL where unknown */
};

/* `missed` is called for each dead handle that a program uses. */
void fh_watch_handles(void (*missed)(const void *handle));
struct fh_life fh_life_of_handle(const void *handle);
void fh_report_leaked_handles(void);

struct fh_leak {
    const struct fh_site *site;
    const char *noun;
    int64_t bytes;
};

/* One finding for each site. */
void fh_report_leaks(struct fh_leak *leaks, size_t count);
