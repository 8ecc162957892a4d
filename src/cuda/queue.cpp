/* A queue is a CUDA stream that does not wait for CUDA's default stream, as no ACL stream does.
 *
 * The stream itself is never held. Whatever comes after a call that holds the queue stays on the
 * host, in the backlog, until that call has returned. */
#include "cuda/queue.h"

#include <memory>
#include <unistd.h>

#include "cuda/host_queue.h"
#include "cuda/stream_context.h"

/* Never freed, only reused: freeing its pinned memory would wait for every stream. */
struct fh_queue {
    int device;
    foothill::stream_context context;
    foothill::library_state libraries;
    fh_queue *earlier;
    std::atomic<bool> is_taken;
    fh_queue_owner owner;

    std::mutex submitting; /* keeps the kernels of one launch together */
    std::mutex reading;    /* guards the error ring and the late failure */
    std::atomic<bool> was_stopped;

    foothill::host_queue backlog, calls; /* the second for those that do not hold the queue */
    /* The first of the backlog's work that CUDA refused, for a wait to report. */
    std::atomic<int> late_status;
    fh_text late_message;
};

/* Work in a backlog shares the CUDA event, which may so outlive this object. */
struct fh_backend_event {
    fh_queue *queue;
    std::shared_ptr<std::remove_pointer_t<cudaEvent_t>> event;
    uint64_t ticket; /* of the backlog, which records the event by then */
};

namespace foothill
{
namespace
{

std::atomic<fh_queue *> newest_queue;

int clear_state(const stream_context &context)
{
    CUDA_TRY(cudaMemsetAsync(context.state, 0, sizeof *context.state, context.stream));
    CUDA_TRY(cudaMemsetAsync(&context.state->first_bad, 0xff, sizeof context.state->first_bad,
                             context.stream));
    return 0;
}

/* Creates the stream and its memory, going on from where an earlier try failed. */
int equip(stream_context &context)
{
    if (!context.stream)
        CUDA_TRY(cudaStreamCreateWithFlags(&context.stream, cudaStreamNonBlocking));
    if (!context.state)
        CUDA_TRY(cudaMallocAsync(reinterpret_cast<void **>(&context.state), sizeof *context.state,
                                 context.stream));
    if (!context.errors)
        CUDA_TRY(cudaHostAlloc(reinterpret_cast<void **>(&context.errors), sizeof *context.errors,
                               cudaHostAllocPortable | cudaHostAllocMapped));
    context.errors->written = 0;
    context.errors->read = 0;
    FH_TRY(clear_state(context));
    CUDA_TRY(cudaStreamSynchronize(context.stream));
    return 0;
}

fh_queue *take_queue(int device)
{
    for (fh_queue *queue = newest_queue; queue; queue = queue->earlier)
        if (queue->device == device && queue->backlog.is_idle() && queue->calls.is_idle() &&
            !queue->is_taken.exchange(true))
            return queue;
    fh_queue *queue;
    try {
        queue = new fh_queue{};
    } catch (const std::bad_alloc &) {
        return nullptr;
    }
    queue->device = device;
    queue->is_taken = true;
    queue->earlier = newest_queue;
    while (!newest_queue.compare_exchange_weak(queue->earlier, queue)) {
    }
    return queue;
}

void read_errors(fh_queue *queue)
{
    error_ring &errors = *queue->context.errors;
    std::lock_guard<std::mutex> guard(queue->reading);
    for (; errors.read != acquire_count(errors.written);
         release_count(errors.read, errors.read + 1)) {
        queue->owner.on_fault(queue->owner.owner, &errors.faults[errors.read % error_ring::SIZE]);
        queue->was_stopped = queue->owner.stops_on_fault(queue->owner.owner);
    }
}

/* CUDA's waits have no time limit, so a wait with one polls. */
template <class Query> int poll(fh_deadline deadline, Query query)
{
    for (;; usleep(50)) {
        cudaError_t state = query();
        if (state != cudaErrorNotReady)
            return status_of(state, "waiting for the GPU");
        if (fh_now() >= deadline)
            return FH_NOT_READY;
    }
}

int report_late_failure(fh_queue *queue)
{
    read_errors(queue);
    if (queue->late_status == 0)
        return 0;
    std::lock_guard<std::mutex> guard(queue->reading);
    int status = queue->late_status.exchange(0);
    return status ? FH_FAIL(status, "work behind a callback failed: %s", queue->late_message.chars)
                  : 0;
}

template <class Work> int on_device(const fh_queue *queue, const Work &work)
{
    device_scope scope;
    FH_TRY(scope.enter(queue->device));
    return work();
}

/* With `submitting` held. */
template <class Make> int postpone(fh_queue *queue, Make make)
{
    return queue->backlog.add([&] {
        return [queue, work = make()] {
            int status = on_device(queue, work);
            std::lock_guard<std::mutex> guard(queue->reading);
            if (status == 0 || queue->late_status != 0)
                return;
            queue->late_message = {};
            fh_append(&queue->late_message, "%.*s",
                      static_cast<int>(strcspn(fh_latest_message(), "\n")), fh_latest_message());
            queue->late_status = status;
        };
    });
}

/* With `submitting` held. */
template <class Work> int in_turn(fh_queue *queue, const Work &work)
{
    return queue->backlog.is_idle() ? on_device(queue, work)
                                    : postpone(queue, [&] { return work; });
}

int create_event(const fh_queue *queue, unsigned flags, decltype(fh_backend_event::event) *event)
{
    cudaEvent_t created;
    FH_TRY(on_device(queue, [&] {
        return status_of(cudaEventCreateWithFlags(&created, flags), "cudaEventCreate");
    }));
    try {
        event->reset(created, [queue](cudaEvent_t own) {
            on_device(queue, [&] { return cudaEventDestroy(own); });
        });
    } catch (const std::bad_alloc &) {
        return fh_out_of_memory("an event's record");
    }
    return 0;
}

int run_steps(fh_queue *queue, const fh_step *steps, int count, uint64_t launch)
{
    read_errors(queue);
    if (queue->owner.is_halted(queue->owner.owner))
        return 0;
    if (queue->was_stopped.exchange(false))
        FH_TRY(clear_state(queue->context));

    stream_context context = queue->context;
    context.launch = launch;
    context.libraries = &queue->libraries;
    context.stops_on_fault = queue->owner.stops_on_fault(queue->owner.owner);
    for (int i = 0; i < count; i++) {
        FH_ASSERT(launch != 0 || !fh_step_can_fault(&steps[i]));
        FH_TRY(kernels_of(steps[i].kind)->run(context, steps[i]));
        context.follows_fault_check = context.follows_fault_check || fh_step_can_fault(&steps[i]);
    }
    return 0;
}

/* After a failure nothing runs on the GPU any more, so the call is due as well. */
int add_call(fh_queue *queue, void (*function)(void *), void *data)
{
    decltype(fh_backend_event::event) due;
    FH_TRY(create_event(queue, cudaEventBlockingSync | cudaEventDisableTiming, &due));
    CUDA_TRY(cudaEventRecord(due.get(), queue->context.stream));
    return queue->calls.add([&] {
        return [=] {
            on_device(queue, [&] { return cudaEventSynchronize(due.get()); });
            function(data);
        };
    });
}

/* From the backlog, whose caller was told that the call would be made. */
void make_call(fh_queue *queue, void (*function)(void *), void *data)
{
    on_device(queue, [&] { return cudaStreamSynchronize(queue->context.stream); });
    queue->calls.wait(queue->calls.latest(), FH_NEVER);
    read_errors(queue);
    function(data);
}

} // namespace

int queue_create(int device, const fh_queue_owner *owner, fh_queue **queue)
{
    device_scope scope;
    FH_TRY(scope.enter(device));
    fh_queue *taken = take_queue(device);
    if (!taken)
        return fh_out_of_memory("a stream");
    taken->owner = *owner;
    taken->was_stopped = false;
    taken->late_status = 0;
    int status = equip(taken->context);
    if (status == 0)
        *queue = taken;
    else
        queue_destroy(taken);
    return status;
}

void queue_destroy(fh_queue *queue)
{
    queue->is_taken = false;
}

int queue_wait(fh_queue *queue, fh_deadline deadline)
{
    FH_TRY(queue->backlog.wait(queue->backlog.latest(), deadline));
    uint64_t calls = queue->calls.latest();
    cudaStream_t stream = queue->context.stream;
    int status = on_device(queue, [&] {
        return deadline == FH_NEVER
                   ? status_of(cudaStreamSynchronize(stream), "cudaStreamSynchronize")
                   : poll(deadline, [&] { return cudaStreamQuery(stream); });
    });
    FH_TRY(status == FH_NOT_READY ? status : queue->calls.wait(calls, deadline));
    FH_TRY(status);
    /* The runtime's own polls of a queue must not consume a failure. */
    if (deadline != FH_AT_ONCE)
        return report_late_failure(queue);
    read_errors(queue);
    return 0;
}

/* CUDA bounds the stream itself: a launch waits while that is full. */
void queue_throttle(fh_queue *queue)
{
    queue->backlog.throttle();
}

bool every_queue_is_idle()
{
    for (fh_queue *queue = newest_queue; queue; queue = queue->earlier)
        if (queue->is_taken && queue->context.stream &&
            on_device(queue, [&] { return cudaStreamQuery(queue->context.stream); }) ==
                cudaErrorNotReady)
            return false;
    return true;
}

int submit_steps(fh_queue *queue, const fh_step *steps, int count, uint64_t launch)
{
    std::lock_guard<std::mutex> guard(queue->submitting);
    if (queue->backlog.is_idle())
        return on_device(queue, [&] { return run_steps(queue, steps, count, launch); });
    return postpone(queue, [&] {
        std::shared_ptr<char[]> memory(new char[fh_steps_bytes(steps, count)]);
        return [queue, count, launch, memory, kept = fh_clone_steps(memory.get(), steps, count)] {
            return run_steps(queue, kept, count, launch);
        };
    });
}

int submit_wait(fh_queue *queue, fh_backend_event *event)
{
    auto wait = [queue, awaited = *event] {
        awaited.queue->backlog.wait(awaited.ticket, FH_NEVER);
        CUDA_TRY(cudaStreamWaitEvent(queue->context.stream, awaited.event.get(), 0));
        return 0;
    };
    std::lock_guard<std::mutex> guard(queue->submitting);
    return event->queue->backlog.has_done(event->ticket) ? in_turn(queue, wait)
                                                         : postpone(queue, [&] { return wait; });
}

int submit_call(fh_queue *queue, void (*function)(void *), void *data, bool holds_queue)
{
    std::lock_guard<std::mutex> guard(queue->submitting);
    if (!holds_queue && queue->backlog.is_idle())
        return on_device(queue, [&] { return add_call(queue, function, data); });
    return queue->backlog.add([&] { return [=] { make_call(queue, function, data); }; });
}

int submit_event(fh_queue *queue, fh_backend_event **event)
{
    std::unique_ptr<fh_backend_event> own(new (std::nothrow) fh_backend_event{queue, nullptr, 0});
    if (!own)
        return fh_out_of_memory("an event's record");
    FH_TRY(create_event(queue, cudaEventDefault, &own->event));
    std::lock_guard<std::mutex> guard(queue->submitting);
    FH_TRY(in_turn(queue, [queue, event = own->event] {
        return status_of(cudaEventRecord(event.get(), queue->context.stream), "cudaEventRecord");
    }));
    own->ticket = queue->backlog.latest();
    *event = own.release();
    return 0;
}

int event_wait(fh_backend_event *event, fh_deadline deadline)
{
    cudaEvent_t handle = event->event.get();
    FH_TRY(event->queue->backlog.wait(event->ticket, deadline));
    FH_TRY(on_device(event->queue, [&] {
        return deadline == FH_NEVER
                   ? status_of(cudaEventSynchronize(handle), "cudaEventSynchronize")
                   : poll(deadline, [&] { return cudaEventQuery(handle); });
    }));
    read_errors(event->queue);
    return 0;
}

int event_elapsed(fh_backend_event *start, fh_backend_event *end, float *milliseconds)
{
    if (start->queue->device != end->queue->device)
        return FH_FAIL(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
                       "the events were recorded on two GPUs, which share no clock");
    return on_device(start->queue, [&] {
        return status_of(cudaEventElapsedTime(milliseconds, start->event.get(), end->event.get()),
                         "cudaEventElapsedTime");
    });
}

void event_destroy(fh_backend_event *event)
{
    delete event;
}

} // namespace foothill
