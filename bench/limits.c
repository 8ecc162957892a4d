/* The machine's limits: bare fills and copies, which share no code with the library. */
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
