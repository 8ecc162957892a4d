/* Usage: planted_gpu_faults NAME. Runs a kernel with that fault on the simulated GPU, which must
 * trap. With the name `none` it checks shuffles and votes, and prints "right". */
#include <cstdio>
#include <string_view>

#include <cuda/ptx.cuh>

namespace
{

using namespace foothill;

enum fault {
    NONE,
    NO_BARRIER,
    NO_SECOND_BARRIER,
    NO_WARP_BARRIER,
    UNWRITTEN,
    TWO_BARRIERS,
    LOST_LANE,
    NO_WAIT,
    PAST_THE_END,
    MISALIGNED
};
const char *const NAMES[] = {"none",         "no-barrier",   "no-second-barrier", "no-warp-barrier",
                             "unwritten",    "two-barriers", "lost-lane",         "no-wait",
                             "past-the-end", "misaligned"};

__global__ void kernel(fault planted, const char *from, int *wrong)
{
    __shared__ int numbers[2 * THREADS];
    int me = static_cast<int>(threadIdx.x), lane = me % WARP;
    numbers[me] = me;
    if (planted == TWO_BARRIERS && me < WARP)
        __syncthreads(); // NOLINT(bugprone-branch-clone)
    else if (planted != NO_BARRIER)
        __syncthreads();
    int other = numbers[planted == UNWRITTEN ? THREADS : THREADS - 1 - me];
    if (planted != NO_SECOND_BARRIER)
        __syncthreads();
    numbers[me] = other;
    if (planted != NO_WARP_BARRIER)
        __syncwarp();
    bool is_right = numbers[me ^ 1] == THREADS - 1 - (me ^ 1);

    if (planted == LOST_LANE && lane == 7)
        return;
    is_right &= __shfl_xor_sync(~0U, me, 5) == (me ^ 5);
    is_right &= __shfl_up_sync(~0U, me, 3) == (lane < 3 ? me : me - 3);
    is_right &= __shfl_sync(~0U, 0.5 * me, 9) == 0.5 * (me - lane + 9);
    is_right &= __ballot_sync(~0U, lane % 4 == 0) == 0x11111111;
    is_right &= __any_sync(~0U, lane == 30) && !__all_sync(~0U, lane != 30);
    if (lane < 8)
        is_right &= __popc(__ballot_sync(0xff, lane > 2)) == 5;

    char *own = dynamic_shared_memory() + 16 * (me + (planted == PAST_THE_END));
    copy_async<16>(own, from + (planted == MISALIGNED ? 4 : 0));
    if (planted != NO_WAIT)
        wait_for_copies();
    atomicAdd(wrong, int{!is_right || *own != *from});
}

} // namespace

int main(int count, char **words)
{
    auto name = std::find(std::begin(NAMES), std::end(NAMES), std::string_view(words[count - 1]));
    auto planted = static_cast<fault>(name == std::end(NAMES) ? 0 : name - NAMES);
    alignas(16) const char text[32] = "copied";
    int wrong = 0;
    simulated::run_grid(3, THREADS, size_t{16} * THREADS, [&] { kernel(planted, text, &wrong); });
    puts(wrong == 0 ? "right" : "wrong");
}
