/* Whole convolutions, by cuDNN. Only the launch learns the addresses and whether cuDNN takes the
 * problem, and by then there is no decomposition, so a direct kernel stands in for it. */
#include "cuda/convolution/by_cudnn.h"
#include "cuda/elementwise/convert.h"
#include "cuda/numbers.cuh"

extern "C" {
#include "plan/dense.h"
}

namespace foothill
{
namespace
{

constexpr int RANK = 2 + FH_SPATIAL_AXES;

/* A thread for each element of the written tensor. */
struct direct_kernel : convolution_problem {
    static constexpr int BLOCK_THREADS = THREADS;

    FH_DEVICE int area(int tensor) const
    {
        return dims[tensor][2] * dims[tensor][3] * dims[tensor][4];
    }

    FH_DEVICE char *at(int tensor, int outer, int channel, int spot) const
    {
        return data[tensor] + ((int64_t{outer} * dims[tensor][1] + channel) * area(tensor) + spot) *
                                  (dtype == ACL_FLOAT ? 4 : 2);
    }

    FH_DEVICE double read(int tensor, int outer, int channel, int spot) const
    {
        return read_float(dtype, at(tensor, outer, channel, spot));
    }

    /* The spot of x that a spot of y meets through a tap, or the other way round. -1 for none. */
    FH_DEVICE int counterpart(int spot, int tap) const
    {
        int from = written == X ? X : Y, to = X + Y - from, found = 0, scale = 1;
#pragma unroll 1
        for (int i = FH_SPATIAL_AXES - 1; i >= 0; i--) {
            int64_t own = spot % dims[from][2 + i],
                    shift = int64_t{tap % dims[W][2 + i]} * dilation[i] - padding[i];
            int64_t other = from == Y                        ? own * stride[i] + shift
                            : (own - shift) % stride[i] == 0 ? (own - shift) / stride[i]
                                                             : -1;
            if (other < 0 || other >= dims[to][2 + i])
                return -1;
            found += static_cast<int>(other) * scale;
            scale *= dims[to][2 + i];
            spot /= dims[from][2 + i];
            tap /= dims[W][2 + i];
        }
        return found;
    }

    FH_DEVICE double sum_at(int outer, int channel, int spot) const
    {
        int inputs = dims[W][1], outputs = dims[W][0] / groups;
        double sum = 0;
        for (int i = 0; i < area(written == W ? Y : W); i++) {
            int other = written == W ? counterpart(i, spot) : counterpart(spot, i);
            for (int j = 0; other >= 0 && j < (written == W   ? dims[X][0]
                                               : written == Y ? inputs
                                                              : outputs);
                 j++)
                if (written == W)
                    sum += read(X, j, outer / outputs * inputs + channel, other) *
                           read(Y, j, outer, i);
                else if (written == Y)
                    sum += read(X, outer, channel / outputs * inputs + j, other) *
                           read(W, channel, j, i);
                else
                    sum += read(Y, outer, channel / inputs * outputs + j, other) *
                           read(W, channel / inputs * outputs + j, channel % inputs, i);
        }
        return sum;
    }

    FH_DEVICE void run(place here) const
    {
        int64_t plane = here.item() / area(written);
        if (plane >= int64_t{dims[written][0]} * dims[written][1])
            return;
        auto outer = static_cast<int>(plane / dims[written][1]),
             channel = static_cast<int>(plane % dims[written][1]),
             spot = static_cast<int>(here.item() % area(written));
        double start = adds ? read(written, outer, channel, spot) : 0;
        write_float(dtype, at(written, outer, channel, spot),
                    static_cast<float>(start + sum_at(outer, channel, spot)));
    }
};

bool has_bias(const fh_step &step)
{
    return step.operand_count > FH_CONV_BIAS && step.operands[FH_CONV_BIAS].access;
}

convolution_problem problem_of(const fh_step &step)
{
    using P = convolution_problem;
    static constexpr int ROLES[][P::TENSORS] = {
        {P::Y, P::X, P::W}, {P::X, P::Y, P::W}, {P::W, P::X, P::Y}};
    const int *roles = ROLES[step.convolution.direction];
    const fh_sliding_window &window = step.convolution.window;
    P own = {roles[0],
             {},
             {},
             {1, 1, 1},
             {},
             {1, 1, 1},
             step.convolution.groups,
             window.rank,
             fh_step_output(&step)->dtype,
             has_bias(step)};
    for (int i = 0; i < P::TENSORS; i++) {
        const fh_view &view = step.operands[i].view;
        own.data[roles[i]] = fh_view_data(&view);
        std::fill_n(own.dims[roles[i]], RANK, 1);
        for (int axis = 0; axis < view.rank; axis++)
            own.dims[roles[i]][axis < 2 ? axis : axis + RANK - view.rank] =
                static_cast<int>(view.dims[axis]);
    }
    int first = FH_SPATIAL_AXES - window.rank;
    std::copy_n(window.stride, window.rank, own.stride + first);
    std::copy_n(window.padding, window.rank, own.padding + first);
    std::copy_n(window.dilation, window.rank, own.dilation + first);
    return own;
}

bool takes_convolution(const fh_step *step)
{
    aclDataType dtype = fh_step_output(step)->dtype;
    bool takes =
        !has_bias(*step) || dtype == ACL_FLOAT || step->operands[FH_CONV_BIAS].view.dtype == dtype;
    for (int i = 0; i < convolution_problem::TENSORS; i++) {
        const fh_view &view = step->operands[i].view;
        takes = takes && view.dtype == dtype && view.count > 0 && view.count <= INT32_MAX &&
                fh_is_dense(&view);
    }
    if (!takes)
        return false;
    /* cuDNN has no output padding of a stride or more. */
    convolution_problem own = problem_of(*step);
    for (int i = 0; i < FH_SPATIAL_AXES; i++) {
        int64_t room = own.dims[own.X][2 + i] + 2L * own.padding[i] -
                       (own.dims[own.W][2 + i] - 1L) * own.dilation[i] - 1;
        takes = takes && own.padding[i] >= 0 && room >= 0 &&
                room / own.stride[i] + 1 == own.dims[own.Y][2 + i];
    }
    return takes && has_cudnn();
}

int run_convolution(const stream_context &context, const fh_step &step)
{
    convolution_problem problem = problem_of(step);
    const fh_view &out = *fh_step_output(&step);
    if (problem.adds) {
        fh_view bias = step.operands[FH_CONV_BIAS].view;
        while (bias.rank < out.rank - 1)
            fh_insert_axis(&bias, bias.rank);
        FH_TRY(convert(context, step.call, out, bias));
    }
    /* No error predicate stops cuDNN. */
    bool suits = !context.follows_fault_check || step.operands[0].source == FH_FROM_WORKSPACE;
    for (const char *data : problem.data)
        suits = suits && is_aligned(data, out.width);
    int status = suits ? convolve_by_cudnn(context, problem) : DECLINED;
    return status == DECLINED ? launch(context, blocks_for(out.count), direct_kernel{problem})
                              : status;
}

} // namespace

const step_kernels convolution_step = {run_convolution, nullptr, takes_convolution};

} // namespace foothill
