/* The verdict for a program. docs/cards.md gives the format. */
#include <inttypes.h>
#include <stdlib.h>

#include "command/verdict.h"
#include "runtime/backends.h"

enum { FORMAT_VERSION = 1 };

static const char *const keys[FH_REMARK_KINDS] = {
    [FH_UNCONFIRMED] = "unconfirmed",
    [FH_DIFFERS] = "differences",
    [FH_OUTSIDE_DATED_RULE] = "outside_dated_rules",
    [FH_SENT_TO_THE_CPU] = "cpu_fallbacks",
    [FH_FAILED_HERE] = "failed_here",
    [FH_OVERFLOWS] = "overflows",
    [FH_REFUSED] = "refusals",
};

/* A member after the first, unless its text is empty. */
static bool write_text(FILE *to, const char *key, const char *text)
{
    char *quoted = *text ? fh_json_string(text) : NULL;
    if (quoted)
        fprintf(to, ", \"%s\": %s", key, quoted);
    bool is_written = quoted || !*text;
    free(quoted);
    return is_written;
}

static bool write_line(FILE *to, const char *file_key, const char *number_key,
                       const struct fh_line *line)
{
    bool is_written = write_text(to, file_key, line->file);
    if (line->file[0] && line->number > 0)
        fprintf(to, ", \"%s\": %d", number_key, line->number);
    return is_written;
}

static bool write_remark(FILE *to, const struct merged *item)
{
    const struct fh_remark *remark = item->remark;
    fprintf(to, "{\"count\": %lu", item->times);
    return write_text(to, "call", remark->call) && write_line(to, "file", "line", &remark->line) &&
           write_line(to, "library_file", "library_line", &remark->library_line) &&
           write_text(to, "detail", remark->detail) && write_text(to, "rule", remark->rule) &&
           write_text(to, "source", remark->source) && write_text(to, "cure", remark->cure) &&
           fputc('}', to) != EOF;
}

static bool write_chip(FILE *to, const struct verdict *verdict, int index)
{
    const struct chip_verdict *own = &verdict->chips[index];
    fprintf(to,
            "    \"%s\": {\n      \"chip\": \"%s\",\n      \"verdict\": \"%s\",\n"
            "      \"memory_bytes\": %" PRId64 ",\n      \"unconfirmed_calls\": %lu",
            fh_families_text(own->chip->family).chars, own->chip->name, outcome_text(own->outcome),
            (int64_t)own->chip->memory_gib << 30,
            (unsigned long)verdict->run->unconfirmed_calls[index]);
    for (int kind = FH_REMARK_KINDS - 1; kind >= 0; kind--) {
        const char *separator = "";
        fprintf(to, ",\n      \"%s\": [", keys[kind]);
        for (const struct merged *item = verdict->items; item < verdict->items + verdict->count;
             item++) {
            if ((int)item->remark->kind != kind || !(item->remark->families & own->chip->family))
                continue;
            fprintf(to, "%s\n        ", separator);
            separator = ",";
            if (!write_remark(to, item))
                return false;
        }
        fputs(*separator ? "\n      ]" : "]", to);
    }
    fprintf(to, "\n    }%s\n", index + 1 < FH_FAMILY_COUNT ? "," : "");
    return true;
}

bool write_report(FILE *to, const struct verdict *verdict)
{
    const struct fh_remarks *run = verdict->run;
    fprintf(to,
            "{\n  \"format_version\": %d,\n  \"chip\": \"%s\",\n  \"family\": \"%s\",\n"
            "  \"program_status\": %d,\n  \"has_checker_errors\": %s,\n  \"calls\": %lu,\n"
            "  \"peak_memory_bytes\": %" PRId64 ",\n  \"places_not_listed\": %lu,\n"
            "  \"families\": {\n",
            FORMAT_VERSION, verdict->chosen->name, fh_families_text(verdict->chosen->family).chars,
            verdict->program_status, verdict->has_errors ? "true" : "false",
            (unsigned long)run->calls, (int64_t)run->peak_bytes, (unsigned long)run->dropped);
    for (int i = 0; i < FH_FAMILY_COUNT; i++)
        if (!write_chip(to, verdict, i))
            return false;
    fputs("  }\n}\n", to);
    return true;
}
