#include "command/verdict.h"

#include <stdlib.h>
#include <string.h>

static int compare_numbers(long a, long b)
{
    return (a > b) - (a < b);
}

static int compare_rules(const struct fh_remark *a, const struct fh_remark *b)
{
    int order = compare_numbers(a->kind, b->kind);
    order = order ? order : compare_numbers(a->families, b->families);
    order = order ? order : strcmp(a->rule, b->rule);
    return order ? order : strcmp(a->cure, b->cure);
}

static int compare_lines(const struct fh_line *a, const struct fh_line *b)
{
    int order = strcmp(a->file, b->file);
    return order ? order : compare_numbers(a->number, b->number);
}

static int compare_places(const struct fh_remark *a, const struct fh_remark *b)
{
    int order = compare_rules(a, b);
    /* The text gives these by operator, and all the others by line. */
    order = order || a->kind != FH_UNCONFIRMED ? order : strcmp(a->call, b->call);
    order = order ? order : compare_lines(&a->line, &b->line);
    order = order ? order : compare_lines(&a->library_line, &b->library_line);
    return order ? order : strcmp(a->call, b->call);
}

static int compare_merged(const void *left, const void *right)
{
    const struct fh_remark *a = ((const struct merged *)left)->remark,
                           *b = ((const struct merged *)right)->remark;
    int order = compare_places(a, b);
    return order ? order : (a > b) - (a < b);
}

bool have_one_rule(const struct fh_remark *a, const struct fh_remark *b)
{
    return compare_rules(a, b) == 0;
}

const char *outcome_text(enum outcome outcome)
{
    return outcome == PASSES ? "passes" : outcome == FAILS ? "fails" : "unknown";
}

/* Several stacks and several processes may reach one line. */
static bool merge_remarks(struct verdict *verdict)
{
    size_t most = verdict->run->count < FH_MOST_REMARKS ? verdict->run->count : FH_MOST_REMARKS;
    size_t count = 0;
    struct merged *items = verdict->items = calloc(most + 1, sizeof *items);
    if (!items)
        return false;
    for (const struct fh_remark *each = verdict->run->items; each < verdict->run->items + most;
         each++)
        if (each->times > 0)
            items[count++] = (struct merged){each, each->times};
    qsort(items, count, sizeof *items, compare_merged);
    verdict->count = 0;
    for (size_t i = 0; i < count; i++)
        if (verdict->count > 0 &&
            compare_places(items[verdict->count - 1].remark, items[i].remark) == 0)
            items[verdict->count - 1].times += items[i].times;
        else
            items[verdict->count++] = items[i];
    return true;
}

bool reach_verdict(struct verdict *verdict)
{
    if (!merge_remarks(verdict))
        return false;
    for (int i = 0; i < FH_FAMILY_COUNT; i++) {
        struct chip_verdict *own = &verdict->chips[i];
        enum fh_family family = 1U << i;
        *own = (struct chip_verdict){
            .chip = family == verdict->chosen->family ? verdict->chosen : fh_usual_chip(family)};
        for (size_t j = 0; j < verdict->count; j++)
            own->places[verdict->items[j].remark->kind] +=
                (verdict->items[j].remark->families & family) != 0;
        own->has_room = verdict->run->peak_bytes <= (int64_t)own->chip->memory_gib << 30;
        bool is_whole = verdict->program_status == 0 && !verdict->has_errors &&
                        own->places[FH_FAILED_HERE] == 0;
        own->outcome = (verdict->run->failing & family) || !own->has_room ? FAILS
                       : is_whole                                         ? PASSES
                                                                          : UNKNOWN;
    }
    return true;
}
