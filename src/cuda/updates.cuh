/* Applying indexed updates with the result of a serial loop, so with no racing stores and no
 * floating-point atomics.
 *
 * `Updates` describes them. It has `count` of them into `target`, a flat_view, and gives:
 *   index(i), bound(i)   what update i must satisfy; see fh_index_is_valid
 *   destination(i)       its position in the target, if it does
 *   value<WIDTH>(i)      its operand */
#pragma once

#include <cuda/grid.cuh>

#include "cuda/sort.h"

namespace foothill
{

/* More updates are sorted and applied a part at a time, which bounds the workspace. */
#ifndef FH_MOST_SORTED
#define FH_MOST_SORTED (INT64_C(1) << 26)
#endif

template <int WIDTH>
FH_DEVICE piece<WIDTH> combine(fh_update update, piece<WIDTH> old, piece<WIDTH> operand)
{
    fh_value result = bits_as<fh_value>(old), given = bits_as<fh_value>(operand);
    switch (update) {
#define FH_COMBINE(constant, width)                                                                \
    case constant:                                                                                 \
        if ((width) == WIDTH)                                                                      \
            fh_apply_update(constant, &result, &given);                                            \
        break;
        FH_UPDATES(FH_COMBINE)
    default:
        break;
    }
    return bits_as<piece<WIDTH>>(result);
}

template <class Updates>
FH_DEVICE void post_bad_index(const lane &lane, const char *call, const Updates &updates,
                              int64_t position)
{
    post_fault(lane,
               {call, lane.launch, position, updates.index(position), updates.bound(position)});
}

template <class Updates> struct find_bad_index {
    Updates updates;
    lane_state *state;

    FH_DEVICE void run(place here) const
    {
        int64_t i = here.item();
        if (i < updates.count && !fh_index_is_valid(updates.index(i), updates.bound(i)))
            atomicMin(&state->first_bad, static_cast<unsigned long long>(i));
    }
};

template <class Updates> struct report_bad_index {
    Updates updates;
    foothill::lane lane;
    const char *call;

    FH_DEVICE void run(place here) const
    {
        if (here.thread != 0 || lane.state->first_bad == NO_POSITION)
            return;
        post_bad_index(lane, call, updates, static_cast<int64_t>(lane.state->first_bad));
        lane.state->first_bad = NO_POSITION;
    }
};

/* Queues `work`, whose kernels must do nothing while the state has a bad position. */
template <class Updates, class Work>
int with_checked_indices(const lane &lane, const char *call, const Updates &updates, Work work)
{
    FH_TRY(launch(lane, blocks_for(updates.count), find_bad_index<Updates>{updates, lane.state}));
    int status = work();
    FH_TRY(launch(lane, 1, report_bad_index<Updates>{updates, lane, call}));
    return status;
}

/* Up to a block of updates in one launch: the first update of each element makes them all. */
template <class Updates, int WIDTH> struct apply_few {
    static constexpr int PHASES = 2;
    struct shared {
        int64_t destinations[THREADS]; /* negative for a bad index */
    };

    Updates updates;
    fh_update update;
    foothill::lane lane;
    const char *call;

    FH_DEVICE void run(place here, int phase, shared &memory) const
    {
        int me = here.thread;
        if (me >= updates.count)
            return;
        if (phase == 0) {
            bool is_valid = fh_index_is_valid(updates.index(me), updates.bound(me));
            memory.destinations[me] = is_valid ? updates.destination(me) : -1;
            return;
        }
        int64_t mine = memory.destinations[me];
        for (int i = 0; i < updates.count; i++) {
            if (memory.destinations[i] < 0 && me == 0)
                post_bad_index(lane, call, updates, i);
            if (memory.destinations[i] < 0 || (i < me && memory.destinations[i] == mine))
                return;
        }
        char *target = updates.target.at(mine);
        piece<WIDTH> result = load<WIDTH>(target, updates.target.aligned);
        for (int i = me; i < updates.count; i++)
            if (memory.destinations[i] == mine)
                result = combine(update, result, updates.template value<WIDTH>(i));
        store(target, result, updates.target.aligned);
    }
};

template <class Updates, class Integer> struct add_atomically {
    Updates updates;
    const lane_state *state;

    FH_DEVICE void run(place here) const
    {
        int64_t i = here.item();
        if (i < updates.count && state->first_bad == NO_POSITION)
            atomicAdd(reinterpret_cast<Integer *>(updates.target.at(updates.destination(i))),
                      bits_as<Integer>(updates.template value<sizeof(Integer)>(i)));
    }
};

/* The sorter's buffers, for kernels. */
struct pairs {
    char *keys, *values;
    int key_bytes, value_bytes;
    int64_t count;

    pairs(const sorter &job, int64_t used)
        : keys(job.keys[0]), values(job.values[0]), key_bytes(job.key_bytes),
          value_bytes(job.value_bytes), count(used)
    {
    }

    FH_DEVICE int64_t key(int64_t i) const
    {
        return key_bytes == 4 ? reinterpret_cast<uint32_t *>(keys)[i]
                              : reinterpret_cast<int64_t *>(keys)[i];
    }

    /* The end of the run of equal keys that starts at `first`. Most are short, so it gallops. */
    FH_DEVICE int64_t end_of_run(int64_t first) const
    {
        int64_t last = first, leap = 1, same = key(first);
        for (; last + leap < count && key(last + leap) == same; leap *= 2)
            last += leap;
        for (leap /= 2; leap > 0; leap /= 2)
            if (last + leap < count && key(last + leap) == same)
                last += leap;
        return last + 1;
    }
};

template <class Updates, int WIDTH> struct make_pairs {
    static constexpr int WIDENED = std::max(WIDTH, 4);
    Updates updates;
    int64_t first;
    pairs made;
    const lane_state *state;

    FH_DEVICE void run(place here) const
    {
        int64_t i = here.item();
        if (i >= made.count)
            return;
        int64_t key = state->first_bad == NO_POSITION ? updates.destination(first + i) : 0;
        piece<WIDTH> value = updates.template value<WIDTH>(first + i);
        if (made.key_bytes == 4) {
            reinterpret_cast<uint32_t *>(made.keys)[i] = static_cast<uint32_t>(key);
            store(made.values + i * made.value_bytes, bits_as<piece<WIDENED>>(value));
        } else {
            reinterpret_cast<int64_t *>(made.keys)[i] = key;
            store(made.values + i * made.value_bytes, bits_as<piece<16>>(value));
        }
    }
};

template <int WIDTH> struct apply_runs {
    flat_view target;
    fh_update update;
    pairs sorted;
    const lane_state *state;

    FH_DEVICE void run(place here) const
    {
        int64_t i = here.item();
        if (i >= sorted.count || state->first_bad != NO_POSITION ||
            (i > 0 && sorted.key(i - 1) == sorted.key(i)))
            return;
        char *element = target.at(sorted.key(i));
        int64_t end = sorted.end_of_run(i);
        piece<WIDTH> result;
        if (fh_update_is_store(update)) {
            result = load<WIDTH>(sorted.values + (end - 1) * sorted.value_bytes);
        } else {
            result = load<WIDTH>(element, target.aligned);
#pragma unroll 8
            for (; i < end; i++)
                result =
                    combine(update, result, load<WIDTH>(sorted.values + i * sorted.value_bytes));
        }
        store(element, result, target.aligned);
    }
};

/* Sums of 8 or 16 bits would need atomics on whole words, which write the neighbours too. */
inline bool needs_sorting(int64_t count, fh_update update, const fh_view &target)
{
    return count > THREADS &&
           !((update == FH_ADD_X32 || update == FH_ADD_X64) && is_aligned(target));
}

inline int update_scratch_bytes(int64_t count, fh_update update, const fh_view &target,
                                int64_t *bytes)
{
    *bytes = 0;
    if (!needs_sorting(count, update, target))
        return 0;
    return sorter(fh_min(count, FH_MOST_SORTED), target.count, target.width).measure(bytes);
}

template <int WIDTH, class Updates>
int sort_and_apply(const lane &lane, const fh_plan &plan, const Updates &updates)
{
    sorter job(fh_min(updates.count, FH_MOST_SORTED), updates.target.walk.count, WIDTH);
    FH_TRY(job.place(plan.scratch, plan.scratch_bytes));
    for (int64_t first = 0; first < updates.count; first += job.capacity) {
        int64_t count = fh_min(job.capacity, updates.count - first);
        FH_TRY(launch(lane, blocks_for(count),
                      make_pairs<Updates, WIDTH>{updates, first, pairs(job, count), lane.state}));
        FH_TRY(job.sort(count, lane.stream));
        FH_TRY(
            launch(lane, blocks_for(count),
                   apply_runs<WIDTH>{updates.target, plan.update, pairs(job, count), lane.state}));
    }
    return 0;
}

template <class Updates>
int apply_updates(const lane &lane, const fh_plan &plan, const Updates &updates)
{
    int width = updates.target.width;
    if (updates.count <= THREADS)
        return with_width(width, [&](auto constant) {
            return launch(lane, 1,
                          apply_few<Updates, constant>{updates, plan.update, lane, plan.call});
        });
    return with_checked_indices(lane, plan.call, updates, [&] {
        if (needs_sorting(updates.count, plan.update, *fh_plan_output(&plan)))
            return with_width(width, [&](auto constant) {
                return sort_and_apply<constant>(lane, plan, updates);
            });
        int64_t blocks = blocks_for(updates.count);
        return width == 4
                   ? launch(lane, blocks, add_atomically<Updates, unsigned>{updates, lane.state})
                   : launch(lane, blocks,
                            add_atomically<Updates, unsigned long long>{updates, lane.state});
    });
}

} // namespace foothill
