/* The nonzero step, which turns masks into indices. */
#include "cuda/teams.cuh"

namespace foothill
{
namespace
{

/* One block: each thread counts a stretch of each mask, and then lists it. */
struct list_kernel {
    struct mask {
        const char *data;
        offset_calculator<1> calculator; /* with every axis, the last first */
    } masks[FH_MAX_RANK];
    int mask_count;
    char *lists;
    int64_t length;
    bool is_full, aligned;

    FH_DEVICE void write(int list, int64_t place, int64_t index) const
    {
        store(lists + (list * length + place) * sizeof index, bits_as<vec<8>>(index), aligned);
    }

    /* Goes through a thread's stretch, and lists from `place` on unless that is the length. */
    FH_DEVICE int64_t find_true(const mask &own, int thread, int first_list, int64_t place) const
    {
        int64_t stretch = fh_divide_up(own.calculator.count, THREADS), found = 0;
        for (int64_t i = thread * stretch; i < fh_min((thread + 1) * stretch, own.calculator.count);
             i++) {
            if (!own.data[own.calculator.offset_of(0, i)])
                continue;
            int64_t rest = i;
            for (int axis = 0; place + found < length && axis < own.calculator.rank; axis++)
                write(first_list + own.calculator.rank - 1 - axis, place + found,
                      own.calculator.step(axis, rest));
            found++;
        }
        return found;
    }

    FH_DEVICE void finish_lists(const mask &own, int thread, int first_list, int64_t count,
                                int64_t common) const
    {
        for (int axis = 0; axis < own.calculator.rank; axis++) {
            int list = first_list + own.calculator.rank - 1 - axis;
            int64_t kept = fh_listed_count(count, common);
            int64_t first =
                kept == 1 ? bits_as<int64_t>(load<8>(lists + list * length * sizeof kept, aligned))
                          : 0;
            for (int64_t place = kept + thread; place < length; place += THREADS)
                write(list, place,
                      fh_list_filler(place, count, common, first, own.calculator.dims[axis]));
        }
    }

    FH_DEVICE void run(place here) const
    {
        __shared__ int64_t counts[FH_MAX_RANK];
        int64_t common = is_full ? length : 1;
        for (int i = 0, first_list = 0; i < mask_count; first_list += masks[i++].calculator.rank) {
            prefix_sum found = scan_block(find_true(masks[i], here.thread, first_list, length));
            find_true(masks[i], here.thread, first_list, found.before);
            common = fh_common_count(common, found.total);
            if (here.thread == 0)
                counts[i] = found.total;
        }
        __syncthreads();
        for (int i = 0, first_list = 0; i < mask_count; first_list += masks[i++].calculator.rank)
            finish_lists(masks[i], here.thread, first_list, counts[i], common);
    }
};

int run_list(const stream_context &context, const fh_step &step)
{
    const fh_view &lists = *fh_step_output(&step);
    list_kernel kernel = {{},
                          step.operand_count - 1,
                          fh_view_data(&lists),
                          lists.dims[1],
                          step.nonzero.is_full,
                          is_aligned(lists)};
    for (int i = 0; i < kernel.mask_count; i++) {
        const fh_view &mask = step.operands[i + 1].view;
        fh_layout axes = {mask.rank, {}, {}};
        std::reverse_copy(mask.dims, mask.dims + mask.rank, axes.dims);
        std::reverse_copy(mask.strides, mask.strides + mask.rank, axes.stride_bytes[0]);
        kernel.masks[i] = {fh_view_data(&mask), offset_calculator<1>(axes)};
    }
    return launch(context, 1, kernel);
}

} // namespace

const step_kernels nonzero_step = {run_list};

} // namespace foothill
