/* The operators, from the library's own table. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/settings.h"
#include "command/backends.h"
#include "command/command.h"
#include "ops/core/operator.h"

/* The constants' names, or else those without ACL_ and in lower case. */
static struct fh_text dtypes_text(fh_dtype_set set, bool is_json)
{
    struct fh_text text = {""};
    for (; set; set &= set - 1) {
        struct fh_text name = fh_dtype_text((aclDataType)__builtin_ctzll(set));
        for (char *c = name.chars; !is_json && *c; c++)
            *c = (char)tolower(*c);
        fh_append(&text, is_json ? "%s\"%s\"" : "%s%s",
                  !text.chars[0] ? ""
                  : is_json      ? ", "
                                 : " ",
                  name.chars + (is_json ? 0 : strlen("ACL_")));
    }
    return text;
}

static void print_parameters(const struct fh_operator *op, const char *quote)
{
    for (int i = 0; op->parameters[i]; i++)
        printf("%s%s%s%s", i ? ", " : "", quote, op->parameters[i], quote);
}

static void print_operator(const struct fh_operator *op, const struct fh_chip *chip, int form)
{
    bool is_json = form == AS_JSON;
    fh_dtype_set writable = op->is_in_place && op->info->results ? op->info->results : FH_ALL;
    struct fh_text dtypes = dtypes_text(fh_dtypes_on(chip, op->info->dtypes & writable), is_json);
    struct fh_text results =
        dtypes_text(op->is_in_place ? 0 : fh_dtypes_on(chip, op->info->results), is_json);
    if (is_json) {
        printf("{\"name\": \"%s\", \"header\": \"aclnnop/%s\", \"parameters\": [", op->name,
               op->info->header);
        print_parameters(op, "\"");
        printf(
            "], \"dtypes\": [%s], \"result_dtypes\": [%s], \"confirmed\": %s, \"backends\": [%s]}",
            dtypes.chars, results.chars, op->info->follows_pytorch ? "false" : "true",
            backend_names(true));
        return;
    }
    fh_append(&dtypes, "%s%s%s", results.chars[0] ? " -> " : "", results.chars,
              op->info->follows_pytorch ? " ?" : "");
    if (form == AS_MARKDOWN) {
        printf("| `%s` | `%s` | ", op->name, op->info->header);
        print_parameters(op, "");
        printf(" | %s |\n", dtypes.chars);
    } else {
        printf(fh_shows_colour(STDOUT_FILENO) ? "\033[1m%-34s\033[0m %-9s %s\n" : "%-34s %-9s %s\n",
               op->name, backend_names(false), dtypes.chars);
    }
}

/* By header, with each in-place variant after its sibling. */
static int compare_operators(const void *left, const void *right)
{
    const struct fh_operator *a = *(const struct fh_operator *const *)left,
                             *b = *(const struct fh_operator *const *)right;
    size_t own = strlen("aclnn"), twin = strlen("aclnnInplace");
    int order = strcmp(a->info->header, b->info->header);
    if (order == 0)
        order = strcmp(a->name + (a->is_in_place ? twin : own),
                       b->name + (b->is_in_place ? twin : own));
    return order != 0 ? order : a->is_in_place - b->is_in_place;
}

int list_operators(const struct options *options)
{
    const struct fh_chip *chip;
    if (fh_choose_chip(&chip) != 0)
        return report_setting();
    const struct fh_operator *const *operators;
    size_t count = (size_t)fh_list_operators(&operators);
    const struct fh_operator **sorted = malloc(count * sizeof(void *));
    if (!sorted) {
        perror("foothill");
        return EXIT_FAILURE;
    }
    qsort(memcpy(sorted, operators, count * sizeof(void *)), count, sizeof(void *),
          compare_operators);
    if (options->form == AS_JSON)
        puts("[");
    else if (options->form == AS_MARKDOWN)
        printf("| Operator | Header | Parameters | Dtypes on %s |\n|---|---|---|---|\n",
               chip->name);
    else
        printf("%-34s %-9s dtypes on %s (-> of the output; ? unconfirmed)\n", "operator",
               "back ends", chip->name);
    const char *separator = "";
    for (const struct fh_operator **op = sorted; op < sorted + count; op++)
        if (!((*op)->info->missing_families & chip->family)) {
            fputs(separator, stdout);
            print_operator(*op, chip, options->form);
            separator = options->form == AS_JSON ? ",\n" : "";
        }
    if (options->form == AS_JSON)
        puts("\n]");
    else
        print_missing_operators(options->form == AS_MARKDOWN);
    free(sorted);
    if (options->form != AS_MARKDOWN)
        print_backend_notes(options->form == AS_JSON ? stderr : stdout);
    return 0;
}
