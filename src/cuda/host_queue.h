/* Work that a thread of our own does in order. CUDA's host functions would not serve: they must not
 * call CUDA or wait for anyone who does, and after an error they never run. */
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <new>

#include "cuda/common.h"

namespace foothill
{

class host_queue
{
  public:
    /* `make` gives the work, and like the rest may run out of memory. */
    template <class Make> int add(Make make)
    {
        std::lock_guard<std::mutex> guard(lock);
        bool has_thread = !tasks.empty();
        try {
            tasks.emplace_back(make());
        } catch (const std::bad_alloc &) {
            return fh_out_of_memory("queued work");
        }
        int status = has_thread ? 0 : fh_start_thread(run, this);
        if (status == 0)
            added++;
        else
            tasks.pop_back();
        return status;
    }

    uint64_t latest() const
    {
        return added;
    }

    bool has_done(uint64_t ticket) const
    {
        return done >= ticket;
    }

    bool is_idle() const
    {
        return has_done(added);
    }

    int wait(uint64_t ticket, fh_deadline deadline)
    {
        std::lock_guard<std::mutex> guard(lock);
        while (!has_done(ticket) && fh_wait_until(&progress, lock.native_handle(), deadline)) {
        }
        return has_done(ticket) ? 0 : FH_NOT_READY;
    }

    /* Waits while FH_QUEUE_STEPS tasks are left, or more if the first of them has stood still. */
    void throttle()
    {
        for (uint64_t seen = done; added - seen > FH_QUEUE_STEPS; seen = done) {
            if (seen == stalled_at && added - added_at_stall <= FH_QUEUE_STEPS)
                return;
            if (wait(seen + 1, fh_now() + FH_BLOCKED_TIME) != 0) {
                added_at_stall = added.load();
                stalled_at = seen;
            }
        }
    }

  private:
    static void *run(void *data)
    {
        auto *queue = static_cast<host_queue *>(data);
        std::unique_lock<std::mutex> guard(queue->lock);
        while (!queue->tasks.empty()) {
            std::function<void()> task = std::move(queue->tasks.front());
            guard.unlock();
            task();
            task = nullptr;
            guard.lock();
            queue->tasks.pop_front();
            queue->done++;
            pthread_cond_broadcast(&queue->progress);
        }
        return nullptr;
    }

    std::mutex lock;
    pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
    std::deque<std::function<void()>> tasks;
    std::atomic<uint64_t> added{0}, done{0}, stalled_at{UINT64_MAX}, added_at_stall{0};
};

} // namespace foothill
