/* The program's allocations: live ones, and freed ones in a quarantine, as in AddressSanitizer. */
#pragma once

#include <sys/queue.h>

#include "backend/backend.h"
#include "check/sites.h"
#include "check/written.h"

/* Guards the blocks, the streams' clocks and the accesses. The functions that their headers
 * declare are called with it held. */
extern pthread_mutex_t fh_check_lock;

struct fh_block {
    struct fh_range addresses;
    enum fh_memory_kind kind;
    int device;
    const struct fh_site *allocated, *freed;
    struct fh_written written; /* of device memory: the host's own writes are not seen */

    bool is_freed;
    STAILQ_ENTRY(fh_block) link;
    void (*release)(void *held);
    void *held;
};

/* Adds a copy of `given`. False if memory is short. */
bool fh_add_block(const struct fh_block *given);
/* For a block that no kept access uses. */
void fh_remove_block(struct fh_block *block);
struct fh_block *fh_block_at(const void *address);

/* Puts a freed block in the quarantine, so that a later use of it is recognised. */
void fh_keep_freed(struct fh_block *block);
/* Empties the quarantine. False if it was empty. */
bool fh_release_freed(void);

/* "bytes 0 to 15 of 64 at 0x1000" */
struct fh_text fh_part_text(const struct fh_block *block, struct fh_range addresses);

void fh_report_leaked_blocks(void);
