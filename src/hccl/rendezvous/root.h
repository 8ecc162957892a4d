/* The root of a rendezvous: a thread that listens until every rank has come, or for `timeout`. */
#pragma once

#include "hccl/rendezvous/protocol.h"

/* Takes the first free one of `ports` from the root info's on, and writes it there. */
int fh_start_rendezvous(struct fh_root_info *root_info, int ports, int64_t timeout);
