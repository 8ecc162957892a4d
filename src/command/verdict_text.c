/* The verdict for a person. The gravest remarks come last, next to the table. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/settings.h"
#include "command/verdict.h"

enum { WIDTH = 100, MOST_MILD_PLACES = 5 };

static const char *const headings[FH_REMARK_KINDS] = {
    [FH_UNCONFIRMED] = "No rule is confirmed",
    [FH_DIFFERS] = "Values differ",
    [FH_OUTSIDE_DATED_RULE] = "Outside a dated rule",
    [FH_SENT_TO_THE_CPU] = "Slow, since the wheel computes it on the CPU,",
    [FH_FAILED_HERE] = "Failed here, and so unknown",
    [FH_OVERFLOWS] = "Overflows",
    [FH_REFUSED] = "Refused",
};

/* A file's name must not steer the terminal. */
static void print_plainly(FILE *to, const char *text)
{
    for (; *text; text++)
        fputc(iscntrl((unsigned char)*text) ? '?' : *text, to);
}

static void print_line(FILE *to, const struct fh_line *line)
{
    char *folder = getcwd(NULL, 0);
    size_t length = folder ? strlen(folder) : 0;
    const char *package = strstr(line->file, "-packages/");
    bool is_below = folder && strncmp(line->file, folder, length) == 0 && line->file[length] == '/';
    free(folder);
    print_plainly(to, package         ? package + strlen("-packages/")
                      : is_below      ? line->file + length + 1
                      : line->file[0] ? line->file
                                      : "an unknown place");
    if (line->number > 0)
        fprintf(to, ":%d", line->number);
}

static void print_place(FILE *to, const struct merged *item)
{
    const struct fh_remark *remark = item->remark;
    fputs("  ", to);
    print_line(to, &remark->line);
    if (remark->library_line.file[0]) {
        fputs(", through ", to);
        print_line(to, &remark->library_line);
    }
    fprintf(to, ": %s, %lu time%s%s", remark->call, item->times, item->times == 1 ? "" : "s",
            remark->detail[0] ? ": " : "");
    print_plainly(to, remark->detail);
    fputc('\n', to);
}

static void print_operators(FILE *to, const struct merged *items, size_t count)
{
    int column = 0;
    for (size_t i = 0; i < count; i++) {
        const char *name = items[i].remark->call;
        if (i > 0 && strcmp(name, items[i - 1].remark->call) == 0)
            continue;
        if (column + (int)strlen(name) >= WIDTH) {
            fputc('\n', to);
            column = 0;
        }
        column += fprintf(to, column ? " %s" : "  %s", name);
    }
    fputc('\n', to);
}

static void print_group(FILE *to, const struct merged *items, size_t count)
{
    const struct fh_remark *first = items->remark;
    bool has_colour = fh_shows_colour(fileno(to));
    fprintf(to, "%s%s on %s%s",
            !has_colour                   ? ""
            : first->kind >= FH_OVERFLOWS ? "\033[1;31m"
                                          : "\033[1m",
            headings[first->kind],
            first->families == FH_EVERY_FAMILY ? "every chip"
                                               : fh_families_text(first->families).chars,
            has_colour ? "\033[0m" : "");
    fprintf(to, first->rule[0] ? ": %s\n" : ":%s\n", first->rule);
    size_t shown = first->kind <= FH_DIFFERS && count > MOST_MILD_PLACES ? MOST_MILD_PLACES : count;
    if (first->kind == FH_UNCONFIRMED)
        print_operators(to, items, count);
    for (size_t i = 0; first->kind != FH_UNCONFIRMED && i < shown; i++)
        print_place(to, &items[i]);
    if (first->kind != FH_UNCONFIRMED && shown < count)
        fprintf(to, "  and %zu more, which --report lists\n", count - shown);
    if (first->kind == FH_REFUSED || first->kind == FH_OUTSIDE_DATED_RULE)
        fprintf(to, "  Source: %s.\n", first->source);
    if (first->cure[0])
        fprintf(to, "  Cure: %s.\n", first->cure);
    fputc('\n', to);
}

static struct fh_text size_text(int64_t bytes)
{
    struct fh_text text = {""};
    int shift = bytes >= 1 << 30 ? 30 : bytes >= 1 << 20 ? 20 : 10;
    fh_append(&text, "%.1f %ciB", (double)bytes / (1 << shift), "KMG"[shift / 10 - 1]);
    return text;
}

static void print_table(FILE *to, const struct verdict *verdict)
{
    static const char format[] = "%-23s %-8s %-8s %-10s %-18s %s\n";
    fprintf(to, format, "Chip", "Verdict", "Refused", "Overflows", "Unconfirmed calls",
            "Peak memory");
    for (int i = 0; i < FH_FAMILY_COUNT; i++) {
        const struct chip_verdict *own = &verdict->chips[i];
        struct fh_text name = fh_families_text(own->chip->family), refused = {""}, overflows = {""},
                       unconfirmed = {""}, memory = size_text(verdict->run->peak_bytes);
        fh_append(&name, " (%s)%s", own->chip->name, own->chip == verdict->chosen ? " *" : "");
        fh_append(&refused, "%lu", own->places[FH_REFUSED]);
        fh_append(&overflows, "%lu", own->places[FH_OVERFLOWS]);
        fh_append(&unconfirmed, "%lu of %lu", (unsigned long)verdict->run->unconfirmed_calls[i],
                  (unsigned long)verdict->run->calls);
        fh_append(&memory, " of %d GiB%s", own->chip->memory_gib,
                  own->has_room ? "" : ": too much");
        fprintf(to, format, name.chars, outcome_text(own->outcome), refused.chars, overflows.chars,
                unconfirmed.chars, memory.chars);
    }
    fprintf(to, "* The program ran as this chip, which decides the exit status%s.\n",
            fh_note_on_name(verdict->chosen));
}

static void print_reservations(FILE *to, const struct verdict *verdict)
{
    if (verdict->has_errors)
        fputs("The checker's errors above leave the outcome unknown on every chip.\n", to);
    if (verdict->run->dropped)
        fprintf(to, "%lu more places are not listed.\n", (unsigned long)verdict->run->dropped);
    if (verdict->program_status == 0)
        return;
    fprintf(to, "The program ended with status %d, so its later calls were not seen.\n",
            verdict->program_status);
    if (verdict->run->own_chip_fails && fh_setting_text("FOOTHILL_KEEP_GOING").length == 0)
        fputs("With --keep-going, Foothill computes what the chip would refuse.\n", to);
    else
        fputs(
            "An operator that is \"not in libopapi.so\" is a gap in Foothill, and no fault of the "
            "program's.\n",
            to);
}

void print_verdict(FILE *to, const struct verdict *verdict)
{
    fputs("\nfoothill: would a card run this?\n\n", to);
    for (size_t first = 0, end = 0; first < verdict->count; first = end) {
        while (end < verdict->count &&
               have_one_rule(verdict->items[first].remark, verdict->items[end].remark))
            end++;
        print_group(to, verdict->items + first, end - first);
    }
    print_reservations(to, verdict);
    print_table(to, verdict);
}
