/* For libhcomm.so, where clients look for the calls on groups. */
#pragma once

#include "base/compiler.h"
#include "hccl/hccl.h"

FH_SHARED HcclResult fh_start_group(const char *call);
FH_SHARED HcclResult fh_end_group(const char *call);
