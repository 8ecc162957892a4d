/* A site is a public call with its caller's stack. Sites are interned, and never freed. */
#pragma once

#include <stdio.h>

struct fh_site;

/* Before the first site. */
void fh_find_unwinder(void);

/* The site of this thread's current call, or NULL for lack of memory. */
const struct fh_site *fh_this_site(void);

const char *fh_call_at(const struct fh_site *site);

/* One thread at a time. */
void fh_print_stack(FILE *to, const struct fh_site *site);
