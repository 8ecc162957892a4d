#include "check/spans.h"

#include <stdbool.h>
#include <stddef.h>

static uint64_t priority_of(const struct fh_span *span)
{
    uint64_t mixed = (uintptr_t)span * UINT64_C(0x9e3779b97f4a7c15);
    return (mixed ^ mixed >> 32) * UINT64_C(0x9e3779b97f4a7c15);
}

static bool side_of(const struct fh_span *span, const struct fh_span *parent)
{
    return span->range.begin != parent->range.begin ? span->range.begin > parent->range.begin
                                                    : (uintptr_t)span > (uintptr_t)parent;
}

static void update_reach(struct fh_span *span)
{
    span->reach = span->range.end;
    for (int side = 0; side < 2; side++)
        if (span->sides[side])
            span->reach = fh_max(span->reach, span->sides[side]->reach);
}

/* Lifts a child into its parent's place. */
static void rotate(struct fh_span **root, bool side)
{
    struct fh_span *parent = *root, *child = parent->sides[side];
    parent->sides[side] = child->sides[!side];
    child->sides[!side] = parent;
    update_reach(parent);
    *root = child;
}

void fh_add_span(struct fh_span **root, struct fh_span *span)
{
    if (*root) {
        bool side = side_of(span, *root);
        fh_add_span(&(*root)->sides[side], span);
        if (priority_of((*root)->sides[side]) > priority_of(*root))
            rotate(root, side);
    } else {
        span->sides[0] = span->sides[1] = NULL;
        *root = span;
    }
    update_reach(*root);
}

void fh_remove_span(struct fh_span **root, struct fh_span *span)
{
    if (*root == span && (!span->sides[0] || !span->sides[1])) {
        *root = span->sides[!span->sides[0]];
        return;
    }
    if (*root == span)
        rotate(root, priority_of(span->sides[1]) > priority_of(span->sides[0]));
    fh_remove_span(&(*root)->sides[side_of(span, *root)], span);
    update_reach(*root);
}

struct fh_span *fh_find_spans(struct fh_span *root, struct fh_range range, struct fh_span *found)
{
    for (; root && root->reach > range.begin; root = root->sides[0]) {
        if (root->range.begin >= range.end)
            continue;
        found = fh_find_spans(root->sides[1], range, found);
        if (root->range.end > range.begin) {
            root->next_found = found;
            found = root;
        }
    }
    return found;
}
