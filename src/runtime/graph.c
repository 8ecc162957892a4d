#include "runtime/graph.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/pool.h"

struct kept_memory {
    void *address;
    enum fh_memory_kind kind;
};

static void free_node(const struct fh_node *node)
{
    if (node->task.kind == FH_TASK_HOST) {
        fh_drop_host_task(node->task.host_task);
    } else if (node->task.kind == FH_TASK_GROUP) {
        fh_retire(node->task.group);
    } else if (node->task.kind == FH_TASK_STEPS) {
        free((void *)node->task.steps.steps);
        free((void *)node->task.steps.arguments);
    }
}

static void finish_graph(void *object)
{
    struct fh_graph *graph = object;
    const struct fh_node *nodes = graph->nodes.items;
    const struct kept_memory *kept = graph->kept.items;
    for (size_t i = 0; i < graph->nodes.count; i++)
        free_node(&nodes[i]);
    for (size_t i = 0; i < graph->kept.count; i++)
        fh_free(kept[i].address, kept[i].kind, "a graph's memory");
    free(graph->nodes.items);
    free(graph->kept.items);
    pthread_mutex_destroy(&graph->lock);
}

static struct fh_pool graphs = FH_POOL(FH_KIND_GRAPH, "graph", struct fh_graph, finish_graph);

struct fh_graph *fh_new_graph(int device)
{
    struct fh_graph *graph = fh_pool_create(&graphs);
    if (graph)
        *graph = (struct fh_graph){device, .lock = PTHREAD_MUTEX_INITIALIZER};
    return graph;
}

int fh_acquire_graph(void *handle, struct fh_graph **graph)
{
    *graph = fh_pool_acquire(&graphs, handle);
    if (*graph)
        return 0;
    int code = handle ? ACL_ERROR_RT_INVALID_HANDLE : ACL_ERROR_INVALID_PARAM;
    fh_report_handle(&graphs, handle, "modelRI", code);
    return code;
}

void fh_retire_graphs(void)
{
    struct fh_graph *graph;
    for (uint32_t cursor = 0; (graph = fh_pool_next(&graphs, &cursor)); fh_release(graph))
        fh_retire(graph);
}

/* In one block, with their views after them. */
static struct fh_argument *clone_arguments(const struct fh_argument *arguments, int count)
{
    struct fh_argument *clones =
        count > 0 ? reallocarray(NULL, (size_t)count, sizeof *clones + sizeof *clones->view) : NULL;
    for (int i = 0; clones && i < count; i++) {
        clones[i] = arguments[i];
        clones[i].view = (struct fh_view *)(clones + count) + i;
        *clones[i].view = *arguments[i].view;
    }
    return clones;
}

/* False if memory is short. */
static bool make_own(struct fh_task *task)
{
    if (task->kind == FH_TASK_HOST)
        return ++task->host_task->references;
    if (task->kind != FH_TASK_STEPS)
        return true;
    struct fh_steps *steps = &task->steps;
    void *memory = malloc(fh_steps_bytes(steps->steps, steps->count));
    steps->steps = memory ? fh_clone_steps(memory, steps->steps, steps->count) : NULL;
    steps->arguments = clone_arguments(steps->arguments, steps->argument_count);
    return steps->steps && (steps->arguments || steps->argument_count == 0);
}

int fh_add_node(struct fh_graph *graph, const struct fh_task *task)
{
    struct fh_node node = {fh_current_call(), *task};
    graph->waits_for_values |= task->kind == FH_TASK_VALUE_WAIT;
    if (make_own(&node.task) && fh_push(&graph->nodes, &node, sizeof node))
        return 0;
    free_node(&node);
    return fh_out_of_memory("a captured launch");
}

int fh_keep_in_graph(struct fh_graph *graph, void *address, enum fh_memory_kind kind)
{
    struct kept_memory kept = {address, kind};
    return fh_push(&graph->kept, &kept, sizeof kept) ? 0 : fh_out_of_memory("a captured launch");
}

static struct fh_extent extent_of(const struct fh_operand *operand)
{
    const struct fh_view *view = &operand->view;
    int64_t first = view->offset, last = view->offset;
    for (int axis = 0; axis < view->rank; axis++)
        *(view->strides[axis] < 0 ? &first : &last) += (view->dims[axis] - 1) * view->strides[axis];
    return (struct fh_extent){operand->name, view->storage, (uint64_t)(first * view->width),
                              (uint64_t)((last + 1) * view->width)};
}

static int use_extent(const struct fh_node *node, struct fh_extent extent,
                      const struct fh_stream *stream)
{
    struct fh_place place;
    int status = fh_use_memory(&extent, stream, ACL_ERROR_RT_PARAM_INVALID, &place);
    if (status == 0 && place.where != FH_IN_PAGEABLE)
        return 0;
    return fh_as_finding(FH_USE_AFTER_FREE, extent.base,
                         FH_FAIL(ACL_ERROR_RT_PARAM_INVALID,
                                 "%s of the captured %s is at %p, in memory that was freed or "
                                 "unmapped since",
                                 extent.name, node->call, extent.base));
}

static int use_node_memory(const struct fh_node *node, const struct fh_stream *stream)
{
    if (node->task.kind == FH_TASK_GROUP) /* which sees to its own */
        return 0;
    if (node->task.kind == FH_TASK_VALUE_WRITE || node->task.kind == FH_TASK_VALUE_WAIT)
        return use_extent(
            node, (struct fh_extent){"devAddr", node->task.value.address, 0, sizeof(uint64_t)},
            stream);
    if (node->task.kind == FH_TASK_HOST) {
        const struct fh_buffer *buffers = node->task.host_task->buffers;
        for (int i = 0; i < node->task.host_task->buffer_count; i++)
            FH_TRY(use_extent(
                node,
                (struct fh_extent){buffers[i].name, buffers[i].data, 0, (uint64_t)buffers[i].bytes},
                stream));
        return 0;
    }
    const struct fh_step *steps = node->task.steps.steps;
    for (const struct fh_step *step = steps; step < steps + node->task.steps.count; step++) {
        for (int i = 0; i < step->operand_count; i++)
            if (step->operands[i].access && step->operands[i].view.count > 0)
                FH_TRY(use_extent(node, extent_of(&step->operands[i]), stream));
        struct fh_extent scratch = {"workspace", NULL, 0, (uint64_t)step->scratch_bytes};
        if (scratch.end > 0) {
            scratch.base = step->scratch;
            FH_TRY(use_extent(node, scratch, stream));
        }
    }
    return 0;
}

int fh_use_graph_memory(struct fh_graph *graph, const struct fh_stream *stream)
{
    const struct fh_node *nodes = graph->nodes.items;
    uint64_t frees = fh_free_count();
    int status = 0;
    pthread_mutex_lock(&graph->lock);
    if (graph->frees != frees)
        graph->users = 0;
    graph->frees = frees;
    if (!(graph->users & stream->user_bit))
        for (size_t i = 0; i < graph->nodes.count && status == 0; i++)
            status = use_node_memory(&nodes[i], stream);
    if (status == 0)
        graph->users |= stream->user_bit;
    pthread_mutex_unlock(&graph->lock);
    return status;
}
