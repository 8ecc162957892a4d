/* Checking a plan by its operands alone, so that no operator needs code here.
 *
 * To see indices or pinned memory as the plan will, the checker lets the stream catch up first,
 * and finish the plan after. Those waits are not the program's, and cover nothing. */
#include <stdlib.h>

#include "base/error.h"
#include "check/accesses.h"
#include "check/sites.h"
#include "plan/selection.h"

struct checking {
    struct fh_checked_stream *stream;
    const struct fh_plan *plan;
    const struct fh_site *site;
    bool is_caught_up;
    int count;
    struct fh_queued_access accesses[FH_MAX_OPERANDS + 1];
    unsigned kinds[FH_MAX_OPERANDS + 1];
};

static bool is_transfer(const struct fh_plan *plan)
{
    return plan->kernel == FH_KERNEL_TRANSFER || plan->kernel == FH_KERNEL_MEMSET;
}

static void add_access(struct checking *checking, const char *name, unsigned kind,
                       const struct fh_view *view)
{
    struct fh_block *block = kind && view->count > 0 ? fh_block_at(view->storage) : NULL;
    if (!block)
        return;
    struct fh_queued_access access = {.stream = checking->stream,
                                      .site = checking->site,
                                      .name = name,
                                      .writes = kind & FH_WRITE,
                                      .block = block,
                                      .region = fh_region_of(view)};
    if (!block->is_freed) {
        checking->accesses[checking->count] = access;
        checking->kinds[checking->count++] = kind;
    } else if (is_transfer(checking->plan)) { /* an operator's were seen by fh_check_place */
        fh_find(FH_USE_AFTER_FREE, name,
                (struct fh_witness[]){{"In", checking->site},
                                      {"Freed by", block->freed},
                                      {"Allocated by", block->allocated},
                                      {0}},
                "%s: %s (%s) is in memory that was freed.", fh_current_call(), name,
                fh_part_text(block, access.region.span).chars);
    }
}

static void list_accesses(struct checking *checking)
{
    const struct fh_plan *plan = checking->plan;
    checking->count = 0;
    for (int i = 0; i < plan->operand_count; i++)
        add_access(checking, plan->operands[i].name, plan->operands[i].access,
                   &plan->operands[i].view);
    if (plan->scratch_bytes > 0) {
        struct fh_view scratch = fh_view_of_bytes(plan->scratch, plan->scratch_bytes);
        add_access(checking, "workspace", FH_WRITE, &scratch);
    }
}

/* Points the view at a copy of its memory on the host, which the caller frees. */
static char *fetch(const struct fh_checked_stream *stream, struct fh_view *view)
{
    char *copy = malloc((size_t)view->span_bytes);
    struct fh_view to = fh_view_of_bytes(copy, view->span_bytes),
                   from = fh_view_of_bytes(fh_view_data(view), view->span_bytes);
    struct fh_plan plan;
    fh_plan_begin(&plan, fh_current_call(), FH_KERNEL_TRANSFER);
    fh_plan_add(&plan, "dst", FH_WRITE, &to);
    fh_plan_add(&plan, "src", FH_READ, &from);
    fh_plan_arrange(&plan);
    if (copy && stream->backend->transfer(stream->ordinal, &plan) != 0) {
        free(copy);
        return NULL;
    }
    view->storage = copy;
    view->offset = 0;
    return copy;
}

static bool select_elements(const struct checking *checking, struct fh_region *region)
{
    if (checking->stream->backend->reaches_any_memory)
        return fh_select_region(region, checking->plan);
    struct fh_plan plan = *checking->plan;
    char *copies[FH_MAX_OPERANDS] = {NULL};
    bool is_known = true;
    for (int i = 0; is_known && i < plan.operand_count; i++)
        if (fh_is_index(&plan, i))
            is_known = (copies[i] = fetch(checking->stream, &plan.operands[i].view)) != NULL;
    is_known = is_known && fh_select_region(region, &plan);
    for (int i = 0; i < plan.operand_count; i++)
        free(copies[i]);
    return is_known;
}

/* Where the selection is unknown, any of the elements may get written and none is known to race. */
static void narrow_indexed(struct checking *checking)
{
    for (int i = checking->count - 1; i >= 0; i--) {
        struct fh_queued_access *access = &checking->accesses[i];
        if (!(checking->kinds[i] & FH_INDEXED) ||
            (checking->is_caught_up && select_elements(checking, &access->region)))
            continue;
        free(access->region.runs);
        if (access->writes && !checking->is_caught_up)
            fh_mark_written(&access->block->written, &access->region);
        *access = checking->accesses[--checking->count];
        checking->kinds[i] = checking->kinds[checking->count];
    }
}

static void check_accesses(struct checking *checking)
{
    for (int i = 0; i < checking->count; i++) {
        const struct fh_queued_access *access = &checking->accesses[i];
        struct fh_block *block = access->block;
        fh_find_races(access);
        bool needs_all = (checking->kinds[i] & (FH_READ | FH_PARTLY_USED)) == FH_READ;
        int64_t unwritten = needs_all ? fh_find_unwritten(&block->written, &access->region) : 0;
        if (unwritten)
            fh_find(FH_UNINITIALISED_READ, access->name,
                    (struct fh_witness[]){
                        {"In", checking->site}, {"Allocated by", block->allocated}, {0}},
                    "%s reads %s (%s), and nothing has written byte %" PRId64 ".",
                    fh_current_call(), access->name, fh_part_text(block, access->region.span).chars,
                    unwritten - block->addresses.begin);
    }
    for (int i = 0; i < checking->count; i++)
        if (checking->accesses[i].writes)
            fh_mark_written(&checking->accesses[i].block->written, &checking->accesses[i].region);
}

static bool is_pinned(const struct fh_queued_access *access)
{
    return access->block->kind == FH_MEMORY_PINNED;
}

static int submit(struct checking *checking, uint64_t launch)
{
    struct fh_checked_stream *stream = checking->stream;
    struct fh_queued_access *accesses = checking->accesses;
    bool waits = fh_plan_is_indexed(checking->plan);
    for (int i = 0; i < checking->count; i++)
        waits = waits || is_pinned(&accesses[i]);
    waits =
        waits && !fh_is_held(stream) && stream->backend->queue_wait(stream->queue, FH_NEVER) == 0;
    checking->is_caught_up = waits;
    for (int i = 0; i < checking->count; i++)
        if (is_pinned(&accesses[i]))
            fh_lift_poison(&accesses[i], !waits);
    narrow_indexed(checking);
    check_accesses(checking);

    if (launch)
        stream->launches[launch % FH_KEPT_LAUNCHES] = checking->site;
    int status = stream->backend->submit_plan(stream->queue, checking->plan, launch);
    if (status == 0 && waits)
        status = stream->backend->queue_wait(stream->queue, FH_NEVER);

    uint64_t tick = fh_tick(stream);
    for (int i = 0; i < checking->count; i++) {
        accesses[i].tick = tick;
        fh_keep_access(&accesses[i], waits && is_pinned(&accesses[i]) &&
                                         checking->plan->kernel == FH_KERNEL_TRANSFER);
    }
    for (int i = 0; waits && i < checking->count; i++)
        if (is_pinned(&accesses[i]))
            fh_lay_poison(&accesses[i]);
    return status;
}

FH_OFF_PATH int fh_check_submit(struct fh_checked_stream *stream, const struct fh_plan *plan,
                                uint64_t launch)
{
    struct checking checking = {stream, plan, .site = fh_this_site()};
    pthread_mutex_lock(&fh_check_lock);
    list_accesses(&checking);
    int status = submit(&checking, launch);
    pthread_mutex_unlock(&fh_check_lock);
    return status;
}

int fh_check_transfer(const struct fh_backend *backend, int ordinal, const struct fh_plan *plan)
{
    struct checking checking = {NULL, plan, .site = fh_this_site()};
    pthread_mutex_lock(&fh_check_lock);
    list_accesses(&checking);
    check_accesses(&checking);
    pthread_mutex_unlock(&fh_check_lock);
    return backend->transfer(ordinal, plan);
}

void fh_check_fault(struct fh_checked_stream *stream, const struct fh_fault *fault)
{
    fh_find(FH_INDEX_OUT_OF_RANGE, NULL,
            (struct fh_witness[]){{"In", stream->launches[fault->launch % FH_KEPT_LAUNCHES]}, {0}},
            "%s changed nothing: %s.", fault->call, fh_fault_text(fault).chars);
}
