/*
 * Sending a run's headers, and matching them with those of the peers. A match lets its data move,
 * and a mismatch fails the world. All is called with the world's lock held.
 */
#pragma once

#include "hccl/moves.h"

void fh_send_headers(struct fh_run *run);

/* For fh_await, in an operation of all the ranks. */
bool fh_match_all(struct fh_run *run);

/* For sends and receives: the nth to a peer pairs with that peer's nth from here. */
void fh_match_pairs(struct fh_run *run);

/* Whether every transfer is agreed. It awaits the peers of the others. */
bool fh_has_agreed(struct fh_run *run);
