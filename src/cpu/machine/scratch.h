/* Memory for the kernels whose buffers are too large for a stack. */
#pragma once

#include "base/integers.h"

enum { FH_SCRATCH_BYTES = 4 * FH_MIB };

/* Queued work has no way to fail, so threads that get no memory of their own take turns at a
 * reserve. It starts at a cache line. */
char *fh_borrow_scratch(void);
void fh_return_scratch(const char *scratch);
