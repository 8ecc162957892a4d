/* One read or write by queued work. */
#pragma once

#include "check/blocks.h"
#include "check/order.h"
#include "check/spans.h"

struct fh_queued_access {
    struct fh_span span; /* first, so that a span leads to its access */
    TAILQ_ENTRY(fh_queued_access) link;
    struct fh_checked_stream *stream; /* NULL for a blocking call, which is never kept */
    uint64_t tick;
    const struct fh_site *site;
    const char *name;
    bool writes;
    struct fh_block *block;
    struct fh_region region;
    struct fh_watch *watch; /* of the pinned side of a copy */
    /* These are set only behind a callback or a collective: the access's vector clock, and an
     * address that it reads and that is unwritten, unless a callback writes it first. */
    struct fh_mark *clock;
    int64_t unwritten;
};
