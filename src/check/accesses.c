#include "check/accesses.h"

#include <stdlib.h>

#include "base/error.h"
#include "check/findings.h"
#include "check/pinned.h"
#include "check/sites.h"

/*
 * Past either limit, a stream's oldest accesses are forgotten. That can hide a mistake, but keeps
 * the memory flat in a program that never waits.
 */
static const int64_t MOST_ACCESSES = 16384, MOST_EXTRA_BYTES = 1024 * FH_MIB;

static struct fh_span *kept;

static struct fh_queued_access *first_near(struct fh_range range)
{
    return (struct fh_queued_access *)fh_find_spans(kept, range, NULL);
}

static struct fh_queued_access *next_near(const struct fh_queued_access *access)
{
    return (struct fh_queued_access *)access->span.next_found;
}

static int64_t bytes_of_runs(const struct fh_queued_access *access)
{
    return access->region.run_count * (int64_t)sizeof(struct fh_range);
}

void fh_report_unwritten(const struct fh_queued_access *access, int64_t address)
{
    const struct fh_block *block = access->block;
    fh_find(FH_UNINITIALISED_READ, access->name,
            (struct fh_witness[]){{"In", access->site}, {"Allocated by", block->allocated}, {0}},
            "%s reads %s (%s), and nothing has written byte %" PRId64 ".", fh_call_at(access->site),
            access->name, fh_part_text(block, access->region.span).chars,
            address - block->addresses.begin);
}

static void forget(struct fh_queued_access *access)
{
    struct fh_checked_stream *stream = access->stream;
    if (access->unwritten)
        fh_report_unwritten(access, access->unwritten);
    free(access->clock);
    fh_end_watch(access);
    fh_remove_span(&kept, &access->span);
    TAILQ_REMOVE(&stream->accesses, access, link);
    stream->access_count--;
    stream->extra_bytes -= bytes_of_runs(access);
    FH_ASSERT(stream->access_count >= 0 && stream->extra_bytes >= 0);
    free(access->region.runs);
    free(access);
}

static struct fh_text access_text(const struct fh_queued_access *access)
{
    struct fh_text text = {""};
    fh_append(&text, "%s %s %s (%s%s)", fh_call_at(access->site),
              access->writes ? "writes" : "reads", access->name,
              access->region.runs ? "indexed, within " : "",
              fh_part_text(access->block, access->region.span).chars);
    if (access->stream)
        fh_append(&text, " on stream %d", access->stream->number);
    return text;
}

void fh_find_races(const struct fh_queued_access *access)
{
    for (struct fh_queued_access *other = first_near(access->region.span); other;
         other = next_near(other))
        if (!access->stream && fh_waits_for_this_callback(other->clock)) {
            struct fh_range span = access->region.span;
            if (access->writes && span.begin <= other->unwritten && other->unwritten < span.end)
                other->unwritten = 0;
        } else if ((access->writes || other->writes) &&
                   !(access->stream &&
                     fh_comes_after(access->stream, other->stream, other->tick)) &&
                   fh_regions_overlap(&access->region, &other->region))
            fh_find(access->stream ? FH_STREAM_RACE : FH_BLOCKING_COPY_RACE, NULL,
                    (struct fh_witness[]){{"In", access->site},
                                          {"The earlier work is from", other->site},
                                          {"Allocated by", access->block->allocated},
                                          {0}},
                    "%s.\n  Earlier, %s, and nothing waits for that.", access_text(access).chars,
                    access_text(other).chars);
}

/* Whether every race with `old` would be one with `access` too. */
static bool supersedes(const struct fh_queued_access *access, const struct fh_queued_access *old)
{
    return old->stream == access->stream && !old->unwritten && (access->writes || !old->writes) &&
           (!old->watch || (access->watch && access->writes == old->writes)) &&
           fh_region_contains(&access->region, &old->region);
}

void fh_keep_access(const struct fh_queued_access *given, bool is_watched)
{
    struct fh_checked_stream *stream = given->stream;
    struct fh_queued_access *access = malloc(sizeof *access);
    if (!access) {
        free(given->region.runs);
        return;
    }
    *access = *given;
    access->span.range = access->region.span;
    access->clock = fh_is_held(stream) ? fh_copy_mark(stream->clock) : NULL;
    if (is_watched)
        fh_begin_watch(access);

    for (struct fh_queued_access *old = first_near(access->region.span), *next; old; old = next) {
        next = next_near(old);
        if (supersedes(access, old))
            forget(old);
    }
    fh_add_span(&kept, &access->span);
    TAILQ_INSERT_TAIL(&stream->accesses, access, link);
    stream->access_count++;
    stream->extra_bytes += bytes_of_runs(access);
    for (struct fh_queued_access *oldest = TAILQ_FIRST(&stream->accesses), *next;
         oldest != access &&
         (stream->access_count > MOST_ACCESSES || stream->extra_bytes > MOST_EXTRA_BYTES);
         oldest = next) {
        next = TAILQ_NEXT(oldest, link);
        forget(oldest);
    }
}

void fh_cover_accesses(struct fh_checked_stream *stream, uint64_t tick)
{
    for (struct fh_queued_access *access = TAILQ_FIRST(&stream->accesses), *next;
         access && access->tick <= tick; access = next) {
        next = TAILQ_NEXT(access, link);
        forget(access);
    }
}

void fh_finish_accesses(struct fh_checked_stream *stream, uint64_t tick)
{
    for (struct fh_queued_access *access = TAILQ_LAST(&stream->accesses, fh_accesses), *earlier;
         access && access->tick > stream->finished; access = earlier) {
        earlier = TAILQ_PREV(access, fh_accesses, link);
        if (access->tick <= tick && (access->watch || access->clock))
            forget(access);
    }
    stream->finished = tick > stream->finished ? tick : stream->finished;
}

bool fh_end_accesses_to(const struct fh_block *block)
{
    bool is_in_use = false;
    for (struct fh_queued_access *access = first_near(block->addresses), *next; access;
         access = next) {
        next = next_near(access);
        if (!is_in_use && access->tick > access->stream->finished) {
            is_in_use = true;
            fh_find(FH_FREE_WHILE_IN_USE, NULL,
                    (struct fh_witness[]){{"In", block->freed},
                                          {"The earlier work is from", access->site},
                                          {"Allocated by", block->allocated},
                                          {0}},
                    "%s frees memory that queued work uses.\n  Earlier, %s, and nothing waits for "
                    "that.",
                    fh_call_at(block->freed), access_text(access).chars);
        }
        forget(access);
    }
    return is_in_use;
}
