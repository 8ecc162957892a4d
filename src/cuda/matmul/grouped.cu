/* Grouped matmul on the tensor cores. The groups' sizes are on the device, where no library reads
 * them, so the grid has room for any sizes and each block finds its own tile. */
#include "cuda/tiles.cuh"

namespace foothill
{
namespace
{

constexpr int ROWS = 64, COLUMNS = 128, DEPTH = 64;

/* An operand of three axes, of which the first may count the groups. */
struct matrices {
    char *data = nullptr;
    aclDataType dtype = ACL_FLOAT;
    int64_t strides[3] = {}; /* in bytes */

    matrices() = default;

    explicit matrices(const fh_view &view) : data(fh_view_data(&view)), dtype(view.dtype)
    {
        for (int axis = 0; axis < 3; axis++)
            strides[axis] = view.dims[axis] > 1 ? view.strides[axis] * view.width : 0;
    }

    /* Line `i` of the part with these rows and columns: a row, or else a column. */
    template <bool IS_COLUMN>
    FH_DEVICE strided_row line(int64_t group, fh_range rows, fh_range columns, int i) const
    {
        fh_range across = IS_COLUMN ? columns : rows, along = IS_COLUMN ? rows : columns;
        if (across.begin + i >= across.end)
            return {};
        return {data + group * strides[0] + rows.begin * strides[1] + columns.begin * strides[2] +
                    i * strides[IS_COLUMN ? 2 : 1],
                along.end - along.begin, strides[IS_COLUMN ? 1 : 2]};
    }
};

struct grouped_problem {
    matrices c, a, b, bias;
    const char *offsets;
    int64_t groups, rows, columns, depth, column_tiles;
    bool splits_k;

    explicit grouped_problem(const fh_step &step)
        : c(step.operands[0].view), a(step.operands[1].view), b(step.operands[FH_MATMUL_B].view),
          offsets(fh_view_data(&step.operands[FH_GROUP_OFFSETS].view)),
          groups(step.operands[FH_GROUP_OFFSETS].view.count - 1),
          rows(fh_step_output(&step)->dims[1]), columns(fh_step_output(&step)->dims[2]),
          depth(step.operands[1].view.dims[2]), column_tiles(fh_divide_up(columns, COLUMNS)),
          splits_k(step.grouped_matmul.splits_k)
    {
        if (step.grouped_matmul.bias)
            bias = matrices(step.operands[step.grouped_matmul.bias].view);
    }

    int64_t blocks() const
    {
        return column_tiles *
               (splits_k ? groups * fh_divide_up(rows, ROWS) : rows / ROWS + groups + 1);
    }

    FH_DEVICE int64_t offset(int64_t group) const
    {
        return group > groups ? rows
                              : fh_read_number(ACL_INT64, offsets + group * sizeof group).integer;
    }

    struct part {
        int64_t group;
        fh_range rows, k;
    };

    /* Group g has the tiles of rows from offset(g) / ROWS + g on, which are enough for it. One more
     * group, with nothing to sum, has the rows after the last. */
    FH_DEVICE part part_at(int64_t number) const
    {
        if (splits_k) {
            int64_t tiles = fh_divide_up(rows, ROWS), group = number / tiles;
            return {group, {number % tiles * ROWS, rows}, {offset(group), offset(group + 1)}};
        }
        int64_t group = 0;
        for (int64_t last = groups; group < last;) {
            int64_t middle = (group + last + 1) / 2;
            if (offset(middle) / ROWS + middle <= number)
                group = middle;
            else
                last = middle - 1;
        }
        int64_t start = offset(group);
        return {group,
                {start + (number - start / ROWS - group) * ROWS, offset(group + 1)},
                {0, group < groups ? depth : 0}};
    }
};

/* A tile has the lines that are contiguous in memory. Four warps each have 32 x 64 of the result.
 */
template <aclDataType DTYPE, bool A_HAS_COLUMNS, bool B_HAS_COLUMNS>
struct grouped_kernel : grouped_problem {
    static constexpr int BLOCK_THREADS = TILE_THREADS, FRAGMENTS = COLUMNS / 2 / 8;
    using a_tile = std::conditional_t<A_HAS_COLUMNS, tile<DEPTH, ROWS>, tile<ROWS, DEPTH>>;
    using b_tile = std::conditional_t<B_HAS_COLUMNS, tile<COLUMNS, DEPTH>, tile<DEPTH, COLUMNS>>;
    static constexpr int BUFFER_BYTES = a_tile::BYTES + b_tile::BYTES,
                         SHARED_BYTES = 2 * BUFFER_BYTES;
    static_assert(result_tile<ROWS, COLUMNS>::BYTES <= SHARED_BYTES, "the results fit");

    static FH_DEVICE void multiply(float (&sums)[2][FRAGMENTS][4], int lane, int row, int column,
                                   char *buffer)
    {
#pragma unroll
        for (int k = 0; k < DEPTH; k += 16) {
            uint32_t left[2][4], right[4];
#pragma unroll
            for (int m = 0; m < 2; m++)
                a_tile{buffer}.template left<A_HAS_COLUMNS>(left[m], lane,
                                                            A_HAS_COLUMNS ? k : row + 16 * m,
                                                            A_HAS_COLUMNS ? row + 16 * m : k);
#pragma unroll
            for (int n = 0; n < FRAGMENTS; n += 2) {
                b_tile{buffer + a_tile::BYTES}.template right<B_HAS_COLUMNS>(
                    right, lane, B_HAS_COLUMNS ? column + 8 * n : k,
                    B_HAS_COLUMNS ? k : column + 8 * n);
                multiply_pair<DTYPE>(sums[0], n, left[0], right);
                multiply_pair<DTYPE>(sums[1], n, left[1], right);
            }
        }
    }

    FH_DEVICE void add_bias(float (&sums)[2][FRAGMENTS][4], warp_place me, int64_t group,
                            int64_t first) const
    {
#pragma unroll
        for (int n = 0; n < FRAGMENTS; n++)
#pragma unroll
            for (int i = 0; i < 2; i++) {
                int64_t column = fh_min(first + me.column(n, i), columns - 1);
                float value = read_float(bias.dtype, bias.data + group * bias.strides[0] +
                                                         column * bias.strides[2]);
                sums[0][n][i] += value, sums[0][n][i + 2] += value;
                sums[1][n][i] += value, sums[1][n][i + 2] += value;
            }
    }

    FH_DEVICE void run(place here) const
    {
        part own = part_at(here.block / column_tiles);
        if (own.rows.begin >= own.rows.end)
            return;
        fh_range own_columns = {here.block % column_tiles * COLUMNS, columns};
        warp_place me(here);
        int row = me.warp / 2 * 32, column = me.warp % 2 * (COLUMNS / 2), turn = 0;
        char *memory = dynamic_shared_memory();
        auto start_loading = [&](int64_t k, char *buffer) {
            if (k >= own.k.end)
                return;
            a_tile{buffer}.start_loading(here, [&](int i) {
                return a.line<A_HAS_COLUMNS>(0, own.rows, {k, own.k.end}, i);
            });
            b_tile{buffer + a_tile::BYTES}.start_loading(here, [&](int i) {
                return b.line<B_HAS_COLUMNS>(own.group, {k, own.k.end}, own_columns, i);
            });
        };

        float sums[2][FRAGMENTS][4] = {};
        start_loading(own.k.begin, memory);
        for (int64_t k = own.k.begin; k < own.k.end; k += DEPTH, turn ^= 1) {
            wait_for_tiles();
            start_loading(k + DEPTH, memory + (turn ^ 1) * BUFFER_BYTES);
            if (own.rows.begin + row < own.rows.end && own_columns.begin + column < columns)
                multiply(sums, me.lane, row, column, memory + turn * BUFFER_BYTES);
        }
        if (bias.data && own.group < groups)
            add_bias(sums, me, own.group, own_columns.begin + column);

        result_tile<ROWS, COLUMNS> results = {memory};
        __syncthreads();
        results.put(me, row, column, sums[0]);
        results.put(me, row + 16, column, sums[1]);
        __syncthreads();
        results.write(here, c.dtype,
                      [&](int i) { return c.line<false>(own.group, own.rows, own_columns, i); });
    }
};

bool takes_grouped(const fh_step *step)
{
    auto dtype = [&](int operand) { return step->operands[operand].view.dtype; };
    const fh_grouped_matmul &own = step->grouped_matmul;
    return fh_dtype_in(dtype(1), FH_F16 | FH_BF16) && dtype(FH_MATMUL_B) == dtype(1) &&
           (own.dtype == dtype(1) || own.dtype == ACL_FLOAT) && fh_dtype_in(dtype(0), FH_FLT) &&
           fh_dtype_in(dtype(own.bias), FH_FLT);
}

int run_grouped(const stream_context &context, const fh_step &step)
{
    grouped_problem problem(step);
    auto with_order = [](const matrices &own, auto function) {
        return own.strides[1] == 2 && own.strides[2] != 2 ? function(std::true_type{})
                                                          : function(std::false_type{});
    };
    return with_half_dtype(problem.a.dtype, [&](auto dtype) {
        return with_order(problem.a, [&](auto a_has_columns) {
            return with_order(problem.b, [&](auto b_has_columns) {
                using kernel = grouped_kernel<decltype(dtype)::value,
                                              decltype(a_has_columns)::value, b_has_columns>;
                return launch(context, problem.blocks(), kernel{problem}, kernel::SHARED_BYTES);
            });
        });
    });
}

} // namespace

const step_kernels grouped_matmul_step = {run_grouped, nullptr, takes_grouped};

} // namespace foothill
