#include "hccl/moves.h"

#include "base/integers.h"

bool fh_host_reaches_device(const struct fh_run *run)
{
    return run->communicator->config->backend->reaches_any_memory;
}

static void fail_with_message(const struct fh_run *run)
{
    const char *message = fh_latest_message();
    fh_fail_world(run->world, "on rank %d, %.*s", run->communicator->rank,
                  (int)strcspn(message, "\n"), message);
}

void fh_copy_here(const struct fh_run *run, char *to, const char *from, int64_t bytes)
{
    if (bytes == 0 || to == from)
        return;
    if (fh_host_reaches_device(run)) {
        memmove(to, from, (size_t)bytes);
        return;
    }
    const struct fh_config *config = run->communicator->config;
    struct fh_step_storage storage;
    struct fh_step *step =
        fh_transfer_step(&storage, run->collective->host_task.call, to, from, bytes);
    if (config->backend->transfer(config->ordinals[run->communicator->device], step) != 0)
        fail_with_message(run);
}

void *fh_run_memory(const struct fh_run *run, int64_t bytes)
{
    void *memory = malloc((size_t)fh_max(bytes, 1));
    if (!memory)
        fh_fail_world(run->world, "rank %d has no host memory left for %s", run->communicator->rank,
                      run->collective->host_task.call);
    return memory;
}

static void start_piece(struct fh_run *run, struct fh_move *move, int peer,
                        enum fh_direction direction)
{
    const struct fh_world *world = run->world;
    int64_t bytes = fh_min(move->left.bytes, run->piece_bytes);
    char *data = move->left.data;
    if (!move->is_on_host && !fh_host_reaches_device(run)) {
        move->buffer = data = fh_run_memory(run, bytes);
        if (data && direction == FH_GIVING)
            fh_copy_here(run, data, move->left.data, bytes);
    }
    if (world->failure)
        return;
    move->is_under_way = true;
    move->request = direction == FH_GIVING
                        ? world->transport->send(world->link, run->communicator->members[peer],
                                                 move->tag, data, (size_t)bytes)
                        : world->transport->receive(world->link, move->tag, data, (size_t)bytes);
}

/* False if it has not arrived. */
static bool end_piece(struct fh_run *run, struct fh_move *move, int peer,
                      enum fh_direction direction)
{
    enum fh_request_state state = run->world->transport->collect(move->request);
    move->is_under_way = state == FH_UNDER_WAY;
    if (state == FH_UNDELIVERABLE)
        fh_fail_world(run->world,
                      "rank %d has ended or is cut off, in the middle of %s with rank %d", peer,
                      run->collective->host_task.call, run->communicator->rank);
    if (state != FH_DELIVERED)
        return false;
    int64_t bytes = fh_min(move->left.bytes, run->piece_bytes);
    if (move->buffer && direction == FH_TAKING)
        fh_copy_here(run, move->left.data, move->buffer, bytes);
    free(move->buffer);
    move->buffer = NULL;
    move->left = (struct fh_part){move->left.data + bytes, move->left.bytes - bytes};
    return run->has_moved = true;
}

bool fh_advance_moves(struct fh_run *run)
{
    bool is_done = true;
    for (int i = 0; i < 2 * run->collective->count; i++) {
        struct fh_move *move = &run->moves[i];
        int peer = run->collective->transfers[i / 2].peer;
        while (move->is_agreed && move->left.bytes > 0 && !run->world->failure) {
            if (!move->is_under_way)
                start_piece(run, move, peer, i % 2);
            if (!move->is_under_way || !end_piece(run, move, peer, i % 2))
                break;
        }
        if (move->left.bytes > 0) {
            run->awaits[peer] = true;
            is_done = false;
        }
    }
    return is_done;
}

static void abandon(struct fh_run *run, struct fh_move *move, enum fh_direction direction,
                    fh_deadline deadline)
{
    const struct fh_transport *transport = run->world->transport;
    struct fh_link *link = run->world->link;
    /* So that the peers hear why before they are cut off. */
    transport->flush(link, fh_now() + 100 * FH_MILLISECOND);
    transport->cut(link);
    if (direction == FH_TAKING)
        transport->cancel_receive(link, move->request);
    while (transport->collect(move->request) == FH_UNDER_WAY && fh_now() < deadline)
        transport->progress(link);
}

void fh_end_moves(struct fh_run *run)
{
    fh_deadline deadline = fh_now() + FH_SECOND;
    for (int i = 0; i < 2 * run->collective->count; i++) {
        if (run->moves[i].is_under_way)
            abandon(run, &run->moves[i], i % 2, deadline);
        free(run->moves[i].buffer);
    }
}
