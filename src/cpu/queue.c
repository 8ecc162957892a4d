/* A queue is a list of tasks that one thread at a time runs, in order. That thread is
 *  - the submitter, for small work on an idle queue;
 *  - a thread that waits for the queue, which would otherwise idle; or
 *  - the queue's worker, for whatever is left unclaimed for a moment.
 * So the usual launch and synchronise costs no change of thread. A host that launches without
 * waiting, as a model does, runs beside the worker, which then spins for its next task. */
#include "cpu/queue.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/queue.h>

#include "base/error.h"
#include "base/integers.h"
#include "cpu/machine/parallel.h"
#include "cpu/machine/persistent_region.h"
#include "cpu/run.h"

/* A few microseconds of work: no more than waking the worker would take. */
static const int64_t SMALL_COST = 256 * FH_KIB;

/* A queue is full at this cost, which is about a tenth of a second of work. The newest launch does
 * not count, up to LONG_COST, so that it returns at once from an idle queue. A longer one is waited
 * for, or else an interrupted program would have to sit through two of them. */
static const int64_t CAPACITY = 2048 * FH_MIB, LONG_COST = 16 * CAPACITY;
static const int64_t LEAST_STEP_COST = CAPACITY / FH_QUEUE_STEPS;

/* How long a task is left for a waiter to claim. */
static const int64_t GRACE = 50 * FH_MICROSECOND;
/*
 * While tasks keep coming, the worker polls this often, so that submitters need not wake it. A poll
 * takes a core from the thread pool, so it backs off for as long as waiters do all the work.
 */
static const int64_t SHORTEST_WATCH = 250 * FH_MICROSECOND, LONGEST_WATCH = 8 * FH_MILLISECOND;
/* A host that has launched this recently is still using its core. A task of HOST_COST, about a
 * millisecond, takes that core all the same, since the host may stop at any time. */
static const int64_t HOST_PAUSE = 500 * FH_MICROSECOND, HOST_COST = 128 * FH_MIB;
/* An idle worker ends after this long, and takes its OpenMP thread pool with it. */
static const int64_t WORKER_LIFE = 100 * FH_MILLISECOND;

struct task {
    STAILQ_ENTRY(task) link;
    void (*function)(void *data);
    void *data;
    int64_t cost;
    int large_steps; /* how many it has that would use the thread pool, up to 2 */
    bool is_launch;
    bool waits;     /* for other work, so it must not run in the persistent parallel region */
    bool may_block; /* for as long as the program likes */
};

struct steps_task {
    struct task task;
    struct fh_queue *queue;
    uint64_t launch;
    int count;
    struct fh_step steps[];
};

struct fh_queue {
    atomic_int references;
    struct fh_queue_owner owner;

    pthread_mutex_t lock;
    pthread_cond_t progress; /* for waiters */
    pthread_cond_t work;     /* for the worker */
    STAILQ_HEAD(, task) tasks;
    _Atomic uint64_t submitted, finished; /* a task's ticket is `submitted` just after it joins */
    uint64_t earliest_awaited;
    _Atomic int64_t cost;      /* of the unfinished tasks */
    int64_t newest_cost;       /* of a launch */
    int64_t newest_time;       /* of a launch */
    int64_t overflow;          /* what it may hold beyond CAPACITY, while it is blocked */
    atomic_int blocking_tasks; /* unfinished ones that may wait for the program */
    bool is_running;
    bool is_blocked; /* the running task is one that may wait for the program */
    bool is_urgent;  /* someone waits who cannot help */
    atomic_bool is_closed;
    atomic_bool has_region; /* its tasks are being run in the persistent parallel region */
    enum { WORKER_NONE, WORKER_ASLEEP, WORKER_AWAKE } worker;
};

struct fh_backend_event {
    atomic_int references;
    struct fh_queue *queue;
    uint64_t ticket;
    int64_t time;
};

static void release_queue(struct fh_queue *queue)
{
    if (atomic_fetch_sub(&queue->references, 1) > 1)
        return;
    pthread_cond_destroy(&queue->work);
    pthread_cond_destroy(&queue->progress);
    pthread_mutex_destroy(&queue->lock);
    free(queue);
}

/* The functions from here to wait_for_ticket are called with the lock held. */

static bool has_unclaimed_task(const struct fh_queue *queue)
{
    return !queue->is_running && !STAILQ_EMPTY(&queue->tasks);
}

static void run_next_task(struct fh_queue *queue)
{
    FH_ASSERT(has_unclaimed_task(queue) && queue->finished < queue->submitted);
    struct task *task = STAILQ_FIRST(&queue->tasks);
    STAILQ_REMOVE_HEAD(&queue->tasks, link);
    queue->is_running = true;
    queue->is_blocked = task->may_block;
    pthread_mutex_unlock(&queue->lock);
    task->function(task->data);
    if (task->may_block)
        queue->blocking_tasks--;
    queue->cost -= task->cost;
    free(task);
    pthread_mutex_lock(&queue->lock);
    queue->is_running = queue->is_blocked = false;
    queue->overflow = 0;
    if (++queue->finished >= queue->earliest_awaited) {
        queue->earliest_awaited = UINT64_MAX;
        pthread_cond_broadcast(&queue->progress);
    }
}

/* The worker's ticket. */
static const uint64_t EVERY_TASK = UINT64_MAX;

struct backlog {
    struct fh_queue *queue;
    uint64_t ticket;
};

static bool is_reached(const void *data)
{
    const struct backlog *backlog = data;
    return backlog->queue->finished >= backlog->ticket || !backlog->queue->has_region;
}

static bool is_idle(const struct fh_queue *queue)
{
    return queue->finished == queue->submitted;
}

static bool should_stop_spinning(const void *data)
{
    const struct fh_queue *queue = data;
    return !is_idle(queue) || queue->is_closed || fh_is_thread_pool_wanted();
}

/* The queue stays claimed meanwhile, so that a waiter joins the region and opens no other. */
static bool spin_for_task(struct fh_queue *queue)
{
    queue->is_running = true;
    pthread_mutex_unlock(&queue->lock);
    bool has_stopped = fh_spin_until(should_stop_spinning, queue);
    pthread_mutex_lock(&queue->lock);
    queue->is_running = false;
    return has_stopped;
}

/* This function takes the lock itself, so that nobody waits for it while the thread pool starts. */
static void run_backlog(void *data)
{
    const struct backlog *backlog = data;
    struct fh_queue *queue = backlog->queue;
    bool is_beside_host = backlog->ticket == EVERY_TASK && fh_is_in_persistent_region();
    pthread_mutex_lock(&queue->lock);
    queue->is_running = false;
    queue->has_region = is_beside_host;
    do {
        if (is_beside_host)
            fh_reserve_core_for_host(fh_now() - queue->newest_time < HOST_PAUSE &&
                                     STAILQ_FIRST(&queue->tasks)->cost < HOST_COST);
        run_next_task(queue);
        if (is_beside_host && is_idle(queue) && !spin_for_task(queue))
            break;
    } while (queue->finished < backlog->ticket && !STAILQ_EMPTY(&queue->tasks) &&
             !STAILQ_FIRST(&queue->tasks)->waits && !fh_is_thread_pool_retired());
    queue->has_region = false;
    pthread_mutex_unlock(&queue->lock);
}

/* One task, or a run of them up to the ticket if the thread pool is worth keeping. */
static void run_tasks(struct fh_queue *queue, uint64_t ticket)
{
    const struct task *task = STAILQ_FIRST(&queue->tasks), *next = STAILQ_NEXT(task, link);
    if (task->large_steps + (ticket == EVERY_TASK || (next && next->is_launch)) < 2) {
        run_next_task(queue);
        return;
    }
    queue->is_running = true;
    pthread_mutex_unlock(&queue->lock);
    fh_run_in_persistent_region(run_backlog, &(struct backlog){queue, ticket});
    pthread_mutex_lock(&queue->lock);
}

/* For a thread that is about to sleep until the ticket is reached. */
static void announce_wait(struct fh_queue *queue, uint64_t ticket)
{
    if (ticket < queue->earliest_awaited)
        queue->earliest_awaited = ticket;
    queue->newest_time = 0;
    if (queue->has_region)
        fh_reserve_core_for_host(false);
}

static void hurry_worker(struct fh_queue *queue)
{
    if (has_unclaimed_task(queue)) {
        queue->is_urgent = true;
        pthread_cond_signal(&queue->work);
    }
}

/* Returns false when the worker should end. */
static bool sleep_until_needed(struct fh_queue *queue)
{
    queue->worker = WORKER_ASLEEP;
    bool was_woken = fh_wait_until(&queue->work, &queue->lock, fh_now() + WORKER_LIFE);
    queue->worker = WORKER_AWAKE;
    return was_woken || queue->finished != queue->submitted;
}

static void *work_on_queue(void *data)
{
    struct fh_queue *queue = data;
    uint64_t seen_unclaimed = UINT64_MAX;
    uint64_t seen_submitted = 0;
    int64_t watch = SHORTEST_WATCH;
    pthread_mutex_lock(&queue->lock);
    while (!queue->is_closed) {
        if (has_unclaimed_task(queue) && (queue->is_urgent || seen_unclaimed == queue->finished)) {
            while (has_unclaimed_task(queue))
                run_tasks(queue, EVERY_TASK);
            queue->is_urgent = false;
            watch = SHORTEST_WATCH;
        } else if (has_unclaimed_task(queue)) {
            seen_unclaimed = queue->finished;
            fh_wait_until(&queue->work, &queue->lock, fh_now() + GRACE);
        } else if (seen_submitted != queue->submitted) {
            seen_submitted = queue->submitted;
            queue->is_urgent = false;
            fh_wait_until(&queue->work, &queue->lock, fh_now() + watch);
            watch = fh_min(2 * watch, LONGEST_WATCH);
        } else if (!sleep_until_needed(queue)) {
            break;
        }
    }
    queue->worker = WORKER_NONE;
    pthread_mutex_unlock(&queue->lock);
    release_queue(queue);
    return NULL;
}

/* Gives 0 or an errno. */
static int start_worker(struct fh_queue *queue)
{
    FH_TRY(fh_try_thread(work_on_queue, queue));
    queue->references++;
    queue->worker = WORKER_AWAKE;
    return 0;
}

static int wait_for_ticket(struct fh_queue *queue, uint64_t ticket, fh_deadline deadline)
{
    if (queue->finished >= ticket)
        return 0;
    /* A task cannot be left halfway, so a wait with a limit takes none. */
    bool may_help = deadline == FH_NEVER && fh_may_use_thread_pool();
    bool has_time = true;
    if (may_help && queue->has_region)
        fh_join_persistent_region(is_reached, &(struct backlog){queue, ticket});
    pthread_mutex_lock(&queue->lock);
    while (queue->finished < ticket && has_time) {
        if (may_help && has_unclaimed_task(queue)) {
            run_tasks(queue, ticket);
            continue;
        }
        hurry_worker(queue);
        if (deadline == FH_AT_ONCE)
            break;
        announce_wait(queue, ticket);
        has_time = fh_wait_until(&queue->progress, &queue->lock, deadline);
    }
    hurry_worker(queue);
    bool is_done = queue->finished >= ticket;
    pthread_mutex_unlock(&queue->lock);
    return is_done ? 0 : FH_NOT_READY;
}

static bool is_full(const struct fh_queue *queue)
{
    return queue->cost > CAPACITY + queue->overflow + fh_min(queue->newest_cost, LONG_COST);
}

static FH_OFF_PATH void wait_for_room(struct fh_queue *queue)
{
    bool may_help = fh_may_use_thread_pool();
    pthread_mutex_lock(&queue->lock);
    while (is_full(queue)) {
        /* Half the tasks at a time, so that a full queue does not switch threads at every one. */
        uint64_t finished = queue->finished, ticket = (finished + queue->submitted + 1) / 2;
        if (may_help && has_unclaimed_task(queue) && !STAILQ_FIRST(&queue->tasks)->may_block) {
            run_tasks(queue, ticket);
            continue;
        }
        hurry_worker(queue);
        announce_wait(queue, ticket);
        if (!fh_wait_until(&queue->progress, &queue->lock, fh_now() + FH_BLOCKED_TIME) &&
            queue->is_blocked && queue->finished == finished)
            queue->overflow = queue->cost;
    }
    pthread_mutex_unlock(&queue->lock);
}

void fh_cpu_queue_throttle(struct fh_queue *queue)
{
    if (queue->cost > CAPACITY)
        wait_for_room(queue);
}

/* With the lock held, where no worker can be had. */
static void run_up_to(struct fh_queue *queue, uint64_t ticket)
{
    while (queue->finished < ticket)
        if (has_unclaimed_task(queue)) {
            run_next_task(queue);
        } else {
            queue->earliest_awaited = queue->finished + 1;
            fh_wait_until(&queue->progress, &queue->lock, FH_NEVER);
        }
}

/* Takes over `task`, which is NULL if it could not be allocated. `ticket` is optional. */
static int enqueue(struct fh_queue *queue, struct task *task, uint64_t *ticket)
{
    if (!task)
        return fh_out_of_memory("queued work");
    int64_t now = fh_now();
    pthread_mutex_lock(&queue->lock);
    int error = queue->worker == WORKER_NONE ? start_worker(queue) : 0;
    bool wakes_worker = queue->worker == WORKER_ASLEEP && !queue->is_running,
         is_refused = error && task->may_block;
    if (is_refused) {
        free(task);
    } else {
        STAILQ_INSERT_TAIL(&queue->tasks, task, link);
        if (task->may_block)
            queue->blocking_tasks++;
        queue->cost += task->cost;
        if (task->is_launch) {
            queue->newest_cost = task->cost;
            queue->newest_time = now;
        }
        queue->submitted++;
        if (ticket)
            *ticket = queue->submitted;
        if (error)
            run_up_to(queue, queue->submitted);
    }
    if (wakes_worker) {
        queue->worker = WORKER_AWAKE;
        pthread_cond_signal(&queue->work);
    }
    pthread_mutex_unlock(&queue->lock);
    return is_refused ? fh_report_thread(error) : 0;
}

static struct task *new_task(void (*function)(void *), void *data, bool waits, bool may_block)
{
    struct task *task = malloc(sizeof *task);
    if (task)
        *task = (struct task){
            .function = function, data, LEAST_STEP_COST, .waits = waits, .may_block = may_block};
    return task;
}

int fh_cpu_queue_create(int device, const struct fh_queue_owner *owner, struct fh_queue **queue)
{
    (void)device;
    struct fh_queue *created = malloc(sizeof *created);
    if (!created)
        return fh_out_of_memory("a stream");
    *created = (struct fh_queue){
        .references = 1,
        .owner = *owner,
        .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP,
        .progress = PTHREAD_COND_INITIALIZER,
        .work = PTHREAD_COND_INITIALIZER,
        .earliest_awaited = UINT64_MAX,
    };
    STAILQ_INIT(&created->tasks);
    *queue = created;
    return 0;
}

void fh_cpu_queue_destroy(struct fh_queue *queue)
{
    pthread_mutex_lock(&queue->lock);
    queue->is_closed = true;
    pthread_cond_signal(&queue->work);
    pthread_mutex_unlock(&queue->lock);
    release_queue(queue);
}

int fh_cpu_queue_wait(struct fh_queue *queue, fh_deadline deadline)
{
    return wait_for_ticket(queue, queue->submitted, deadline);
}

static void run_steps(struct fh_queue *queue, const struct fh_step *steps, int count,
                      uint64_t launch)
{
    if (queue->owner.is_halted(queue->owner.owner))
        return;
    for (const struct fh_step *step = steps; step < steps + count; step++) {
        struct fh_fault fault;
        fault.assertion = NULL;
        if (fh_cpu_run(step, &fault))
            continue;
        fault.call = step->call;
        fault.launch = launch;
        fault.cause = NULL;
        queue->owner.on_fault(queue->owner.owner, &fault);
        return;
    }
}

static void run_steps_task(void *data)
{
    struct steps_task *task = data;
    run_steps(task->queue, task->steps, task->count, task->launch);
}

static bool are_small(const struct fh_step *steps, int count)
{
    int64_t cost = 0;
    for (int i = 0; i < count && cost < SMALL_COST; i++)
        cost += fh_cpu_cost(&steps[i]);
    return cost < SMALL_COST;
}

static void measure_task(struct task *task, const struct fh_step *steps, int count)
{
    for (int i = 0; i < count; i++) {
        int64_t cost = fh_cpu_cost(&steps[i]);
        task->cost = fh_min(task->cost + fh_max(cost, LEAST_STEP_COST), 2 * LONG_COST);
        task->large_steps += task->large_steps < 2 && fh_threads_for(cost) > 1;
    }
}

int fh_cpu_submit_steps(struct fh_queue *queue, const struct fh_step *steps, int count,
                        uint64_t launch)
{
    FH_ASSERT(count > 0);
    if (is_idle(queue) && are_small(steps, count)) {
        pthread_mutex_lock(&queue->lock);
        bool runs_now = is_idle(queue);
        if (runs_now)
            run_steps(queue, steps, count, launch);
        pthread_mutex_unlock(&queue->lock);
        if (runs_now)
            return 0;
    }
    struct steps_task *task = malloc(sizeof *task + fh_steps_bytes(steps, count));
    if (task) {
        task->task = (struct task){.function = run_steps_task, task, .is_launch = true};
        measure_task(&task->task, steps, count);
        task->queue = queue;
        task->launch = launch;
        task->count = count;
        fh_clone_steps(task->steps, steps, count);
    }
    return enqueue(queue, (struct task *)task, NULL);
}

int fh_cpu_submit_call(struct fh_queue *queue, void (*function)(void *), void *data,
                       bool holds_queue)
{
    if (holds_queue || !is_idle(queue))
        return enqueue(queue, new_task(function, data, holds_queue, holds_queue), NULL);
    function(data);
    return 0;
}

/* Events */

void fh_cpu_event_destroy(struct fh_backend_event *event)
{
    if (atomic_fetch_sub(&event->references, 1) > 1)
        return;
    release_queue(event->queue);
    free(event);
}

static int enqueue_with_event(struct fh_queue *queue, void (*function)(void *),
                              struct fh_backend_event *event, uint64_t *ticket)
{
    event->references++;
    bool waits = event->queue != queue;
    int status = enqueue(
        queue, new_task(function, event, waits, waits && event->queue->blocking_tasks > 0), ticket);
    if (status != 0)
        event->references--;
    return status;
}

static void reach_event(void *data)
{
    struct fh_backend_event *event = data;
    event->time = fh_now();
    fh_cpu_event_destroy(event);
}

int fh_cpu_submit_event(struct fh_queue *queue, struct fh_backend_event **event)
{
    struct fh_backend_event *created = malloc(sizeof *created);
    if (!created)
        return fh_out_of_memory("an event's record");
    queue->references++;
    *created = (struct fh_backend_event){.references = 1, .queue = queue};
    int status = 0;
    if (is_idle(queue))
        created->time = fh_now();
    else
        status = enqueue_with_event(queue, reach_event, created, &created->ticket);
    if (status == 0)
        *event = created;
    else
        fh_cpu_event_destroy(created);
    return status;
}

int fh_cpu_event_wait(struct fh_backend_event *event, fh_deadline deadline)
{
    return wait_for_ticket(event->queue, event->ticket, deadline);
}

static void await_event(void *event)
{
    fh_cpu_event_wait(event, FH_NEVER);
    fh_cpu_event_destroy(event);
}

int fh_cpu_submit_wait(struct fh_queue *queue, struct fh_backend_event *event)
{
    if (event->queue == queue || event->queue->finished >= event->ticket)
        return 0;
    return enqueue_with_event(queue, await_event, event, NULL);
}

int fh_cpu_event_elapsed(struct fh_backend_event *start, struct fh_backend_event *end,
                         float *milliseconds)
{
    *milliseconds = (float)((double)(end->time - start->time) / FH_MILLISECOND);
    return 0;
}
