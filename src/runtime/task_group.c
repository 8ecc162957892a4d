#include "runtime/task_group.h"

#include <stdlib.h>

#include "base/error.h"
#include "base/pool.h"
#include "check/steps.h"

static void finish_group(void *object)
{
    struct fh_task_group *group = object;
    fh_release(group->launches);
    pthread_mutex_destroy(&group->lock);
}

static struct fh_pool groups =
    FH_POOL(FH_KIND_TASK_GROUP, "task group", struct fh_task_group, finish_group);

struct fh_task_group *fh_new_task_group(struct fh_graph *launches)
{
    struct fh_task_group *group = fh_pool_create(&groups);
    if (group) {
        *group =
            (struct fh_task_group){launches->device, PTHREAD_MUTEX_INITIALIZER, launches, NULL};
        fh_publish(group);
    }
    return group;
}

int fh_acquire_task_group(void *handle, struct fh_task_group **group)
{
    *group = fh_pool_acquire(&groups, handle);
    if (*group)
        return 0;
    int code = handle ? ACL_ERROR_RT_INVALID_HANDLE : ACL_ERROR_INVALID_PARAM;
    fh_report_handle(&groups, handle, "handle", code);
    return code;
}

/* The caller releases them. */
static struct fh_graph *launches_of(struct fh_task_group *group)
{
    pthread_mutex_lock(&group->lock);
    struct fh_graph *launches = group->launches;
    fh_retain(launches);
    pthread_mutex_unlock(&group->lock);
    return launches;
}

static void note_writes(const struct fh_stream *stream, const struct fh_graph *launches)
{
    const struct fh_node *nodes = launches->nodes.items;
    for (size_t i = 0; stream->checked && i < launches->nodes.count; i++)
        fh_check_unordered(stream->checked, nodes[i].task.steps.steps, nodes[i].task.steps.count);
}

struct queued_group {
    struct fh_stream *stream;
    struct fh_task_group *group;
    struct fh_graph *replacement; /* for an update */
    uint64_t launch;
};

/* A release may free memory, which takes the checker's lock. So the checker must go on counting
 * the stream as held, and not wait for it, until then. */
static void finish(struct queued_group *own)
{
    if (own->replacement)
        fh_release(own->replacement);
    fh_release(own->group);
    if (own->stream->checked)
        fh_check_let_go(own->stream->checked);
    free(own);
}

/* The stream's own queue is in the middle of this call, so the steps go to a second one. */
static void run_group(void *data)
{
    struct queued_group *own = data;
    struct fh_stream *stream = own->stream;
    struct fh_graph *launches = launches_of(own->group);
    const struct fh_node *nodes = launches->nodes.items;
    int status = 0;
    for (size_t i = 0; i < launches->nodes.count && status == 0; i++)
        status = stream->backend->submit_steps(stream->group_queue, nodes[i].task.steps.steps,
                                               nodes[i].task.steps.count, own->launch);
    if (stream->backend->queue_wait(stream->group_queue, FH_NEVER) != 0 || status != 0)
        fh_fail_stream(stream,
                       &(struct fh_fault){"aclmdlRIExecuteAsync", own->launch,
                                          .cause = "a task group could not be queued"},
                       FH_NO_FINDING);
    fh_release(launches);
    finish(own);
}

static void replace_launches(void *data)
{
    struct queued_group *own = data;
    pthread_mutex_lock(&own->group->lock);
    struct fh_graph *old = own->group->launches;
    own->group->launches = own->replacement;
    own->replacement = old;
    pthread_mutex_unlock(&own->group->lock);
    finish(own);
}

static int submit(struct queued_group contents, void (*function)(void *))
{
    struct fh_stream *stream = contents.stream;
    struct queued_group *own = malloc(sizeof *own);
    if (!own) {
        fh_release(contents.group);
        if (contents.replacement)
            fh_release(contents.replacement);
        return fh_out_of_memory("queued work");
    }
    *own = contents;
    if (stream->checked)
        fh_check_hold(stream->checked);
    int status = stream->backend->submit_call(stream->queue, function, own, !own->replacement);
    if (status != 0)
        finish(own);
    return status;
}

int fh_queue_task_group(struct fh_stream *stream, struct fh_task_group *group)
{
    FH_TRY(fh_open_group_queue(stream));
    pthread_mutex_lock(&group->lock);
    group->replayer = fh_handle_of(stream);
    pthread_mutex_unlock(&group->lock);
    struct fh_graph *launches = launches_of(group);
    int status = fh_use_graph_memory(launches, stream);
    note_writes(stream, launches);
    fh_release(launches);
    FH_TRY(status);
    fh_retain(group);
    return submit((struct queued_group){stream, group, .launch = ++stream->launches}, run_group);
}

/* A replay that is queued already may run the new launches, so their memory must outlast it. */
static int use_in_replay(struct fh_task_group *group, struct fh_graph *launches)
{
    pthread_mutex_lock(&group->lock);
    aclrtStream replayer = group->replayer;
    pthread_mutex_unlock(&group->lock);
    int status = 0;
    struct fh_stream *stream;
    for (uint32_t cursor = 0; (stream = fh_next_stream(&cursor)); fh_release(stream))
        if (fh_handle_of(stream) == replayer)
            status = fh_use_graph_memory(launches, stream);
    return status;
}

int fh_queue_update(struct fh_stream *stream, struct fh_task_group *group,
                    struct fh_graph *launches)
{
    int status = use_in_replay(group, launches);
    if (status != 0) {
        fh_release(launches);
        fh_release(group);
        return status;
    }
    note_writes(stream, launches);
    return submit((struct queued_group){stream, group, .replacement = launches}, replace_launches);
}
