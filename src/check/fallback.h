/* Finding the operators that the torch-npu wheel computes on the CPU. They show only as a copy to
 * the host and a copy back, both from within one of PyTorch's operators. */
#pragma once

#include <stdbool.h>

/* True for a download by such an operator, which also fetches outputs that are not written yet. */
bool fh_watch_transfer(bool is_upload);
