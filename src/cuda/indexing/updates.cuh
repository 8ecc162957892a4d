/* Applying indexed updates with the result of a serial loop, so with no racing stores and no
 * floating-point atomics.
 *
 * `Updates` describes them. It has `count` of them into `target`, a flat_view, and gives:
 *   destination(i)       the position of update i in the target, or the target's count for none
 *   value<WIDTH>(i)      its operand */
#pragma once

#include "cuda/indexing/bad_indices.cuh"

#include "cuda/sorting/radix_sort.h"

namespace foothill
{

/* More updates are sorted and applied a part at a time, which bounds the workspace. */
#ifndef FH_MOST_SORTED
#define FH_MOST_SORTED (INT64_C(1) << 26)
#endif

template <int WIDTH>
FH_DEVICE vec<WIDTH> combine(fh_update update, vec<WIDTH> old, vec<WIDTH> operand)
{
    fh_element result = bits_as<fh_element>(old), given = bits_as<fh_element>(operand);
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
    return bits_as<vec<WIDTH>>(result);
}

template <class Updates, class Integer> struct add_atomically {
    Updates updates;

    FH_DEVICE void run(place here) const
    {
        int64_t i = here.item();
        if (i < updates.count && updates.destination(i) < updates.target.calculator.count)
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

    /* Whether pair i is the first with its key, and that is not `none`. */
    FH_DEVICE bool starts_run(int64_t i, int64_t none) const
    {
        return i < count && key(i) != none && (i == 0 || key(i - 1) != key(i));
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

    FH_DEVICE void run(place here) const
    {
        int64_t i = here.item();
        if (i >= made.count)
            return;
        int64_t key = updates.destination(first + i);
        vec<WIDTH> value = updates.template value<WIDTH>(first + i);
        if (made.key_bytes == 4) {
            reinterpret_cast<uint32_t *>(made.keys)[i] = static_cast<uint32_t>(key);
            store(made.values + i * made.value_bytes, bits_as<vec<WIDENED>>(value));
        } else {
            reinterpret_cast<int64_t *>(made.keys)[i] = key;
            store(made.values + i * made.value_bytes, bits_as<vec<16>>(value));
        }
    }
};

template <int WIDTH> struct apply_runs {
    flat_view target;
    fh_update update;
    pairs sorted;

    FH_DEVICE void run(place here) const
    {
        int64_t i = here.item();
        if (!sorted.starts_run(i, target.calculator.count))
            return;
        char *element = target.at(sorted.key(i));
        int64_t end = sorted.end_of_run(i);
        vec<WIDTH> result;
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
inline bool needs_sorting(fh_update update, const fh_view &target)
{
    return !((update == FH_ADD_X32 || update == FH_ADD_X64) && is_aligned(target));
}

inline sorter sorter_for(int64_t count, int64_t target_count, int width)
{
    return {fh_min(count, FH_MOST_SORTED), target_count + 1, width};
}

/* `kernel_for` gives the kernel that applies the sorted pairs of a part. */
template <int WIDTH, class Updates, class Function>
int sort_in_parts(const stream_context &context, sorter &job, const Updates &updates,
                  Function kernel_for)
{
    for (int64_t first = 0; first < updates.count; first += job.capacity) {
        int64_t count = fh_min(job.capacity, updates.count - first);
        FH_TRY(launch(context, blocks_for(count),
                      make_pairs<Updates, WIDTH>{updates, first, pairs(job, count)}));
        FH_TRY(job.sort(count, context.stream));
        FH_TRY(launch(context, blocks_for(count), kernel_for(pairs(job, count))));
    }
    return 0;
}

template <int WIDTH, class Updates>
int sort_and_apply(const stream_context &context, const fh_step &step, fh_update update,
                   const Updates &updates)
{
    sorter job = sorter_for(updates.count, updates.target.calculator.count, WIDTH);
    FH_TRY(job.place(step.scratch, step.scratch_bytes));
    return sort_in_parts<WIDTH>(context, job, updates, [&](pairs sorted) {
        return apply_runs<WIDTH>{updates.target, update, sorted};
    });
}

/* For indices that are known to be good, or a stream context that is guarded. */
template <class Updates>
int apply_updates(const stream_context &context, const fh_step &step, fh_update update,
                  const Updates &updates)
{
    int width = updates.target.width;
    if (needs_sorting(update, *fh_step_output(&step)))
        return with_width(width, [&](auto constant) {
            return sort_and_apply<constant>(context, step, update, updates);
        });
    int64_t blocks = blocks_for(updates.count);
    return width == 4
               ? launch(context, blocks, add_atomically<Updates, unsigned>{updates})
               : launch(context, blocks, add_atomically<Updates, unsigned long long>{updates});
}

} // namespace foothill
