/* Runs a grid on one host thread. A CUDA thread runs until it ends or must wait, and keeps its
 * fiber only while it waits. Blocks, warps and lanes go in a scrambled order, and a warp goes as
 * far as it can before the next starts, so a kernel that depends on their order gives a wrong
 * result. */
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <numeric>
#include <sys/mman.h>
#include <ucontext.h>

#include "accesses.h"
#include "device.h"

namespace simulated
{
namespace
{

constexpr size_t STACK_BYTES = size_t{512} << 10, GUARD_BYTES = 4096;

/* For __builtin_setjmp. swapcontext would make a system call at each of a warp's 32 turns. */
struct fiber {
    void *saved[5];
};

struct thread_state {
    fiber *own;
    bool has_ended;
    std::vector<pending_copy> copies;
    unsigned mask; /* of the warp instruction that it waits in, or 0 */
    warp_instruction instruction;
    void *operands;
};

struct multiprocessor {
    const std::function<void()> *kernel;
    unsigned block;
    int size, current, live, at_barrier, barrier_line;
    thread_state threads[MOST_THREADS];
    unsigned arrived[MOST_THREADS / WARP];
    std::vector<int> order, ready; /* the last is the next to run */
    std::vector<fiber *> idle;
    fiber host, *running;
    size_t fiber_count;
    shadow_memory shadow;
};

thread_local multiprocessor *here;

template <class Work> void scrambled(int64_t count, Work work)
{
    int64_t step = count * 5 / 8 + 1;
    while (std::gcd(step, count) != 1)
        step++;
    for (int64_t done = 0, i = count / 2; done < count; done++, i = (i + step) % count)
        work(i);
}

[[noreturn]] __attribute__((noinline)) void resume(fiber *to)
{
    __builtin_longjmp(to->saved, 1);
}

void run_threads();

/* Each stack starts at another offset in its page, or all would share a few sets of the cache. */
[[noreturn]] __attribute__((noinline)) void start_fiber(multiprocessor &m)
{
    void *stack = mmap(nullptr, STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED || mprotect(stack, GUARD_BYTES, PROT_NONE) != 0)
        trap("there is no memory for its stack");
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = {stack, 0, STACK_BYTES - m.fiber_count++ % 64 * 1088};
    context.uc_link = nullptr;
    makecontext(&context, run_threads, 0);
    setcontext(&context);
    abort();
}

/* Returns when this fiber has a thread to run again, or for the host when the block has ended. */
__attribute__((noinline)) void switch_away(multiprocessor &m)
{
    fiber *from = m.running, *to = &m.host;
    if (!m.ready.empty()) {
        m.current = m.shadow.thread = m.ready.back();
        m.ready.pop_back();
        to = m.threads[m.current].own;
    } else if (m.live > 0) {
        trap("deadlock: a warp instruction waits for a lane that has ended or waits elsewhere");
    }
    if (!to && !m.idle.empty()) {
        to = m.idle.back();
        m.idle.pop_back();
    }
    m.running = to;
    if (to == from || __builtin_setjmp(from->saved))
        return;
    if (to)
        resume(to);
    start_fiber(m);
}

/* As on a card, threads that have ended count as having arrived. */
void release_barrier_if_full(multiprocessor &m)
{
    if (m.at_barrier == 0 || m.at_barrier < m.live)
        return;
    m.at_barrier = 0;
    m.shadow.order_block();
    for (int thread : m.order)
        if (!m.threads[thread].has_ended)
            m.ready.push_back(thread);
}

void run_threads()
{
    multiprocessor &m = *here;
    fiber own;
    for (m.running = &own;; switch_away(m)) {
        thread_state &thread = m.threads[m.current];
        thread.own = &own;
        (*m.kernel)();
        if (!thread.copies.empty())
            trap("it ended without waiting for its asynchronous copies");
        thread.has_ended = true;
        m.live--;
        m.idle.push_back(&own);
        release_barrier_if_full(m);
    }
}

void run_block(multiprocessor &m, int64_t block)
{
    m.block = static_cast<unsigned>(block);
    m.live = m.size;
    for (int i = 0; i < m.size; i++) {
        m.threads[i].own = nullptr;
        m.threads[i].has_ended = false;
    }
    m.ready = m.order;
    m.running = &m.host;
    m.shadow.begin_block();
    switch_away(m);
}

/* Streams' host threads come and go, so the fibers are kept apart from them, for good. */
std::mutex lock;
auto &spare = *new std::vector<multiprocessor *>;

multiprocessor *take_multiprocessor()
{
    std::lock_guard<std::mutex> guard(lock);
    if (spare.empty())
        return new multiprocessor{};
    multiprocessor *taken = spare.back();
    spare.pop_back();
    return taken;
}

struct shuffle_operands {
    uint64_t given, result;
    int source;
};

} // namespace

void trap(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "simulated GPU: thread %d of block %u: ", here->current, here->block);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    abort();
}

void run_grid(dim3 grid, dim3 block, size_t shared_bytes, const std::function<void()> &kernel)
{
    multiprocessor &m = *(here = take_multiprocessor());
    m.kernel = &kernel;
    m.size = static_cast<int>(block.x);
    m.order.clear();
    scrambled(m.size / WARP, [&](int64_t warp) {
        scrambled(WARP,
                  [&](int64_t lane) { m.order.push_back(static_cast<int>(warp * WARP + lane)); });
    });
    m.shadow.begin_grid(shared_bytes);
    scrambled(grid.x, [&](int64_t number) { run_block(m, number); });
    m.shadow.end_grid();
    std::lock_guard<std::mutex> guard(lock);
    spare.push_back(&m);
}

dim3 thread_index()
{
    return here->current;
}

dim3 block_index()
{
    return here->block;
}

std::vector<pending_copy> &pending_copies()
{
    return here->threads[here->current].copies;
}

void synchronise_block(int line)
{
    multiprocessor &m = *here;
    if (m.at_barrier++ > 0 && m.barrier_line != line)
        trap("it waits at the barrier of line %d, and others at that of line %d", line,
             m.barrier_line);
    m.barrier_line = line;
    release_barrier_if_full(m);
    switch_away(m);
}

void run_in_warp(unsigned mask, warp_instruction instruction, void *operands)
{
    multiprocessor &m = *here;
    int first = m.current / WARP * WARP, lane = m.current % WARP;
    thread_state &me = m.threads[m.current];
    if (!(mask >> lane & 1))
        trap("its lane is not in the mask of its warp instruction");
    me.mask = mask;
    me.instruction = instruction;
    me.operands = operands;
    unsigned &arrived = m.arrived[first / WARP];
    arrived |= 1U << lane;
    if ((arrived & mask) != mask)
        return switch_away(m);
    arrived &= ~mask;
    void *all[WARP] = {};
    for (int turn = 0; turn < WARP; turn++) {
        int other = m.order[turn] % WARP;
        const thread_state &thread = m.threads[first + other];
        if (!(mask >> other & 1))
            continue;
        if (thread.mask != mask || thread.instruction != instruction)
            trap("lane %d waits in another warp instruction", other);
        all[other] = thread.operands;
        if (other != lane)
            m.ready.push_back(first + other);
    }
    instruction(all);
}

/* The only warp instruction that orders memory. */
void synchronise_warp(unsigned mask)
{
    run_in_warp(
        mask, [](void *const *) { here->shadow.order_warp(); }, nullptr);
}

uint64_t shuffle(unsigned mask, uint64_t value, int source)
{
    if (source < 0 || source >= WARP || !(mask >> source & 1))
        trap("it shuffles from lane %d, which is not in the mask", source);
    shuffle_operands own = {value, 0, source};
    auto instruction = [](void *const *lanes) {
        for (int lane = 0; lane < WARP; lane++)
            if (auto *to = static_cast<shuffle_operands *>(lanes[lane]))
                to->result = static_cast<shuffle_operands *>(lanes[to->source])->given;
    };
    run_in_warp(mask, instruction, &own);
    return own.result;
}

unsigned ballot(unsigned mask, bool predicate)
{
    unsigned votes = predicate;
    auto instruction = [](void *const *lanes) {
        unsigned all = 0;
        for (int lane = 0; lane < WARP; lane++)
            all |= lanes[lane] ? *static_cast<unsigned *>(lanes[lane]) << lane : 0;
        for (int lane = 0; lane < WARP; lane++)
            if (lanes[lane])
                *static_cast<unsigned *>(lanes[lane]) = all;
    };
    run_in_warp(mask, instruction, &votes);
    return votes;
}

} // namespace simulated
