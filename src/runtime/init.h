/* Starting and stopping the runtime, which aclInit and aclnnInit share. */
#pragma once

#include "runtime/config.h"

FH_SHARED int fh_start_for_aclnn(const char *config_path);
FH_SHARED int fh_stop_for_aclnn(void);

/* fh_enter, for a call that needs the runtime started. */
int fh_enter_started(const char *call, const struct fh_config **config);
