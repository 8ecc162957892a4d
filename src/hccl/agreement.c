#include "hccl/agreement.h"

static bool is_agreed(const struct fh_run *run, int transfer)
{
    return fh_move_of(run, transfer, FH_GIVING)->is_agreed;
}

static void agree(struct fh_run *run, int transfer)
{
    fh_move_of(run, transfer, FH_GIVING)->is_agreed =
        fh_move_of(run, transfer, FH_TAKING)->is_agreed = true;
    run->has_moved = true;
}

void fh_send_headers(struct fh_run *run)
{
    const struct fh_communicator *own = run->communicator;
    for (int i = 0; i < run->collective->count; i++) {
        const struct fh_transfer *transfer = &run->collective->transfers[i];
        struct fh_header header = transfer->header;
        if (transfer->peer == own->rank) {
            /* A send to this rank was given its receive when it was planned. */
            if (run->collective->is_paired)
                fh_copy_here(run, transfer->taken.data, transfer->given.data,
                             transfer->given.bytes);
            agree(run, i);
            continue;
        }
        fh_send_header(run->world, own->members[transfer->peer], &header);
        fh_move_of(run, i, FH_GIVING)->tag = header.tag;
    }
}

static struct fh_received_header *next_of(const struct fh_run *run, int transfer,
                                          struct fh_received_header *earlier)
{
    const struct fh_communicator *own = run->communicator;
    return fh_next_header(run->world, own->members[run->collective->transfers[transfer].peer],
                          own->id, earlier);
}

/* False if they disagree. */
static bool pair_up(struct fh_run *run, int number, struct fh_received_header *received)
{
    const struct fh_communicator *own = run->communicator;
    const struct fh_transfer *transfer = &run->collective->transfers[number];
    if (fh_disagreement(&transfer->header, &received->header)) {
        fh_fail_world(
            run->world, "in operation %" PRIu64 " of %s, %s", run->turn + 1, own->name,
            fh_disagreement_text(&transfer->header, own->rank, &received->header, transfer->peer)
                .chars);
        return false;
    }
    fh_move_of(run, number, FH_TAKING)->tag = received->header.tag;
    fh_drop_header(run->world, own->members[transfer->peer], received);
    agree(run, number);
    return true;
}

bool fh_has_agreed(struct fh_run *run)
{
    bool has_all = true;
    for (int i = 0; i < run->collective->count; i++)
        if (!is_agreed(run, i)) {
            run->awaits[run->collective->transfers[i].peer] = true;
            has_all = false;
        }
    return has_all;
}

bool fh_match_all(struct fh_run *run)
{
    struct fh_received_header *received;
    for (int i = 0; i < run->collective->count; i++)
        if (!is_agreed(run, i) && (received = next_of(run, i, NULL)))
            pair_up(run, i, received);
    return fh_has_agreed(run);
}

void fh_match_pairs(struct fh_run *run)
{
    const struct fh_transfer *transfers = run->collective->transfers;
    if (run->headers_seen == run->world->headers_received)
        return;
    run->headers_seen = run->world->headers_received;
    for (int i = 0; i < run->collective->count; i++) {
        enum fh_operation operation = transfers[i].header.operation;
        struct fh_received_header *received = is_agreed(run, i) ? NULL : next_of(run, i, NULL);
        while (received && received->header.operation == operation)
            received = next_of(run, i, received);
        if (received &&
            received->header.operation == (operation == FH_SEND ? FH_RECEIVE : FH_SEND) &&
            pair_up(run, i, received)) {
            fh_move_of(run, i, FH_GIVING)->left = transfers[i].given;
            fh_move_of(run, i, FH_TAKING)->left = transfers[i].taken;
        }
    }
    /* A peer with a header left over waits for this rank's next operation, as this does for its. */
    struct fh_received_header *left_over;
    for (int i = 0; i < run->collective->count; i++)
        if (!is_agreed(run, i) && (left_over = next_of(run, i, NULL)) && left_over->is_whole)
            pair_up(run, i, left_over);
}
