/* What UCX has no setting for: where its log goes, and which IP address it listens on. */
#pragma once

/* UCX's latest warning or error on this thread, or "". It is then forgotten. */
const char *fh_take_ucx_message(void);

/* The IP address that this thread's next worker listens on, or NULL for its interface's first. */
void fh_choose_ucx_address(const char *host);
