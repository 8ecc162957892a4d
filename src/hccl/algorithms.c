#include "hccl/algorithms.h"

#include "base/integers.h"
#include "base/pool.h"
#include "hccl/agreement.h"
#include "hccl/combine.h"

/* A piece from each rank fits in this, until pieces are at their smallest. */
enum { SCRATCH_BYTES = 8 * FH_MIB, LEAST_PIECE = 16 * FH_KIB, MOST_PIECE = 256 * FH_KIB };

static struct fh_part piece_of(const struct fh_run *run, struct fh_part part, int64_t start)
{
    int64_t bytes = fh_min(part.bytes - start, run->piece_bytes);
    return bytes > 0 ? (struct fh_part){part.data + start, bytes} : (struct fh_part){NULL, 0};
}

static void set_move(struct fh_run *run, int peer, enum fh_direction direction, struct fh_part part,
                     bool is_on_host)
{
    struct fh_move *move = fh_move_of(run, peer, direction);
    if (peer != run->communicator->rank) {
        move->left = part;
        move->is_on_host = is_on_host;
    }
}

static void move_parts(struct fh_run *run)
{
    const struct fh_transfer *transfers = run->collective->transfers,
                             *own = &transfers[run->communicator->rank];
    /* Either order lets the buffers overlap: a gather sends from its local copy, and a scatter
     * makes that copy after it has sent. */
    bool copies_last = own->header.operation == FH_SCATTER;
    for (int peer = 0; peer < run->collective->count; peer++) {
        set_move(run, peer, FH_GIVING, transfers[peer].given, false);
        set_move(run, peer, FH_TAKING, transfers[peer].taken, false);
    }
    if (!copies_last)
        fh_copy_here(run, own->taken.data, own->given.data, own->taken.bytes);
    if (fh_await(run, fh_advance_moves) && copies_last)
        fh_copy_here(run, own->taken.data, own->given.data, own->taken.bytes);
}

struct scratch {
    char *pieces; /* one for each rank */
    int64_t pitch;
    const char **terms;
};

static bool reduce_piece(struct fh_run *run, struct scratch scratch, int64_t start)
{
    const struct fh_collective *collective = run->collective;
    int rank = run->communicator->rank;
    const struct fh_transfer *transfers = collective->transfers;
    struct fh_part result = piece_of(run, collective->result, start);
    for (int peer = 0; peer < collective->count; peer++) {
        char *term = scratch.pieces + peer * scratch.pitch;
        scratch.terms[peer] = term;
        set_move(run, peer, FH_GIVING, piece_of(run, transfers[peer].given, start), false);
        set_move(run, peer, FH_TAKING, (struct fh_part){term, result.bytes}, true);
    }
    if (!fh_await(run, fh_advance_moves))
        return false;

    char *own = piece_of(run, transfers[rank].given, start).data, *out = result.data;
    if (fh_host_reaches_device(run))
        scratch.terms[rank] = own;
    else
        fh_copy_here(run, out = scratch.pieces + rank * scratch.pitch, own, result.bytes);
    if (result.bytes > 0)
        fh_combine(out, scratch.terms, collective->count, result.bytes,
                   transfers->header.gives.dtype, transfers->header.reducer);
    fh_copy_here(run, result.data, out, result.bytes);

    for (int peer = 0; collective->shares_results && peer < collective->count; peer++) {
        set_move(run, peer, FH_GIVING, (struct fh_part){out, result.bytes}, true);
        set_move(run, peer, FH_TAKING, piece_of(run, transfers[peer].taken, start), false);
    }
    return fh_await(run, fh_advance_moves);
}

/* Gives back the scratch memory, which a move may still be using after a failure. */
static void *reduce_parts(struct fh_run *run)
{
    const struct fh_collective *collective = run->collective;
    int64_t longest = 0, count = collective->count,
            pitch = fh_round_up(fh_min(collective->result.bytes, run->piece_bytes), sizeof(void *));
    for (int peer = 0; peer < count; peer++)
        longest = fh_max(longest, collective->transfers[peer].given.bytes);
    char *memory = fh_run_memory(run, count * (pitch + (int64_t)sizeof(void *)));
    if (!memory)
        return NULL;
    struct scratch scratch = {memory, pitch, (const char **)(memory + count * pitch)};
    for (int64_t start = 0; start < longest && reduce_piece(run, scratch, start);)
        start += run->piece_bytes;
    return memory;
}

static bool advance_pairs(struct fh_run *run)
{
    fh_match_pairs(run);
    bool is_done = fh_advance_moves(run);
    return fh_has_agreed(run) && is_done;
}

static bool has_turn(struct fh_run *run)
{
    return run->communicator->finished == run->turn;
}

static void carry_out(struct fh_run *run)
{
    const struct fh_collective *collective = run->collective;
    void *scratch = NULL;
    if (!fh_await(run, has_turn))
        return;
    fh_send_headers(run);
    run->communicator->awaits_first_headers = run->turn == 0;
    bool goes_on = fh_await(run, collective->is_paired ? advance_pairs : fh_match_all);
    run->communicator->awaits_first_headers = false;
    if (goes_on && !collective->is_paired && fh_reduces(collective->transfers->header.operation))
        scratch = reduce_parts(run);
    else if (goes_on && !collective->is_paired)
        move_parts(run);
    fh_end_moves(run);
    free(scratch);
}

const char *fh_run_collective(struct fh_host_task *host_task, uint64_t turn, const char *obstacle)
{
    const struct fh_collective *collective = (const struct fh_collective *)host_task;
    struct fh_communicator *communicator = collective->communicator;
    struct fh_world *world = communicator->world;
    int64_t share = SCRATCH_BYTES / communicator->ranks / LEAST_PIECE * (int64_t)LEAST_PIECE;
    struct fh_run run = {collective, communicator,
                         world,      fh_max(LEAST_PIECE, fh_min(share, MOST_PIECE)),
                         turn,       .headers_seen = UINT64_MAX};
    size_t move_bytes = 2 * (size_t)collective->count * sizeof *run.moves;

    pthread_mutex_lock(&world->lock);
    world->runners++;
    if (fh_is_retired(communicator))
        obstacle = "its communicator was destroyed";
    if (obstacle)
        fh_fail_world(world, "rank %d could not run %s: %s", communicator->rank, host_task->call,
                      obstacle);
    else if ((run.moves = fh_run_memory(&run, (int64_t)move_bytes + communicator->ranks))) {
        memset(run.moves, 0, move_bytes);
        run.awaits = (bool *)run.moves + move_bytes;
        carry_out(&run);
        free(run.moves);
    }
    const char *failure = world->failure;
    communicator->finished++;
    world->runners--;
    pthread_mutex_unlock(&world->lock);
    return failure;
}
