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
#include "ops/single/request.h"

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

/* The first parameter that has a list of its own, which is the main input. */
static const char *listed_parameter(const struct fh_operator *op,
                                    const struct fh_operator_rules *rules)
{
    for (const char *const *name = op->parameters; *name; name++)
        for (int i = 0; i < rules->count; i++)
            if (rules->items[i].rule->kind == FH_DTYPES &&
                rules->items[i].rule->subject[0] != '*' && fh_rule_covers(&rules->items[i], *name))
                return *name;
    return op->parameters[0];
}

static enum fh_evidence evidence_on(const struct fh_operator_rules *rules, unsigned family)
{
    return rules->confirmed & family ? FH_CONFIRMED : rules->dated & family ? FH_DATED : FH_UNKNOWN;
}

static void print_rules_as_json(const struct fh_operator_rules *rules)
{
    for (int i = 0; i < rules->count; i++) {
        const struct fh_applied_rule *applied = &rules->items[i];
        printf("%s{\"rule\": \"%s\", \"families\": [", i ? ", " : "",
               fh_rule_text(applied->rule).chars);
        for (unsigned left = applied->families; left; left &= left - 1)
            printf("\"%s\"%s", fh_families_text(left & -left).chars, left & (left - 1) ? ", " : "");
        printf("], \"evidence\": \"%s\", \"source\": \"%s\"}", fh_evidence_text(applied->evidence),
               applied->rule->source->text);
    }
}

static void print_operator(const struct fh_operator *op, const struct fh_operator_rules *rules,
                           const struct fh_chip *chip, int form)
{
    bool is_json = form == AS_JSON;
    fh_dtype_set computed =
        op->info->dtypes & (op->is_in_place && op->info->results ? op->info->results : FH_ALL);
    struct fh_text dtypes = dtypes_text(
        computed & fh_dtypes_left(rules, chip->family, listed_parameter(op, rules)), is_json);
    struct fh_text results = dtypes_text(
        op->is_in_place ? 0 : op->info->results & fh_dtypes_left(rules, chip->family, "out"),
        is_json);
    enum fh_evidence evidence = evidence_on(rules, chip->family);
    if (is_json) {
        printf("{\"name\": \"%s\", \"header\": \"aclnnop/%s\", \"parameters\": [", op->name,
               op->info->header);
        print_parameters(op, "\"");
        printf("], \"dtypes\": [%s], \"result_dtypes\": [%s], \"computed_dtypes\": [%s], "
               "\"confirmed\": %s, \"evidence\": \"%s\", \"backends\": [%s], \"rules\": [",
               dtypes.chars, results.chars, dtypes_text(computed, true).chars,
               evidence == FH_CONFIRMED ? "true" : "false", fh_evidence_text(evidence),
               backend_names(true));
        print_rules_as_json(rules);
        fputs("]}", stdout);
        return;
    }
    fh_append(&dtypes, "%s%s", results.chars[0] ? " -> " : "", results.chars);
    if (form == AS_MARKDOWN) {
        printf("| `%s` | `%s` | ", op->name, op->info->header);
        print_parameters(op, "");
        printf(" | %s | %s |\n", dtypes.chars, fh_evidence_text(evidence));
    } else {
        printf(fh_shows_colour(STDOUT_FILENO) ? "\033[1m%-34s\033[0m %-9s %-10s %s\n"
                                              : "%-34s %-9s %-10s %s\n",
               op->name, backend_names(false), fh_evidence_text(evidence), dtypes.chars);
    }
}

/* The manual has those of every chip, and the terminal those of the chosen one. */
static void print_rules(const struct fh_chip *chip, bool is_markdown)
{
    if (is_markdown)
        puts("\n| Operators, without `aclnn` | Chips | The card's rule | Evidence "
             "|\n|---|---|---|---|");
    else
        printf("\nThe rules of %s:\n", chip->name);
    for (const struct fh_rule *rule = fh_rules; rule->operators; rule++) {
        const char *names = rule->operators[0] == '*' ? "Every operator" : rule->operators,
                   *evidence = fh_evidence_text(rule->source->evidence);
        if (is_markdown)
            printf("| %s | %s | %s | %s: %s |\n", names, fh_families_text(rule->families).chars,
                   fh_rule_text(rule).chars, evidence, rule->source->text);
        else if (rule->families & chip->family)
            printf("  %s: %s (%s: %s)\n", names, fh_rule_text(rule).chars, evidence,
                   rule->source->text);
    }
}

static void print_single_operators(bool is_markdown)
{
    enum { WIDTH = 100 };
    const char *name, *quote = is_markdown ? "`" : "";
    printf("\nThe names that %saclopCompileAndExecute%s takes:\n%s", quote, quote,
           is_markdown ? "\n" : "");
    for (int i = 0, used = 0; (name = fh_single_operator_name(i)); i++) {
        bool wraps = used + strlen(name) >= WIDTH;
        fputs(wraps ? "\n" : used > 0 ? " " : "", stdout);
        used = (wraps ? 0 : used + 1) + printf("%s", name);
    }
    putchar('\n');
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
    if (options->form == AS_MISSING)
        return list_missing_operators();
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
        printf(
            "| Operator | Header | Parameters | Dtypes on %s | Evidence |\n|---|---|---|---|---|\n",
            chip->name);
    else
        printf("%-34s %-9s %-10s dtypes that run on %s (-> of the output)\n", "operator",
               "back ends", "evidence", chip->name);
    const char *separator = "";
    for (const struct fh_operator **op = sorted; op < sorted + count; op++) {
        const struct fh_operator_rules *rules = fh_rules_of(*op);
        if (rules && !(rules->lacking & chip->family)) {
            fputs(separator, stdout);
            print_operator(*op, rules, chip, options->form);
            separator = options->form == AS_JSON ? ",\n" : "";
        }
    }
    if (options->form == AS_JSON) {
        puts("\n]");
    } else {
        print_rules(chip, options->form == AS_MARKDOWN);
        print_single_operators(options->form == AS_MARKDOWN);
    }
    free(sorted);
    if (options->form != AS_MARKDOWN)
        print_backend_notes(options->form == AS_JSON ? stderr : stdout);
    return 0;
}
