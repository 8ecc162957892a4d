/*
 * Shadow memory: a bit for each byte, in chunks that take no memory while they are untouched or
 * full. If memory is short, bytes count as written.
 */
#include "check/written.h"

#include <stdlib.h>

#include "plan/overlap.h"

enum { CHUNK_BYTES = 32 * FH_KIB, WORD_BITS = 64, KNOWN_VIEWS = 1021 };

struct fh_chunk {
    int64_t bytes_left;
    uint64_t bits[];
};

static struct fh_chunk full;
static uint64_t serial;

/*
 * A cache of strided views that are wholly written. Scanning one again would take longer than an
 * operator does.
 */
static struct known_view {
    uint64_t serial;
    struct fh_view view;
} known_views[KNOWN_VIEWS];

static int64_t size_of(const struct fh_written *written)
{
    return written->addresses.end - written->addresses.begin;
}

void fh_begin_written(struct fh_written *written, struct fh_range addresses)
{
    *written = (struct fh_written){addresses, .serial = ++serial};
    written->chunks = calloc((size_t)fh_divide_up(size_of(written), CHUNK_BYTES), sizeof(void *));
    written->bytes_left = written->chunks ? size_of(written) : 0;
}

void fh_end_written(struct fh_written *written)
{
    for (int64_t i = 0; written->chunks && i * CHUNK_BYTES < size_of(written); i++)
        if (written->chunks[i] != &full)
            free(written->chunks[i]);
    free(written->chunks);
    written->chunks = NULL;
    written->bytes_left = 0;
}

void fh_forget_written(struct fh_written *written, struct fh_range range)
{
    for (int64_t start = range.begin; written->chunks && start < range.end; start += CHUNK_BYTES) {
        struct fh_chunk **chunk =
            &written->chunks[(start - written->addresses.begin) / CHUNK_BYTES];
        written->bytes_left += *chunk ? CHUNK_BYTES - (*chunk)->bytes_left : 0;
        if (*chunk != &full)
            free(*chunk);
        *chunk = NULL;
    }
    written->serial = ++serial;
}

/* The bits of a word that lie in a range. */
static uint64_t bits_in(int64_t word, struct fh_range range)
{
    int64_t begin = fh_max(range.begin - word * WORD_BITS, 0);
    int64_t end = fh_min(range.end - word * WORD_BITS, WORD_BITS);
    return UINT64_MAX >> (WORD_BITS - (end - begin)) << begin;
}

static void mark_in_chunk(struct fh_written *written, int64_t index, struct fh_range range)
{
    struct fh_chunk *chunk = written->chunks[index];
    int64_t size = fh_min(CHUNK_BYTES, size_of(written) - index * CHUNK_BYTES);
    int64_t before = chunk ? chunk->bytes_left : size, left = 0;
    if (range.end - range.begin < size && !chunk)
        chunk = calloc(1, sizeof *chunk + (size_t)fh_round_up(size, WORD_BITS) / 8);
    if (range.end - range.begin < size && chunk) {
        left = before;
        for (int64_t word = range.begin / WORD_BITS; word * WORD_BITS < range.end; word++) {
            uint64_t fresh = bits_in(word, range) & ~chunk->bits[word];
            chunk->bits[word] |= fresh;
            left -= __builtin_popcountll(fresh);
        }
        chunk->bytes_left = left;
    }
    if (left == 0)
        free(chunk);
    written->chunks[index] = left == 0 ? &full : chunk;
    written->bytes_left -= before - left;
}

struct walk {
    struct fh_written *written;
    bool marks;
    int64_t unwritten;
};

static bool walk_run(void *data, struct fh_range run)
{
    struct walk *walk = data;
    int64_t base = walk->written->addresses.begin;
    for (int64_t index = (run.begin - base) / CHUNK_BYTES; base + index * CHUNK_BYTES < run.end;
         index++) {
        const struct fh_chunk *chunk = walk->written->chunks[index];
        if (chunk == &full)
            continue;
        int64_t start = base + index * CHUNK_BYTES;
        struct fh_range range = {fh_max(run.begin - start, 0),
                                 fh_min(run.end - start, CHUNK_BYTES)};
        if (walk->marks) {
            mark_in_chunk(walk->written, index, range);
            continue;
        }
        for (int64_t word = range.begin / WORD_BITS; word * WORD_BITS < range.end; word++) {
            uint64_t missing = bits_in(word, range) & ~(chunk ? chunk->bits[word] : 0);
            if (missing) {
                walk->unwritten = start + word * WORD_BITS + __builtin_ctzll(missing);
                return true;
            }
        }
    }
    return false;
}

static int64_t walk_region(struct fh_written *written, const struct fh_region *region, bool marks)
{
    if (written->bytes_left == 0 || !walk_run(&(struct walk){written, false, 0}, region->span))
        return 0;
    struct known_view *known =
        &known_views[(uint64_t)(region->span.begin + 31 * region->span.end) % KNOWN_VIEWS];
    if (region->view.storage && known->serial == written->serial &&
        fh_same_elements(&known->view, &region->view))
        return 0;
    struct walk walk = {written, marks, 0};
    if (!fh_any_run(region, walk_run, &walk) && !region->runs)
        *known = (struct known_view){written->serial, region->view};
    return walk.unwritten;
}

void fh_mark_written(struct fh_written *written, const struct fh_region *region)
{
    walk_region(written, region, true);
}

int64_t fh_find_unwritten(struct fh_written *written, const struct fh_region *region)
{
    return walk_region(written, region, false);
}
