/* What starting and stopping the runtime does to devices and contexts. */
#pragma once

#include "runtime/config.h"

enum { FH_NO_DEFAULT_DEVICE = -1 };

/* Until fh_close_contexts, a thread that has no context takes this device's. */
int fh_set_default_device(const struct fh_config *config, int device);

/* Destroys every context and stream, after waiting for their work. */
void fh_close_contexts(void);
