/* The warp's matrix instructions, with the fragment layouts of the PTX manual. A lane is thread
 * `lane % 4` of group `lane / 4`. */
#include <cmath>

#include "cuda/ptx.cuh"

namespace simulated
{
namespace
{

float half_of(uint32_t pair, int which, bool is_bf16)
{
    auto bits = static_cast<uint16_t>(pair >> 16 * which);
    return is_bf16 ? fh_bf16_to_float(bits) : fh_f16_to_float(bits);
}

/* The manual leaves the rounding open, and cards are known to truncate. */
float truncated(double sum)
{
    auto nearest = static_cast<float>(sum);
    return std::fabs(nearest) > std::fabs(sum) && std::isfinite(nearest)
               ? fh_bits_float(fh_float_bits(nearest) - 1)
               : nearest;
}

} // namespace

/* ldmatrix.m8n8.x4: lanes 8i to 8i + 7 give the rows of matrix i, and a group gets one row. */
void ldmatrix(void *const *lanes)
{
    uint16_t matrices[4][8][8];
    for (int lane = 0; lane < WARP; lane++)
        memcpy(matrices[lane / 8][lane % 8], static_cast<matrix_load *>(lanes[lane])->row, 16);
    for (int lane = 0; lane < WARP; lane++) {
        auto &own = *static_cast<matrix_load *>(lanes[lane]);
        int row = lane / 4, column = lane % 4 * 2;
        for (int i = 0; i < 4; i++) {
            auto at = [&](int j) -> uint32_t {
                return own.transposes ? matrices[i][j][row] : matrices[i][row][j];
            };
            own.result[i] = at(column) | at(column + 1) << 16;
        }
    }
}

/* mma.m16n8k16.row.col, with FLOAT sums. */
void mma(void *const *lanes)
{
    double a[16][16], b[16][8], sums[16][8] = {};
    for (int lane = 0; lane < WARP; lane++) {
        const auto &own = *static_cast<matrix_product *>(lanes[lane]);
        int group = lane / 4, k = lane % 4 * 2;
        for (int i = 0; i < 8; i++)
            a[group + (i & 2) * 4][k + (i & 1) + (i & 4) * 2] =
                half_of(own.a[i / 2], i % 2, own.is_bf16);
        for (int i = 0; i < 4; i++)
            b[k + (i & 1) + (i & 2) * 4][group] = half_of(own.b[i / 2], i % 2, own.is_bf16);
    }
    for (int row = 0; row < 16; row++)
        for (int k = 0; k < 16; k++)
            for (int column = 0; column < 8; column++)
                sums[row][column] += a[row][k] * b[k][column];
    for (int lane = 0; lane < WARP; lane++) {
        float *c = static_cast<matrix_product *>(lanes[lane])->c;
        for (int i = 0; i < 4; i++)
            c[i] = truncated(c[i] + sums[lane / 4 + (i & 2) * 4][lane % 4 * 2 + (i & 1)]);
    }
}

void add_copy(const pending_copy &copy)
{
    pending_copies().push_back(copy);
}

bool take_copy(pending_copy *copy)
{
    std::vector<pending_copy> &copies = pending_copies();
    if (copies.empty())
        return false;
    *copy = copies.back();
    copies.pop_back();
    return true;
}

} // namespace simulated
