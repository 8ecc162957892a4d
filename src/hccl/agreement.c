#include "hccl/agreement.h"

static bool is_agreed(const struct fh_run *run, int dealing)
{
    return fh_move_of(run, dealing, FH_GIVING)->is_agreed;
}

static void agree(struct fh_run *run, int dealing)
{
    fh_move_of(run, dealing, FH_GIVING)->is_agreed =
        fh_move_of(run, dealing, FH_TAKING)->is_agreed = true;
    run->has_moved = true;
}

void fh_tell_claims(struct fh_run *run)
{
    const struct fh_communicator *own = run->communicator;
    for (int i = 0; i < run->collective->count; i++) {
        const struct fh_dealing *dealing = &run->collective->dealings[i];
        struct fh_claim claim = dealing->claim;
        if (dealing->peer == own->rank) {
            /* A send to this rank was given its receive when it was planned. */
            if (run->collective->is_paired)
                fh_copy_here(run, dealing->taken.data, dealing->given.data, dealing->given.bytes);
            agree(run, i);
            continue;
        }
        fh_tell_claim(run->world, own->members[dealing->peer], &claim);
        fh_move_of(run, i, FH_GIVING)->tag = claim.tag;
    }
}

static struct fh_heard_claim *next_of(const struct fh_run *run, int dealing,
                                      struct fh_heard_claim *earlier)
{
    const struct fh_communicator *own = run->communicator;
    return fh_next_claim(run->world, own->members[run->collective->dealings[dealing].peer], own->id,
                         earlier);
}

/* False if they disagree. */
static bool pair_up(struct fh_run *run, int number, struct fh_heard_claim *heard)
{
    const struct fh_communicator *own = run->communicator;
    const struct fh_dealing *dealing = &run->collective->dealings[number];
    if (fh_disagreement(&dealing->claim, &heard->claim)) {
        fh_fail_world(
            run->world, "in operation %" PRIu64 " of %s, %s", run->turn + 1, own->name,
            fh_disagreement_text(&dealing->claim, own->rank, &heard->claim, dealing->peer).chars);
        return false;
    }
    fh_move_of(run, number, FH_TAKING)->tag = heard->claim.tag;
    fh_drop_claim(run->world, own->members[dealing->peer], heard);
    agree(run, number);
    return true;
}

bool fh_has_agreed(struct fh_run *run)
{
    bool has_all = true;
    for (int i = 0; i < run->collective->count; i++)
        if (!is_agreed(run, i)) {
            run->awaits[run->collective->dealings[i].peer] = true;
            has_all = false;
        }
    return has_all;
}

bool fh_match_all(struct fh_run *run)
{
    struct fh_heard_claim *heard;
    for (int i = 0; i < run->collective->count; i++)
        if (!is_agreed(run, i) && (heard = next_of(run, i, NULL)))
            pair_up(run, i, heard);
    return fh_has_agreed(run);
}

void fh_match_pairs(struct fh_run *run)
{
    const struct fh_dealing *dealings = run->collective->dealings;
    if (run->claims_seen == run->world->claims_heard)
        return;
    run->claims_seen = run->world->claims_heard;
    for (int i = 0; i < run->collective->count; i++) {
        enum fh_operation operation = dealings[i].claim.operation;
        struct fh_heard_claim *heard = is_agreed(run, i) ? NULL : next_of(run, i, NULL);
        while (heard && heard->claim.operation == operation)
            heard = next_of(run, i, heard);
        if (heard && heard->claim.operation == (operation == FH_SEND ? FH_RECEIVE : FH_SEND) &&
            pair_up(run, i, heard)) {
            fh_move_of(run, i, FH_GIVING)->left = dealings[i].given;
            fh_move_of(run, i, FH_TAKING)->left = dealings[i].taken;
        }
    }
    /* A peer with a claim left over waits for this rank's next operation, as this does for its. */
    struct fh_heard_claim *left_over;
    for (int i = 0; i < run->collective->count; i++)
        if (!is_agreed(run, i) && (left_over = next_of(run, i, NULL)) && left_over->is_whole)
            pair_up(run, i, left_over);
}
