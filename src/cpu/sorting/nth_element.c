/*
 * The element of a given rank, by radix selection: a histogram of the keys' next digit shows which
 * digit that element has, and only the elements with that digit remain candidates. A long line is
 * read again for each digit, until its candidates fit the thread's scratch.
 */
#include "cpu/machine/parallel.h"
#include "cpu/machine/scratch.h"
#include "cpu/sorting/radix.h"
#include "cpu/step.h"
#include "math/number.h"

enum { RANKS = 2, DIGITS = 256, FEW = 10, SELECTION_COST = 128, MOST_HELD = 32 * FH_KIB };

struct line {
    const char *data;
    int64_t length, stride;
    struct fh_key_rule rule;
};

/* The candidates are the `count` elements whose keys have `prefix` in the bits of `known`. */
struct search {
    int64_t rank, count;
    uint64_t prefix, known;
    int unknown_bits;
};

FH_TEMPLATE uint64_t key_at(const struct line *line, int64_t position, int width)
{
    return fh_key_at(line->rule, line->data + position * line->stride, width);
}

static void choose_digit(struct search *search, const int64_t *histogram)
{
    uint64_t digit = 0;
    while (search->rank >= histogram[digit])
        search->rank -= histogram[digit++];
    search->count = histogram[digit];
    search->unknown_bits -= 8;
    search->prefix |= digit << search->unknown_bits;
    search->known |= (uint64_t)(DIGITS - 1) << search->unknown_bits;
}

static int64_t select_among(struct search search, struct fh_sort_item *items)
{
    while (search.count > FEW && search.unknown_bits > 0) {
        int64_t histogram[DIGITS] = {0}, count = search.count;
        for (int64_t i = 0; i < count; i++)
            histogram[(items[i].key >> (search.unknown_bits - 8)) % DIGITS]++;
        choose_digit(&search, histogram);
        for (int64_t i = 0, kept = 0; search.count < count && i < count; i++) {
            struct fh_sort_item item = items[i];
            items[kept] = item;
            kept += (item.key & search.known) == search.prefix;
        }
    }
    if (search.unknown_bits > 0)
        items = fh_sort_items(items, items + search.count, search.count, sizeof items->key, 1);
    return items[search.rank].position;
}

FH_TEMPLATE int64_t select_of_width(const struct line line, int64_t rank,
                                    struct fh_sort_item *items, int width)
{
    struct search search = {rank, line.length, 0, 0, 8 * width};
    while (search.count > MOST_HELD && search.unknown_bits > 0) {
        int64_t histogram[DIGITS] = {0};
        for (int64_t i = 0; i < line.length; i++) {
            uint64_t key = key_at(&line, i, width);
            histogram[(key >> (search.unknown_bits - 8)) % DIGITS] +=
                (key & search.known) == search.prefix;
        }
        choose_digit(&search, histogram);
    }
    if (search.unknown_bits == 0) { /* the candidates are equal, and so in order */
        int64_t position = -1;
        for (int64_t seen = 0; seen <= search.rank;)
            seen += key_at(&line, ++position, width) == search.prefix;
        return position;
    }
    for (int64_t i = 0, held = 0; held < search.count; i++) {
        uint64_t key = key_at(&line, i, width);
        items[held] = (struct fh_sort_item){key, i};
        held += (key & search.known) == search.prefix;
    }
    return select_among(search, items);
}

static void select_in_lines(void *data, int64_t begin, int64_t end)
{
    const struct fh_step *step = data;
    const struct fh_layout *outer = &step->layouts[FH_OUTER];
    const struct fh_view *input = &step->operands[FH_SORTED_INPUT].view;
    int axis = __builtin_ctz(step->axes), width = input->width;
    struct line line = {NULL, input->dims[axis], input->strides[axis] * width,
                        fh_ascending_key_rule(input)};
    char *scratch = fh_borrow_scratch();
    struct fh_sort_item *items = (void *)scratch;
    for (int64_t i = begin; i < end; i++) {
        int64_t rank = (int64_t)(step->operand_count > RANKS
                                     ? *(fh_x64 *)(fh_view_data(&step->operands[RANKS].view) +
                                                   fh_offset_at(outer, RANKS, i))
                                     : step->value.x64[0]);
        line.data = fh_view_data(input) + fh_offset_at(outer, FH_SORTED_INPUT, i);
        *(fh_x64 *)(fh_view_data(fh_step_output(step)) + fh_offset_at(outer, 0, i)) =
            (uint64_t)(width == 1   ? select_of_width(line, rank, items, 1)
                       : width == 2 ? select_of_width(line, rank, items, 2)
                       : width == 4 ? select_of_width(line, rank, items, 4)
                                    : select_of_width(line, rank, items, 8));
    }
    fh_return_scratch(scratch);
}

static int64_t cost(const struct fh_step *step)
{
    return fh_cost_of(step->operands[FH_SORTED_INPUT].view.count, SELECTION_COST);
}

static void nth_element(const struct fh_step *step)
{
    fh_parallel_for(fh_layout_count(&step->layouts[FH_OUTER]), fh_threads_for(cost(step)),
                    select_in_lines, (void *)step);
}

const struct fh_cpu_step fh_cpu_nth_element_step = {nth_element, .cost = cost,
                                                    .only_moves_bytes = true};
