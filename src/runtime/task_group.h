/* A task group: the launches of a graph that an update replaces. A replay looks them up only when
 * it gets there, so an update may come after the replay has been queued. */
#pragma once

#include "runtime/graph.h"

struct fh_task_group {
    int device;
    pthread_mutex_t lock;
    struct fh_graph *launches; /* only of steps */
    aclrtStream replayer;      /* the handle of the latest replay's stream */
};

/* Published, or NULL with a message. If it succeeds it takes over the reference to `launches`. */
struct fh_task_group *fh_new_task_group(struct fh_graph *launches);
/* The caller releases the group. */
int fh_acquire_task_group(void *handle, struct fh_task_group **group);

int fh_queue_task_group(struct fh_stream *stream, struct fh_task_group *group);
/* Takes over the references to the group and to `launches`. */
int fh_queue_update(struct fh_stream *stream, struct fh_task_group *group,
                    struct fh_graph *launches);
