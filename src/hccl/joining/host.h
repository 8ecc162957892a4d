/* The host of a meeting: a thread that listens until every rank has come, or for `patience`. */
#pragma once

#include "hccl/joining/meeting.h"

/* Takes the first free one of `ports` from the invitation's on, and writes it there. */
int fh_host_meeting(struct fh_invitation *invitation, int ports, int64_t patience);
