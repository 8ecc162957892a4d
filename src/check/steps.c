/* Checking a step by its operands alone, so that no operator needs code here.
 *
 * To see indices, masks or pinned memory as the step will, the checker lets the stream catch up
 * first, and finish the step after. Those waits are not the program's, and cover nothing. */
#include "check/steps.h"

#include <stdlib.h>

#include "base/error.h"
#include "check/accesses.h"
#include "check/choices.h"
#include "check/fetch.h"
#include "check/findings.h"
#include "check/guards.h"
#include "check/memory.h"
#include "check/pinned.h"
#include "check/sites.h"
#include "check/streams.h"
#include "plan/overlap.h"
#include "plan/selection.h"

struct use {
    struct fh_queued_access access;
    unsigned kind;
    int operand;
};

struct checking {
    struct fh_checked_stream *stream;
    const struct fh_step *step;
    const struct fh_site *site;
    bool may_wait, is_caught_up;
    /* The step with its indices or mask in host memory, where those are needed and can be had. */
    const struct fh_step *known;
    int count;
    struct use *uses;  /* for the caller of list_uses to free */
    bool is_unordered; /* a wait for a value is queued */
};

static bool is_transfer(const struct fh_step *step)
{
    return fh_step_kinds[step->kind].moves_bytes;
}

static void add_use(struct checking *checking, int operand, const char *name, unsigned kind,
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
        checking->uses[checking->count++] = (struct use){access, kind, operand};
    } else if (is_transfer(checking->step)) { /* an operator's were seen by fh_check_place */
        fh_find(FH_USE_AFTER_FREE, name,
                (struct fh_witness[]){{"In", checking->site},
                                      {"Freed by", block->freed},
                                      {"Allocated by", block->allocated},
                                      {0}},
                "%s: %s (%s) is in memory that was freed.", fh_current_call(), name,
                fh_part_text(block, access.region.span).chars);
    }
}

static void list_uses(struct checking *checking)
{
    const struct fh_step *step = checking->step;
    int count = step->operand_count;
    unsigned output_kind = step->operands[0].access;
    /* If memory is short, the step goes unchecked. */
    if (!(checking->uses = malloc(((size_t)count + 1) * sizeof *checking->uses)))
        return;
    /* A scatter that is given one view as input and output works in place. */
    if (step->kind == FH_STEP_SCATTER && !fh_is_index(step, count - 1) &&
        fh_same_elements(fh_step_output(step), fh_step_input(step)))
        output_kind |= FH_INDEXED | (step->operands[--count].access & FH_PARTLY_USED ? 0 : FH_READ);
    for (int i = 0; i < count; i++)
        add_use(checking, i, step->operands[i].name,
                i == 0 ? output_kind : step->operands[i].access, &step->operands[i].view);
    if (step->scratch_bytes > 0) {
        struct fh_view scratch = fh_view_of_bytes(step->scratch, step->scratch_bytes);
        add_use(checking, -1, "workspace", FH_WRITE, &scratch);
    }
}

/* Where the selection is unknown, any of the elements may get written and none is known to race. */
static void narrow_indexed(struct checking *checking)
{
    for (int i = checking->count - 1; i >= 0; i--) {
        struct fh_queued_access *access = &checking->uses[i].access;
        if (!(checking->uses[i].kind & FH_INDEXED) ||
            (checking->known && fh_select_region(&access->region, checking->known)))
            continue;
        free(access->region.runs);
        if (access->writes && !checking->is_caught_up)
            fh_mark_written(&access->block->written, &access->region);
        checking->uses[i] = checking->uses[--checking->count];
    }
}

/* Whether it takes the step's mask or indices to tell if the use reads unwritten memory. */
static bool is_in_doubt(const struct checking *checking, const struct use *use)
{
    return (use->kind & FH_PARTLY_USED) && checking->step->kind != FH_STEP_COPY &&
           !is_transfer(checking->step) &&
           fh_find_unwritten(&use->access.block->written, &use->access.region);
}

static atomic_int value_waits; /* that have yet to end */

static void check_uses(struct checking *checking)
{
    int kept = 0; /* an input that is the output, whose unwritten elements may stay so */
    fh_settle_provisional_wait();
    checking->is_unordered = value_waits > 0;
    for (int i = 0; i < checking->count && !checking->is_unordered; i++) {
        const struct use *use = &checking->uses[i];
        const struct fh_queued_access *access = &use->access;
        struct fh_block *block = access->block;
        int64_t unwritten = 0;
        fh_find_races(access);
        if ((use->kind & (FH_READ | FH_PARTLY_USED)) == FH_READ)
            unwritten = fh_find_unwritten(&block->written, &access->region);
        else if (!checking->known || !is_in_doubt(checking, use))
            continue;
        else if (checking->step->kind == FH_STEP_FORMULA &&
                 fh_same_elements(&access->region.view, fh_step_output(checking->step)))
            kept = use->operand;
        else
            unwritten = fh_find_unwritten_choice(&block->written, checking->known, use->operand);
        if (unwritten && access->stream && !checking->may_wait)
            checking->uses[i].access.unwritten = unwritten;
        else if (unwritten)
            fh_report_unwritten(access, unwritten);
    }
    for (int i = 0; i < checking->count; i++) {
        const struct fh_queued_access *access = &checking->uses[i].access;
        if (kept && checking->uses[i].operand == 0)
            fh_mark_replaced(&access->block->written, checking->known, kept);
        else if (access->writes)
            fh_mark_written(&access->block->written, &access->region);
    }
}

/* For a step whose indices or mask are in memory that the host cannot read. */
static FH_OFF_PATH void check_with_copies(struct checking *checking)
{
    int count = checking->step->operand_count;
    struct fh_step *step = malloc(fh_steps_bytes(checking->step, 1));
    char **copies = calloc((size_t)count, sizeof *copies);
    bool is_known = step && copies && fh_clone_steps(step, checking->step, 1);
    for (int i = 0; is_known && i < count; i++)
        if (fh_makes_choices(step, i) && step->operands[i].access)
            is_known = (copies[i] = fh_fetch(checking->stream, &step->operands[i].view)) != NULL;
    checking->known = is_known ? step : NULL;
    narrow_indexed(checking);
    check_uses(checking);
    checking->known = NULL;
    for (int i = 0; copies && i < count; i++)
        free(copies[i]);
    free(copies);
    free(step);
}

static bool is_pinned(const struct fh_queued_access *access)
{
    return access->block->kind == FH_MEMORY_PINNED;
}

static void for_pinned(const struct checking *checking,
                       void (*act)(const struct fh_queued_access *))
{
    for (int i = 0; checking->is_caught_up && i < checking->count; i++)
        if (is_pinned(&checking->uses[i].access))
            act(&checking->uses[i].access);
}

static void check_before_launch(struct checking *checking)
{
    struct fh_checked_stream *stream = checking->stream;
    bool needs_choices = fh_step_is_indexed(checking->step), has_pinned = false;
    for (int i = 0; i < checking->count; i++) {
        needs_choices = needs_choices || is_in_doubt(checking, &checking->uses[i]);
        has_pinned = has_pinned || is_pinned(&checking->uses[i].access);
    }
    checking->is_caught_up = (needs_choices || has_pinned) && checking->may_wait &&
                             stream->backend->queue_wait(stream->queue, FH_NEVER) == 0;
    for (int i = 0; i < checking->count; i++)
        if (is_pinned(&checking->uses[i].access))
            fh_lift_poison(&checking->uses[i].access, checking->is_caught_up);

    checking->known = needs_choices && checking->is_caught_up ? checking->step : NULL;
    if (checking->known && !stream->backend->reaches_any_memory) {
        check_with_copies(checking);
        return;
    }
    narrow_indexed(checking);
    check_uses(checking);
}

static void check_after_launch(struct checking *checking)
{
    for_pinned(checking, fh_accept_changes);
    uint64_t tick = fh_tick(checking->stream);
    for (int i = 0; i < checking->count; i++) {
        struct fh_queued_access *access = &checking->uses[i].access;
        access->tick = tick;
        if (checking->is_unordered)
            free(access->region.runs);
        else
            fh_keep_access(access, checking->is_caught_up && is_pinned(access) &&
                                       checking->step->kind == FH_STEP_TRANSFER);
    }
    for_pinned(checking, fh_lay_poison);
    free(checking->uses);
}

/* Each step goes to the back end alone, so that the next is checked with what it wrote. The lock
 * keeps other launches from coming between them. */
static int submit_singly(struct fh_checked_stream *stream, const struct fh_site *site,
                         const struct fh_step *steps, int count, uint64_t launch)
{
    int status = 0;
    for (int i = 0; i < count && status == 0 && !(launch && stream->failed_launch == launch); i++) {
        struct checking checking = {stream, &steps[i], site, .may_wait = true};
        list_uses(&checking);
        check_before_launch(&checking);
        status = stream->backend->submit_steps(stream->queue, &steps[i], 1, launch);
        if (status == 0 && checking.is_caught_up)
            status = stream->backend->queue_wait(stream->queue, FH_NEVER);
        check_after_launch(&checking);
    }
    return status;
}

static void check_without_waiting(struct fh_checked_stream *stream, const struct fh_site *site,
                                  const struct fh_step *step)
{
    struct checking checking = {stream, step, site, .may_wait = false};
    list_uses(&checking);
    check_before_launch(&checking);
    check_after_launch(&checking);
}

/* Behind a callback no fault can be known yet, so every step is taken to run. */
static int submit_together(struct fh_checked_stream *stream, const struct fh_site *site,
                           const struct fh_step *steps, int count, uint64_t launch)
{
    for (int i = 0; i < count; i++)
        check_without_waiting(stream, site, &steps[i]);
    return stream->backend->submit_steps(stream->queue, steps, count, launch);
}

FH_OFF_PATH int fh_check_submit(struct fh_checked_stream *stream, const struct fh_step *steps,
                                int count, uint64_t launch)
{
    const struct fh_site *site = fh_this_site();
    pthread_mutex_lock(&fh_check_lock);
    if (launch)
        stream->launches[launch % FH_KEPT_LAUNCHES] = site;
    int status = fh_is_held(stream) ? submit_together(stream, site, steps, count, launch)
                                    : submit_singly(stream, site, steps, count, launch);
    pthread_mutex_unlock(&fh_check_lock);
    return status;
}

static void check_buffer(struct fh_checked_stream *stream, const struct fh_site *site,
                         const struct fh_buffer *buffer)
{
    struct fh_view view = fh_view_of_bytes(buffer->data, buffer->bytes);
    struct fh_step_storage storage;
    struct fh_step *step = fh_step_begin(&storage, fh_current_call(), FH_STEP_COPY);
    fh_step_add(step, buffer->name, buffer->access, &view);
    check_without_waiting(stream, site, step);
}

void fh_check_host_task(struct fh_checked_stream *stream, const struct fh_buffer *buffers,
                        int count, uint64_t launch)
{
    const struct fh_site *site = fh_this_site();
    fh_check_hold(stream);
    pthread_mutex_lock(&fh_check_lock);
    stream->launches[launch % FH_KEPT_LAUNCHES] = site;
    for (int i = 0; i < count; i++)
        check_buffer(stream, site, &buffers[i]);
    pthread_mutex_unlock(&fh_check_lock);
}

void fh_check_token_workspace(struct fh_checked_stream *stream, void *workspace)
{
    const struct fh_site *site = fh_this_site();
    pthread_mutex_lock(&fh_check_lock);
    const struct fh_block *block = fh_block_at(workspace);
    if (block && block->addresses.end - (int64_t)(uintptr_t)workspace >= FH_TOKEN_WORKSPACE)
        check_buffer(stream, site,
                     &(struct fh_buffer){"workspace", FH_WRITE, workspace, FH_TOKEN_WORKSPACE});
    pthread_mutex_unlock(&fh_check_lock);
    fh_check_place("workspace", workspace, stream->device);
}

int fh_check_transfer(const struct fh_backend *backend, int ordinal, const struct fh_step *step)
{
    struct checking checking = {NULL, step, .site = fh_this_site()};
    pthread_mutex_lock(&fh_check_lock);
    list_uses(&checking);
    for (int i = 0; i < checking.count; i++)
        fh_lift_guards(checking.uses[i].access.region.span, true);
    check_uses(&checking);
    free(checking.uses);
    pthread_mutex_unlock(&fh_check_lock);
    return backend->transfer(ordinal, step);
}

static void note_writes(struct fh_checked_stream *stream, const struct fh_step *step)
{
    struct checking checking = {stream, step, .may_wait = false};
    list_uses(&checking);
    for (int i = 0; i < checking.count; i++) {
        const struct fh_queued_access *access = &checking.uses[i].access;
        if (access->writes)
            fh_mark_written(&access->block->written, &access->region);
    }
    free(checking.uses);
}

void fh_check_unordered(struct fh_checked_stream *stream, const struct fh_step *steps, int count)
{
    pthread_mutex_lock(&fh_check_lock);
    for (int i = 0; i < count; i++)
        note_writes(stream, &steps[i]);
    pthread_mutex_unlock(&fh_check_lock);
}

void fh_check_value_write(struct fh_checked_stream *stream, void *address)
{
    struct fh_view view = fh_view_of_bytes(address, sizeof(uint64_t));
    struct fh_step_storage storage;
    struct fh_step *step = fh_step_begin(&storage, fh_current_call(), FH_STEP_FILL);
    fh_step_add(step, "devAddr", FH_WRITE, &view);
    pthread_mutex_lock(&fh_check_lock);
    note_writes(stream, step);
    for (int slot = 0; fh_stream_in_slot(slot); slot++)
        if (fh_stream_in_slot(slot) != stream)
            fh_follow_mark(fh_stream_in_slot(slot), stream->clock);
    pthread_mutex_unlock(&fh_check_lock);
}

void fh_check_value_wait(struct fh_checked_stream *stream, uint64_t launch)
{
    stream->launches[launch % FH_KEPT_LAUNCHES] = fh_this_site();
    value_waits++;
    fh_check_hold(stream);
}

void fh_check_value_wait_ends(struct fh_checked_stream *stream)
{
    fh_check_let_go(stream);
    value_waits--;
}

void fh_check_fault(struct fh_checked_stream *stream, const struct fh_fault *fault,
                    enum fh_finding finding)
{
    stream->failed_launch = fault->launch;
    fh_find(finding, NULL,
            (struct fh_witness[]){{"In", stream->launches[fault->launch % FH_KEPT_LAUNCHES]}, {0}},
            "%s %s: %s.", fault->call, fault->cause ? "failed" : "changed nothing",
            fh_fault_text(fault).chars);
}
