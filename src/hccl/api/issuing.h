/* What the operations' public calls share: checking, planning and queueing a collective. */
#pragma once

#include "card/rule.h"
#include "hccl/collective.h"
#include "hccl/hccl.h"

/*
 * The collective has a reference to the communicator, `count` empty transfers, and room for twice
 * as many buffers. The caller releases its host task.
 */
int fh_new_collective(struct fh_communicator *communicator, int count, struct fh_collective **made);

int fh_check_moved_dtype(const struct fh_communicator *communicator, HcclDataType dtype,
                         const char *name);
int fh_check_peer(const struct fh_communicator *communicator, uint32_t rank, const char *name);

/* `count` elements from element `first` of a buffer, which may be NULL if there are none. */
int fh_find_part(const void *buffer, const char *name, uint64_t first, uint64_t count,
                 HcclDataType dtype, struct fh_part *part);
/* Tells the runtime of a part that the collective reads or writes. */
void fh_add_buffer(struct fh_collective *collective, const char *name, unsigned access,
                   struct fh_part part);

int fh_issue(struct fh_collective *collective, aclrtStream stream);

/* Refuses a call that the families in `refusing` would, as ops/core/card.h does for operators. */
int fh_apply_hccl_rule(const struct fh_communicator *communicator, const struct fh_rule *rule,
                       unsigned refusing, const char *cause);
extern const struct fh_source fh_hccl_manual;
