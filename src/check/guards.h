/* Catching the host at the target of a download that no wait has covered, by taking its pages away.
 * Both are called with the checker's lock held. */
#pragma once

#include "check/queued_access.h"

/* Guards the pages that hold nothing else of the program's, if it can. */
void fh_guard_target(const struct fh_queued_access *access);
/* Gives back those of every guard that meets the range. */
void fh_lift_guards(struct fh_range range);
