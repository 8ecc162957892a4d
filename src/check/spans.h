/* An interval tree: ranges that may overlap, in a treap that keeps each subtree's furthest end. */
#pragma once

#include "base/integers.h"

struct fh_span {
    struct fh_range range;
    int64_t reach;
    struct fh_span *sides[2];
    struct fh_span *next_found;
};

void fh_add_span(struct fh_span **root, struct fh_span *span);
void fh_remove_span(struct fh_span **root, struct fh_span *span);

/* Links those that overlap `range` through next_found, in front of `found`. */
struct fh_span *fh_find_spans(struct fh_span *root, struct fh_range range, struct fh_span *found);
