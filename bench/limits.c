/* The machine's limits: bare fills, copies, reads and arithmetic, which share no code with the
 * library. */
#include <omp.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

enum method { LIBC, PLAIN, STREAMING };

#if defined(__AVX512F__)
typedef __m512i block;
#define STREAM(to, value) _mm512_stream_si512(to, value)
#elif defined(__AVX2__)
typedef __m256i block;
#define STREAM(to, value) _mm256_stream_si256(to, value)
#else
typedef long long block __attribute__((vector_size(16)));
#define STREAM(to, value) (*(to) = (value))
#endif

/* Fills if `from` is NULL. */
static void move_blocks(enum method method, block *to, const block *from, int64_t count)
{
    /* No lane is zero: some processors move zeros faster than other data. */
    const block pattern = (block){0} + 0x0102030405060708;
    if (method == LIBC && from) {
        memcpy(to, from, count * sizeof *to);
    } else if (method == LIBC) {
        memset(to, 1, count * sizeof *to);
    } else if (method == PLAIN) {
        for (int64_t i = 0; i < count; i++)
            to[i] = from ? from[i] : pattern;
    } else {
        for (int64_t i = 0; i < count; i++)
            STREAM(to + i, from ? from[i] : pattern);
    }
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

/* Both pointers are aligned to 64 bytes. */
void repeat_limit(enum method method, char *to, const char *from, int64_t bytes, int threads,
                  int times)
{
    int64_t share = bytes / threads / 64 * 64;
    for (int i = 0; i < times; i++) {
#pragma omp parallel num_threads(threads) if (threads > 1)
        {
            int64_t start = omp_get_thread_num() * share;
            move_blocks(method, (block *)(to + start), from ? (const block *)(from + start) : NULL,
                        share / (int64_t)sizeof(block));
        }
    }
}

/* Each thread reads its share as several sequential streams, with prefetching. */
long long repeat_read(const char *from, int64_t bytes, int threads, int streams, int times)
{
    int64_t run = bytes / threads / streams / 64 * 64;
    long long seen = 0;
    for (int i = 0; i < times; i++) {
#pragma omp parallel num_threads(threads) reduction(^ : seen)
        {
            const char *start = from + omp_get_thread_num() * run * streams;
            block sum = {0};
            for (int64_t done = 0; done < run; done += sizeof(block))
                for (int stream = 0; stream < streams; stream++) {
                    __builtin_prefetch(start + stream * run + done + 2048, 0, 2);
                    sum ^= *(const block *)(start + stream * run + done);
                }
            for (size_t lane = 0; lane < sizeof sum / sizeof sum[0]; lane++)
                seen ^= sum[lane];
        }
    }
    return seen;
}

/* Enough independent accumulators to keep every multiply-add unit busy. */
#define DEFINE_CHAINS(name, bytes)                                                                 \
    static float name(int64_t count, float factor)                                                 \
    {                                                                                              \
        enum { CHAINS = 12 };                                                                      \
        typedef float floats __attribute__((vector_size(bytes)));                                  \
        floats sums[CHAINS], total = {0};                                                          \
        for (int i = 0; i < CHAINS; i++)                                                           \
            sums[i] = total + factor * (float)i;                                                   \
        for (; count > 0; count -= CHAINS * (bytes) / 4)                                           \
            _Pragma("GCC unroll 12") for (int i = 0; i < CHAINS; i++) sums[i] =                    \
                sums[i] * factor + factor;                                                         \
        for (int i = 0; i < CHAINS; i++)                                                           \
            total += sums[i];                                                                      \
        return total[0];                                                                           \
    }
DEFINE_CHAINS(chains_of_16, 16)
DEFINE_CHAINS(chains_of_32, 32)
DEFINE_CHAINS(chains_of_64, 64)

float repeat_multiply_adds(int64_t count, int vector_bytes, float factor, int threads, int times)
{
    float (*chains)(int64_t, float) = vector_bytes == 64   ? chains_of_64
                                      : vector_bytes == 32 ? chains_of_32
                                                           : chains_of_16;
    float total = 0;
#pragma omp parallel num_threads(threads) reduction(+ : total)
    total += chains(count / threads * times, factor);
    return total;
}
