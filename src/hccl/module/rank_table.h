#pragma once

#include "hccl/transport.h"

int fh_read_rank_table(const char *path, int rank, struct fh_table_entry *entry);
