/* Softmax and the norms. A team of threads takes a line, whose packs its members take in turn, so
 * the order of the sums depends on the line's length alone. */
#include "cuda/packs.cuh"
#include "cuda/teams.cuh"

namespace foothill
{
namespace
{

constexpr int MOST_OPERANDS = 6;
/* The packs of a thread that stay in its registers. Any others are read again, from the cache. */
constexpr int KEPT = 4;

template <class T, bool HAS_PACKS> struct normalise_kernel {
    static constexpr int BLOCK_THREADS = THREADS;

    fh_normalisation norm;
    typed_memory operands[MOST_OPERANDS];
    offset_calculator<MOST_OPERANDS> outer, along;
    teams team;

    /* One thread's share of a line. */
    struct share {
        int64_t line, first, length, start;
        pack kept[KEPT];
    };

    FH_DEVICE pack fetch(int operand, int64_t start, int64_t position) const
    {
        const typed_memory &own = operands[operand];
        const char *from = own.data + start + along.offset_of(operand, position);
        return along.stride_bytes[operand][0] == 0 ? repeated(own.width, from)
                                                   : load_pack(own.dtype, from);
    }

    FH_DEVICE void read(int operand, int64_t start, int64_t position, T (&x)[PACK]) const
    {
        const typed_memory &own = operands[operand];
        if constexpr (HAS_PACKS) {
            widen(own.dtype, fetch(operand, start, position), x);
        } else {
#pragma unroll 1
            for (int i = 0; i < PACK; i++)
                x[i] =
                    position + i < along.count
                        ? as<T>(own.read(start + along.offset_of(operand, position + i), own.dtype))
                        : 0;
        }
    }

    FH_DEVICE void write(int64_t start, int64_t position, const T (&y)[PACK]) const
    {
        const typed_memory &own = operands[0];
        if constexpr (HAS_PACKS) {
            store_pack(own.dtype, own.data + start + along.offset_of(0, position),
                       narrowed(own.dtype, y));
        } else {
#pragma unroll 1
            for (int i = 0; i < PACK && position + i < along.count; i++)
                own.write(start + along.offset_of(0, position + i), number_from(y[i]), own.dtype);
        }
    }

    template <class Visit> FH_DEVICE void for_each_pack(const share &own, Visit visit) const
    {
        int64_t position = own.first;
        int stride = team.size() * PACK;
        T x[PACK];
        if constexpr (HAS_PACKS) {
#pragma unroll
            for (int i = 0; i < KEPT; i++, position += stride)
                if (position < own.length) {
                    widen(operands[1].dtype, own.kept[i], x);
                    visit(position, x);
                }
        }
        for (; position < own.length; position += stride) {
            read(1, own.start, position, x);
            visit(position, x);
        }
    }

    template <class Visit> FH_DEVICE void for_each_element(const share &own, Visit visit) const
    {
        for_each_pack(own, [&](int64_t position, const T(&x)[PACK]) {
#pragma unroll
            for (int i = 0; i < PACK; i++)
                if (HAS_PACKS || position + i < own.length)
                    visit(x[i]);
        });
    }

    FH_DEVICE void softmax(const share &own) const
    {
        T most = -INFINITY, sum = 0;
        for_each_element(own, [&](T x) { most = std::fmax(most, x); });
        most = team.all_reduce(most, [](T a, T b) { return std::fmax(a, b); });
        for_each_element(own, [&](T x) { sum += std::exp(x - most); });
        sum = team.all_reduce(sum, [](T a, T b) { return a + b; });
        bool takes_log = norm.normaliser == FH_LOG_SOFTMAX;
        T factor = takes_log ? std::log(sum) : 1 / sum;
        int64_t out = outer.offset_of(0, own.line);
        for_each_pack(own, [&](int64_t position, T(&x)[PACK]) {
#pragma unroll
            for (T &each : x)
                each = takes_log ? each - most - factor : std::exp(each - most) * factor;
            write(out, position, x);
        });
    }

    FH_DEVICE void write_statistic(int operand, int64_t line, double value) const
    {
        const typed_memory &own = operands[operand];
        own.write(outer.offset_of(operand, line), number_from(static_cast<T>(value)), own.dtype);
    }

    struct sums {
        double distances, squares;
    };

    template <class Sum> FH_DEVICE sums sums_of(const T (&x)[PACK], int64_t count, Sum shift) const
    {
        Sum distances = 0, squares = 0;
#pragma unroll
        for (int i = 0; i < PACK; i++)
            if (HAS_PACKS || i < count) {
                distances += x[i] - shift;
                squares = std::fma(x[i] - shift, x[i] - shift, squares);
            }
        return {distances, squares};
    }

    /* By the shifted-data algorithm: the sums are of distances from a first mean. Most cards are
     * slow in double precision, so a pack takes that only if its squares need the range. */
    FH_DEVICE void normalise(const share &own) const
    {
        auto add = [](sums a, sums b) {
            return sums{a.distances + b.distances, a.squares + b.squares};
        };
        T shift = 0;
        if (norm.normaliser == FH_LAYER_NORM) {
            T portion = 1 / static_cast<T>(along.count);
            for_each_element(own, [&](T x) { shift = std::fma(x, portion, shift); });
            shift = team.all_reduce(shift, [](T a, T b) { return a + b; });
        }
        sums total = {};
        for_each_pack(own, [&](int64_t position, const T(&x)[PACK]) {
            sums part = sums_of(x, own.length - position, shift);
            bool fits = part.squares > 1e-30 && part.squares < 1e30;
            total = add(total, fits ? part : sums_of<double>(x, own.length - position, shift));
        });
        total = team.all_reduce(total, add);
        fh_variance moments =
            fh_variance_of(&norm, total.distances, total.squares, along.count, norm.epsilon);

        auto correction = static_cast<T>(moments.correction), rstd = static_cast<T>(moments.rstd);
        int64_t out = outer.offset_of(0, own.line),
                weights = outer.offset_of(norm.weight, own.line),
                biases = outer.offset_of(norm.bias, own.line);
        for_each_pack(own, [&](int64_t position, T(&x)[PACK]) {
            T weight[PACK] = {1, 1, 1, 1, 1, 1, 1, 1}, bias[PACK] = {};
            if (norm.weight)
                read(norm.weight, weights, position, weight);
            if (norm.bias)
                read(norm.bias, biases, position, bias);
#pragma unroll
            for (int i = 0; i < PACK; i++)
                x[i] = std::fma((x[i] - shift - correction) * rstd, weight[i], bias[i]);
            write(out, position, x);
        });
        if (own.first == 0 && own.length > 0 && norm.mean)
            write_statistic(norm.mean, own.line, shift + moments.correction);
        if (own.first == 0 && own.length > 0 && norm.rstd)
            write_statistic(norm.rstd, own.line, moments.rstd);
    }

    FH_DEVICE void run(place here) const
    {
        int64_t line = team.number(here);
        share own = {line,
                     team.member(here) * PACK,
                     line < outer.count ? along.count : 0,
                     outer.offset_of(1, line),
                     {}};
        if constexpr (HAS_PACKS) {
#pragma unroll
            for (int i = 0; i < KEPT; i++)
                if (int64_t position = own.first + i * team.size() * PACK; position < own.length)
                    own.kept[i] = load_pack(operands[1].dtype, operands[1].data + own.start +
                                                                   along.offset_of(1, position));
        }
        if (norm.normaliser <= FH_LOG_SOFTMAX)
            softmax(own);
        else
            normalise(own);
    }
};

bool is_in_packs(const fh_step &step)
{
    const fh_layout &outer = step.layouts[FH_OUTER], &along = step.layouts[FH_ALONG];
    const fh_normalisation &norm = step.normalisation;
    bool fits = along.dims[0] % PACK == 0;
    for (int i : {0, 1, norm.weight, norm.bias}) {
        const fh_view &view = step.operands[i].view;
        fits = fits && fh_dtype_in(view.dtype, FH_FLT) &&
               ((has_packs(view, along, i) && keeps_alignment(outer, i, 0, VECTOR)) ||
                (i > 1 && has_repeats(view, along, i)));
    }
    return fits;
}

template <class T, bool HAS_PACKS> int run_as(const stream_context &context, const fh_step &step)
{
    const fh_layout &outer = step.layouts[FH_OUTER], &along = step.layouts[FH_ALONG];
    int64_t packs = fh_divide_up(fh_layout_count(&along), PACK);
    normalise_kernel<T, HAS_PACKS> kernel = {
        step.normalisation,
        {},
        offset_calculator<MOST_OPERANDS>(outer, step.operand_count),
        offset_calculator<MOST_OPERANDS>(along, step.operand_count),
        teams(fh_max(fh_min(packs, PACK), fh_divide_up(packs, KEPT)),
              outer.dims[0] > 1 && outer.stride_bytes[1][0] < along.stride_bytes[1][0])};
    for (int i = 0; i < step.operand_count; i++)
        kernel.operands[i] = typed_memory(step.operands[i].view);
    return launch(context, kernel.team.blocks_for(kernel.outer.count), kernel);
}

int run_normalise(const stream_context &context, const fh_step &step)
{
    if (step.operands[1].view.dtype == ACL_DOUBLE)
        return run_as<double, false>(context, step);
    return is_in_packs(step) ? run_as<float, true>(context, step)
                             : run_as<float, false>(context, step);
}

} // namespace

const step_kernels normalise_step = {run_normalise};

} // namespace foothill
