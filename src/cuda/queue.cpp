/* A queue is a CUDA stream that does not wait for CUDA's default stream, as no ACL stream does. */
#include "cuda/queue.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <new>
#include <unistd.h>

#include "cuda/lane.h"

namespace
{

struct pending_call {
    cudaEvent_t due;
    void (*function)(void *);
    void *data;
    pending_call *next;
};

} // namespace

/* Never freed, only reused: freeing its pinned memory would wait for every stream. */
struct fh_queue {
    int device;
    foothill::lane lane;
    void *blas;
    fh_queue *earlier;
    std::atomic<bool> is_taken;
    fh_queue_owner owner;

    std::mutex submitting; /* keeps the kernels of one launch together */
    std::mutex reading;    /* guards the mailbox */
    std::atomic<bool> was_stopped;

    /* Calls that may use CUDA, which CUDA's own host functions must not. A thread runs them. */
    std::mutex calling;
    std::condition_variable call_finished;
    pending_call *first_call, *last_call;
    std::atomic<uint64_t> calls_submitted, calls_finished;
};

struct fh_marker {
    fh_queue *queue;
    cudaEvent_t event;
};

namespace foothill
{
namespace
{

std::atomic<fh_queue *> newest_queue;

int clear_state(const lane &lane)
{
    CUDA_TRY(cudaMemsetAsync(lane.state, 0, sizeof *lane.state, lane.stream));
    CUDA_TRY(
        cudaMemsetAsync(&lane.state->first_bad, 0xff, sizeof lane.state->first_bad, lane.stream));
    return 0;
}

/* Goes on from where an earlier try failed. */
int equip(lane &lane)
{
    if (!lane.stream)
        CUDA_TRY(cudaStreamCreateWithFlags(&lane.stream, cudaStreamNonBlocking));
    if (!lane.state)
        CUDA_TRY(cudaMallocAsync(reinterpret_cast<void **>(&lane.state), sizeof *lane.state,
                                 lane.stream));
    if (!lane.mail)
        CUDA_TRY(cudaHostAlloc(reinterpret_cast<void **>(&lane.mail), sizeof *lane.mail,
                               cudaHostAllocPortable | cudaHostAllocMapped));
    lane.mail->written = 0;
    lane.mail->read = 0;
    FH_TRY(clear_state(lane));
    CUDA_TRY(cudaStreamSynchronize(lane.stream));
    return 0;
}

fh_queue *take_queue(int device)
{
    for (fh_queue *queue = newest_queue; queue; queue = queue->earlier)
        if (queue->device == device && queue->calls_finished == queue->calls_submitted &&
            !queue->is_taken.exchange(true))
            return queue;
    auto *queue = new (std::nothrow) fh_queue{};
    if (!queue)
        return nullptr;
    queue->device = device;
    queue->is_taken = true;
    queue->earlier = newest_queue;
    while (!newest_queue.compare_exchange_weak(queue->earlier, queue)) {
    }
    return queue;
}

void read_mail(fh_queue *queue)
{
    mailbox &mail = *queue->lane.mail;
    if (mail.read == mail.written)
        return;
    std::lock_guard<std::mutex> guard(queue->reading);
    for (; mail.read != mail.written; mail.read = mail.read + 1) {
        std::atomic_thread_fence(std::memory_order_acquire);
        queue->owner.on_fault(queue->owner.owner, &mail.faults[mail.read % mailbox::SIZE]);
        queue->was_stopped = queue->owner.stops_on_fault(queue->owner.owner);
    }
}

/* CUDA's waits have no limit, so one with a limit asks again and again. */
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

void *run_calls(void *data)
{
    auto *queue = static_cast<fh_queue *>(data);
    cudaSetDevice(queue->device);
    std::unique_lock<std::mutex> lock(queue->calling);
    while (pending_call *call = queue->first_call) {
        lock.unlock();
        /* After a failure nothing runs on the GPU any more, so the call is due as well. */
        cudaEventSynchronize(call->due);
        cudaEventDestroy(call->due);
        call->function(call->data);
        lock.lock();
        queue->first_call = call->next;
        delete call;
        queue->calls_finished++;
        queue->call_finished.notify_all();
    }
    return nullptr;
}

int record(const fh_queue *queue, unsigned flags, cudaEvent_t *event)
{
    CUDA_TRY(cudaEventCreateWithFlags(event, flags));
    int status = status_of(cudaEventRecord(*event, queue->lane.stream), "cudaEventRecord");
    if (status != 0)
        cudaEventDestroy(*event);
    return status;
}

int add_call(fh_queue *queue, pending_call *call)
{
    std::lock_guard<std::mutex> guard(queue->calling);
    FH_TRY(record(queue, cudaEventBlockingSync | cudaEventDisableTiming, &call->due));
    if (!queue->first_call) {
        int status = fh_start_thread(run_calls, queue);
        if (status != 0) {
            cudaEventDestroy(call->due);
            return status;
        }
    }
    (queue->first_call ? queue->last_call->next : queue->first_call) = call;
    queue->last_call = call;
    queue->calls_submitted++;
    return 0;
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
    int status = equip(taken->lane);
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
    uint64_t calls = queue->calls_submitted;
    cudaStream_t stream = queue->lane.stream;
    if (deadline == FH_NEVER) {
        CUDA_TRY(cudaStreamSynchronize(stream));
        std::unique_lock<std::mutex> lock(queue->calling);
        queue->call_finished.wait(lock, [&] { return queue->calls_finished >= calls; });
    } else {
        FH_TRY(poll(deadline, [&] {
            return queue->calls_finished < calls ? cudaErrorNotReady : cudaStreamQuery(stream);
        }));
    }
    read_mail(queue);
    return 0;
}

bool every_queue_is_idle()
{
    for (fh_queue *queue = newest_queue; queue; queue = queue->earlier)
        if (queue->is_taken && queue->lane.stream &&
            cudaStreamQuery(queue->lane.stream) == cudaErrorNotReady)
            return false;
    return true;
}

int submit_steps(fh_queue *queue, const fh_plan *plans, int count, uint64_t launch)
{
    device_scope scope;
    FH_TRY(scope.enter(queue->device));
    std::lock_guard<std::mutex> guard(queue->submitting);
    read_mail(queue);
    if (queue->owner.is_halted(queue->owner.owner))
        return 0;
    if (queue->was_stopped.exchange(false))
        FH_TRY(clear_state(queue->lane));

    lane lane = queue->lane;
    lane.launch = launch;
    lane.blas = &queue->blas;
    lane.stops_on_fault = queue->owner.stops_on_fault(queue->owner.owner);
    for (int i = 0; i < count; i++) {
        FH_ASSERT(launch != 0 || !fh_plan_is_indexed(&plans[i]));
        FH_TRY(step_of(plans[i].kind).run(lane, plans[i]));
        lane.follows_indices = lane.follows_indices || fh_plan_is_indexed(&plans[i]);
    }
    return 0;
}

int submit_wait(fh_queue *queue, fh_marker *marker)
{
    device_scope scope;
    FH_TRY(scope.enter(queue->device));
    CUDA_TRY(cudaStreamWaitEvent(queue->lane.stream, marker->event, 0));
    return 0;
}

int submit_call(fh_queue *queue, void (*function)(void *), void *data, bool holds_queue)
{
    device_scope scope;
    FH_TRY(scope.enter(queue->device));
    if (holds_queue) {
        CUDA_TRY(cudaLaunchHostFunc(queue->lane.stream, function, data));
        return 0;
    }
    auto *call = new (std::nothrow) pending_call{nullptr, function, data, nullptr};
    if (!call)
        return fh_out_of_memory("queued work");
    int status = add_call(queue, call);
    if (status != 0)
        delete call;
    return status;
}

int submit_marker(fh_queue *queue, fh_marker **marker)
{
    device_scope scope;
    cudaEvent_t event;
    FH_TRY(scope.enter(queue->device));
    FH_TRY(record(queue, cudaEventDefault, &event));
    *marker = new (std::nothrow) fh_marker{queue, event};
    if (*marker)
        return 0;
    cudaEventDestroy(event);
    return fh_out_of_memory("an event's record");
}

int marker_wait(fh_marker *marker, fh_deadline deadline)
{
    if (deadline == FH_NEVER)
        CUDA_TRY(cudaEventSynchronize(marker->event));
    else
        FH_TRY(poll(deadline, [&] { return cudaEventQuery(marker->event); }));
    read_mail(marker->queue);
    return 0;
}

int marker_elapsed(fh_marker *start, fh_marker *end, float *milliseconds)
{
    if (start->queue->device != end->queue->device)
        return FH_FAIL(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
                       "the events were recorded on two GPUs, which share no clock");
    CUDA_TRY(cudaEventElapsedTime(milliseconds, start->event, end->event));
    return 0;
}

void marker_destroy(fh_marker *marker)
{
    cudaEventDestroy(marker->event);
    delete marker;
}

} // namespace foothill
