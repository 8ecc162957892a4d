/* The bounds check of an index. It comes before any write, so that a bad index changes nothing. */
#pragma once

#include "cpu/strided/reader.h"

struct fh_index_list {
    const struct fh_layout *layout; /* in logical order */
    struct fh_reader reader;
    const char *data;
    int64_t count;
};

void fh_open_index_list(struct fh_index_list *list, const struct fh_view *view,
                        const struct fh_layout *layout);
int64_t fh_index_at(const struct fh_index_list *list, int64_t position);

/* The findings for `count` indices that lie side by side. */
unsigned fh_check_index_run(const char *index, int width, int64_t count,
                            const struct fh_index_rule *rule);

/* Returns the findings. With FH_SOME_INVALID it has filled in the fault, but for its call. */
unsigned fh_check_indices(const struct fh_index_list *list, const struct fh_index_rule *rule,
                          struct fh_fault *fault);
