#include "cpu/sorting/radix.h"

#include "base/integers.h"
#include "cpu/machine/parallel.h"

enum { DIGITS = 256, MOST_PARTS = 16, RANKED_PER_KEY_BYTE = 10 };

/* A rank sort: quadratic, but with no branch to mispredict and no table to clear. */
static void place_by_rank(const struct fh_sort_item *items, struct fh_sort_item *to, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        int64_t rank = 0;
        for (int64_t j = 0; j < i; j++)
            rank += items[j].key <= items[i].key;
        for (int64_t j = i + 1; j < count; j++)
            rank += items[j].key < items[i].key;
        to[rank] = items[i];
    }
}

/* One pass, in parts that threads may share. */
struct pass {
    struct fh_sort_item *from, *to;
    int64_t count, part_size;
    int shift;
    int64_t places[MOST_PARTS][DIGITS];
};

static void count_digits(void *job, int64_t first_part, int64_t end_part)
{
    struct pass *pass = job;
    const struct fh_sort_item *from = pass->from;
    int shift = pass->shift;
    for (int64_t part = first_part; part < end_part; part++) {
        int64_t *counts = memset(pass->places[part], 0, sizeof pass->places[part]);
        int64_t end = fh_min(pass->count, (part + 1) * pass->part_size);
        for (int64_t i = part * pass->part_size; i < end; i++)
            counts[(from[i].key >> shift) % DIGITS]++;
    }
}

/* Turns the counts into places. False if all the keys have one digit, so that nothing would move.
 */
static bool find_places(struct pass *pass, int parts)
{
    int64_t place = 0;
    for (int digit = 0; digit < DIGITS; digit++) {
        int64_t first = place;
        for (int part = 0; part < parts; part++) {
            int64_t count = pass->places[part][digit];
            pass->places[part][digit] = place;
            place += count;
        }
        if (place - first == pass->count)
            return false;
    }
    return true;
}

static void move_items(void *job, int64_t first_part, int64_t end_part)
{
    struct pass *pass = job;
    struct fh_sort_item *from = pass->from, *to = pass->to;
    int shift = pass->shift;
    for (int64_t part = first_part; part < end_part; part++) {
        int64_t *places = pass->places[part];
        int64_t end = fh_min(pass->count, (part + 1) * pass->part_size);
        for (int64_t i = part * pass->part_size; i < end; i++)
            to[places[(from[i].key >> shift) % DIGITS]++] = from[i];
    }
}

struct fh_sort_item *fh_sort_items(struct fh_sort_item *items, struct fh_sort_item *spare,
                                   int64_t count, int key_bytes, int threads)
{
    if (count <= (int64_t)RANKED_PER_KEY_BYTE * key_bytes) {
        place_by_rank(items, spare, count);
        return spare;
    }
    int parts = (int)fh_min(threads, MOST_PARTS);
    struct pass pass;
    pass.count = count;
    pass.part_size = fh_divide_up(count, parts);
    for (pass.shift = 0; pass.shift < 8 * key_bytes; pass.shift += 8) {
        pass.from = items;
        pass.to = spare;
        fh_parallel_for(parts, parts, count_digits, &pass);
        if (!find_places(&pass, parts))
            continue;
        fh_parallel_for(parts, parts, move_items, &pass);
        items = pass.to;
        spare = pass.from;
    }
    return items;
}
