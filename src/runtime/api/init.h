/* Starting and stopping the runtime, which aclInit and aclnnInit share. */
#pragma once

#include "base/compiler.h"

FH_SHARED int fh_start_for_aclnn(const char *config_path);
FH_SHARED int fh_stop_for_aclnn(void);
