/* Moving parts between ranks, a piece at a time. Memory that the host cannot reach passes through a
 * buffer of one piece. All is called with the world's lock held. */
#pragma once

#include "hccl/run.h"

struct fh_move {
    uint64_t tag;
    bool is_agreed;
    struct fh_part left; /* all that has yet to arrive */
    bool is_on_host;

    bool is_under_way;
    struct fh_request *request;
    char *buffer;
};

enum fh_direction { FH_GIVING, FH_TAKING };

static inline struct fh_move *fh_move_of(const struct fh_run *run, int transfer,
                                         enum fh_direction direction)
{
    return &run->moves[2 * transfer + (int)direction];
}

bool fh_host_reaches_device(const struct fh_run *run);
/* Either side may be on the device, and they may overlap. A failure ends the world. */
void fh_copy_here(const struct fh_run *run, char *to, const char *from, int64_t bytes);
/* NULL after ending the world. */
void *fh_run_memory(const struct fh_run *run, int64_t bytes);

/* For fh_await: carries on with each move that is agreed. */
bool fh_advance_moves(struct fh_run *run);
/* After it, nothing touches the moves' memory, even if the world failed. */
void fh_end_moves(struct fh_run *run);
