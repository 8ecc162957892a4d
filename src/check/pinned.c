#include "check/pinned.h"

#include <stdlib.h>
#include <string.h>

#include "check/findings.h"
#include "check/guards.h"
#include "check/sites.h"

/* A NaN in every floating dtype. */
static const uint16_t POISON = 0x7ffa;

static const struct fh_range EVERYWHERE = {0, INT64_MAX};

struct fh_watch {
    struct fh_span span; /* first, so that a span leads to its watch */
    struct fh_queued_access *access;
    char saved[]; /* a source's contents, or a target's under the poison */
};

static struct fh_span *sources, *targets;

static struct fh_watch *first_near(struct fh_span *watches, struct fh_range range)
{
    return (struct fh_watch *)fh_find_spans(watches, range, NULL);
}

static struct fh_watch *next_near(const struct fh_watch *watch)
{
    return (struct fh_watch *)watch->span.next_found;
}

/* The part of a watch that lies in a range. */
struct part {
    char *memory, *saved;
    size_t size;
};

static struct part part_of(struct fh_watch *watch, struct fh_range range)
{
    struct fh_range own = watch->span.range;
    int64_t begin = fh_max(own.begin, range.begin), end = fh_min(own.end, range.end);
    return (struct part){(char *)(uintptr_t)begin, watch->saved + (begin - own.begin),
                         (size_t)(end - begin)};
}

// NOLINTBEGIN(clang-analyzer-core.NonNullParamChecker): no watched range starts at address 0
static void save(struct part part)
{
    memcpy(part.saved, part.memory, part.size);
}

static void restore(struct part part)
{
    memcpy(part.memory, part.saved, part.size);
}

static void poison(struct part part)
{
    for (size_t i = 0; i < part.size; i++)
        part.memory[i] = (char)(POISON >> 8 * ((uintptr_t)(part.memory + i) % 2));
}

static void verify(struct fh_watch *source, struct fh_range range, bool is_in_call)
{
    const struct fh_queued_access *access = source->access;
    struct part part = part_of(source, range);
    if (memcmp(part.memory, part.saved, part.size) == 0)
        return;
    size_t same = 0;
    while (same < part.size - 1 && part.memory[same] == part.saved[same])
        same++;
    fh_find(
        FH_PINNED_SOURCE_CHANGED, NULL,
        (struct fh_witness[]){{"In", access->site},
                              {"Noticed in", is_in_call ? fh_this_site() : NULL},
                              {"Allocated by", access->block->allocated},
                              {0}},
        "%s: %s (%s) changed from its byte %td on, before the copy on stream %d was waited for.",
        fh_call_at(access->site), access->name,
        fh_part_text(access->block, access->region.span).chars, part.saved + same - source->saved,
        access->stream->number);
    save(part_of(source, EVERYWHERE));
}
// NOLINTEND(clang-analyzer-core.NonNullParamChecker)

static void verify_sources(struct fh_range range)
{
    for (struct fh_watch *source = first_near(sources, range); source; source = next_near(source))
        verify(source, range, true);
}

static void save_all(struct fh_span *watches, struct fh_range range)
{
    for (struct fh_watch *watch = first_near(watches, range); watch; watch = next_near(watch))
        save(part_of(watch, range));
}

/*
 * Changes a target. It may be the source of a later copy, whose watch must not blame the program.
 */
static void alter(struct fh_watch *target, void (*action)(struct part), struct fh_range within)
{
    within = (struct fh_range){fh_max(within.begin, target->span.range.begin),
                               fh_min(within.end, target->span.range.end)};
    fh_lift_guards(target->span.range, true);
    verify_sources(within);
    action(part_of(target, within));
    save_all(sources, within);
}

static int64_t size_of(const struct fh_queued_access *access)
{
    return access->region.span.end - access->region.span.begin;
}

void fh_begin_watch(struct fh_queued_access *access)
{
    struct fh_watch *watch = access->watch = malloc(sizeof *watch + (size_t)size_of(access));
    if (!watch)
        return;
    watch->span.range = access->region.span;
    watch->access = access;
    save(part_of(watch, EVERYWHERE));
    fh_add_span(access->writes ? &targets : &sources, &watch->span);
    access->stream->extra_bytes += size_of(access);
}

void fh_end_watch(struct fh_queued_access *access)
{
    struct fh_watch *watch = access->watch;
    if (!watch)
        return;
    if (access->writes)
        alter(watch, restore, EVERYWHERE);
    else
        verify(watch, EVERYWHERE, true);
    fh_remove_span(access->writes ? &targets : &sources, &watch->span);
    access->stream->extra_bytes -= size_of(access);
    access->watch = NULL;
    free(watch);
}

static void end_all(struct fh_span *watches, struct fh_range range)
{
    for (struct fh_watch *watch = first_near(watches, range), *next; watch; watch = next) {
        next = next_near(watch);
        fh_end_watch(watch->access);
    }
}

static void alter_targets(void (*action)(struct part), struct fh_range range)
{
    for (struct fh_watch *target = first_near(targets, range); target; target = next_near(target))
        alter(target, action, range);
}

void fh_lift_poison(const struct fh_queued_access *access, bool is_waited_for)
{
    struct fh_range range = access->region.span;
    if (is_waited_for)
        alter_targets(restore, range);
    else
        end_all(targets, range);
    if (access->writes && is_waited_for)
        verify_sources(range);
    else if (access->writes)
        end_all(sources, range);
}

void fh_accept_changes(const struct fh_queued_access *access)
{
    if (!access->writes)
        return;
    save_all(sources, access->region.span);
    save_all(targets, access->region.span);
}

void fh_lay_poison(const struct fh_queued_access *access)
{
    alter_targets(poison, access->region.span);
    /* The checker itself reads a source. */
    for (struct fh_watch *target = first_near(targets, access->region.span); target;
         target = next_near(target))
        if (!first_near(sources, target->span.range))
            fh_guard_target(target->access);
}

void fh_verify_watches(void)
{
    fh_lift_guards(EVERYWHERE, false);
    /* CUDA may have taken its pinned memory away by now. */
    for (struct fh_watch *source = first_near(sources, EVERYWHERE); source;
         source = next_near(source))
        if (source->access->stream->backend->reaches_any_memory)
            verify(source, EVERYWHERE, false);
}
