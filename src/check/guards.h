/* Noticing that the host has touched the target of a download before a wait covered it. Both are
 * called with the checker's lock held. */
#pragma once

#include "check/queued_access.h"

/* For a target that holds poison. Guards the pages that hold nothing else of the program's. */
void fh_guard_target(const struct fh_queued_access *access);
/* Ends every guard that meets the range, and reports those whose pages were touched. */
void fh_lift_guards(struct fh_range range, bool is_in_call);
