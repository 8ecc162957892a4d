/* A site is a public call with its caller's stack. Sites are interned, and never freed. */
#pragma once

#include <stdio.h>

#include "check/line.h"

struct fh_site;

/* Before the first site. */
void fh_find_unwinder(void);

/* The site of this thread's current call, or NULL for lack of memory. */
const struct fh_site *fh_this_site(void);

/* The same where a handle or an allocation begins or ends. Under PyTorch it has only the call. */
const struct fh_site *fh_this_site_of_a_life(void);

const char *fh_call_at(const struct fh_site *site);

void fh_print_stack(FILE *to, const struct fh_site *site);
/* The line that made the call. Under Python, also that of a library in between, if there is one. */
void fh_find_lines(const struct fh_site *site, struct fh_line *line, struct fh_line *library_line);

/* The mangled names of this thread's callers that their libraries export, from the innermost.
 * Returns how many there are. */
enum { FH_MOST_CALLERS = 128 };
int fh_find_callers(const char *names[FH_MOST_CALLERS]);
