/* Softmax and the norms: a block for each line, with its sums in double precision. */
#include "cuda/numbers.cuh"

namespace foothill
{
namespace
{

constexpr int MOST_OPERANDS = 6, GROUP = 16;

/* A pass over the line leaves a value for each thread, and the next phase one for each group. */
template <class T> struct normalise_kernel {
    static constexpr int PHASES = 5;
    struct shared {
        double of_threads[2][THREADS];
        double first[GROUP], second[2][GROUP];
    };

    fh_normalisation norm;
    typed_memory operands[MOST_OPERANDS];
    offset_calculator<MOST_OPERANDS> outer, along;

    FH_DEVICE T read(int operand, int64_t start, int64_t position) const
    {
        const typed_memory &memory = operands[operand];
        return as<T>(memory.read(start + along.offset_of(operand, position), memory.dtype));
    }

    FH_DEVICE void write(int operand, int64_t offset, double value) const
    {
        operands[operand].write(offset, number_from(static_cast<T>(value)),
                                operands[operand].dtype);
    }

    static FH_DEVICE double reduce_values(const double *values, bool takes_max)
    {
        double result = values[0];
        for (int i = 1; i < GROUP; i++)
            result = takes_max ? FH_GREATER(result, values[i]) : result + values[i];
        return result;
    }

    /* What is subtracted from each element: the maximum, the mean, or 0. */
    FH_DEVICE double shift_of(const shared &memory) const
    {
        bool is_softmax = norm.normaliser <= FH_LOG_SOFTMAX;
        double reduced = reduce_values(memory.first, is_softmax);
        return is_softmax                         ? reduced
               : norm.normaliser == FH_LAYER_NORM ? reduced / static_cast<double>(along.count)
                                                  : 0;
    }

    FH_DEVICE void finish(place here, int64_t start, const shared &memory) const
    {
        double shift = shift_of(memory), sum = reduce_values(memory.second[0], false);
        fh_variance moments = fh_variance_of(&norm, sum, reduce_values(memory.second[1], false),
                                             along.count, norm.epsilon);
        double log_sum = norm.normaliser == FH_LOG_SOFTMAX ? log(sum) : 0;
        int64_t out = outer.offset_of(0, here.block),
                weight = outer.offset_of(norm.weight, here.block),
                bias = outer.offset_of(norm.bias, here.block);
        for (int64_t i = here.thread; i < along.count; i += THREADS) {
            double y = read(1, start, i) - shift;
            if (norm.normaliser <= FH_LOG_SOFTMAX)
                y = norm.normaliser == FH_SOFTMAX ? std::exp(static_cast<T>(y)) / sum : y - log_sum;
            else
                y = (y - moments.correction) * moments.rstd *
                        (norm.weight ? read(norm.weight, weight, i) : 1) +
                    (norm.bias ? read(norm.bias, bias, i) : 0);
            write(0, out + along.offset_of(0, i), y);
        }
        int statistic = here.thread == 0 ? norm.mean : here.thread == 1 ? norm.rstd : 0;
        if (statistic)
            write(statistic, outer.offset_of(statistic, here.block),
                  here.thread == 0 ? shift + moments.correction : moments.rstd);
    }

    FH_DEVICE void run(place here, int phase, shared &memory) const
    {
        bool is_softmax = norm.normaliser <= FH_LOG_SOFTMAX;
        int me = here.thread;
        int64_t start = outer.offset_of(1, here.block);
        if (phase == 0) {
            double result = is_softmax ? -HUGE_VAL : 0;
            for (int64_t i = me; i < along.count; i += THREADS) {
                double x = read(1, start, i);
                result = is_softmax ? FH_GREATER(result, x) : result + x;
            }
            memory.of_threads[0][me] = result;
        } else if (phase == 1 && me < GROUP) {
            memory.first[me] = reduce_values(memory.of_threads[0] + me * GROUP, is_softmax);
        } else if (phase == 2) {
            double shift = shift_of(memory), sum = 0, squares = 0;
            for (int64_t i = me; i < along.count; i += THREADS) {
                double distance = read(1, start, i) - shift;
                sum += is_softmax ? std::exp(static_cast<T>(distance)) : distance;
                squares += distance * distance;
            }
            memory.of_threads[0][me] = sum;
            memory.of_threads[1][me] = squares;
        } else if (phase == 3 && me < 2 * GROUP) {
            memory.second[me / GROUP][me % GROUP] =
                reduce_values(memory.of_threads[me / GROUP] + me % GROUP * GROUP, false);
        } else if (phase == 4) {
            finish(here, start, memory);
        }
    }
};

template <class T> int run_as(const stream_context &context, const fh_step &step)
{
    normalise_kernel<T> kernel = {
        step.normalisation,
        {},
        offset_calculator<MOST_OPERANDS>(step.layouts[FH_OUTER], step.operand_count),
        offset_calculator<MOST_OPERANDS>(step.layouts[FH_ALONG], step.operand_count)};
    for (int i = 0; i < step.operand_count; i++)
        kernel.operands[i] = typed_memory(step.operands[i].view);
    return launch(context, kernel.outer.count, kernel);
}

int run_normalise(const stream_context &context, const fh_step &step)
{
    return step.operands[1].view.dtype == ACL_DOUBLE ? run_as<double>(context, step)
                                                     : run_as<float>(context, step);
}

} // namespace

const step_kernels normalise_step = {run_normalise};

} // namespace foothill
