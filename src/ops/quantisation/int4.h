/* INT4 numbers, eight to an INT32 with the first in its lowest bits. PyTorch has no dtype for them.
 */
#pragma once

#include "ops/core/builders.h"

enum { FH_INT4_IN_WORD = 8 };

/* Both work along the last axis. The rank must be under the limit. */
fh_value fh_unpack_int4(struct fh_call *call, fh_value words);
fh_value fh_pack_int4(struct fh_call *call, fh_value numbers);
