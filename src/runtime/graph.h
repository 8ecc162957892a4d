/* A graph: launches that were captured, in an order in which one stream can run them. */
#pragma once

#include "base/vector.h"
#include "runtime/allocations.h"
#include "runtime/task.h"

struct fh_node {
    const char *call;    /* that was captured */
    struct fh_task task; /* no record, wait for an event or callback */
};

struct fh_graph {
    int device;
    atomic_bool is_complete; /* and then its nodes never change */
    struct fh_vector nodes;  /* of struct fh_node */
    struct fh_vector kept;   /* the runtime's own allocations, which end with the graph */
    bool waits_for_values;

    /* When its memory was last found to be there, and for which streams. */
    pthread_mutex_t lock;
    uint64_t frees, users;
};

/* Unpublished, or NULL with a message. */
struct fh_graph *fh_new_graph(int device);
/* The caller releases the graph. */
int fh_acquire_graph(void *handle, struct fh_graph **graph);
void fh_retire_graphs(void);

/* Copies steps, and keeps a reference to a host task. A group's handle ends with the graph, or at
 * once if this fails. */
int fh_add_node(struct fh_graph *graph, const struct fh_task *task);
int fh_keep_in_graph(struct fh_graph *graph, void *address, enum fh_memory_kind kind);

/* Before a replay: fails if any of the graph's memory has gone, and notes that the stream uses it.
 */
int fh_use_graph_memory(struct fh_graph *graph, const struct fh_stream *stream);
