/* The memory that each device has handed out, against the cap that FOOTHILL_MEMORY sets. */
#pragma once

#include "runtime/config.h"

int fh_charge_device(const struct fh_config *config, int device, size_t bytes);
void fh_refund_device(const struct fh_config *config, int device, size_t bytes);

/* The back end's figures, within the cap. */
int fh_device_memory(const struct fh_config *config, int device, size_t *free_bytes,
                     size_t *total_bytes);
