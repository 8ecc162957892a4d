#include "card/lookup.h"

#include <stdlib.h>
#include <string.h>

static bool has_word(const char *list, const char *word)
{
    size_t length = strcspn(word, "[");
    for (const char *space; *list; list = *space ? space + 1 : space) {
        space = strchrnul(list, ' ');
        if (*list == '*' || ((size_t)(space - list) == length && memcmp(list, word, length) == 0))
            return true;
    }
    return false;
}

bool fh_rule_covers(const struct fh_applied_rule *applied, const char *parameter)
{
    return has_word(applied->rule->subject, parameter) ||
           (applied->also && strcmp(applied->also, parameter) == 0);
}

fh_dtype_set fh_dtypes_left(const struct fh_operator_rules *rules, enum fh_family family,
                            const char *parameter)
{
    fh_dtype_set left = ~(fh_dtype_set)0;
    for (const struct fh_applied_rule *each = rules->items; each < rules->items + rules->count;
         each++)
        if (each->evidence == FH_CONFIRMED && each->rule->kind == FH_DTYPES &&
            (each->families & family) && fh_rule_covers(each, parameter))
            left &= each->rule->dtypes;
    return left;
}

static struct fh_applied_rule apply(const struct fh_rule *rule, const char *name,
                                    const char *first_parameter)
{
    struct fh_applied_rule applied = {rule, FH_UNKNOWN, rule->families, NULL};
    const char *sibling = strncmp(name, "Inplace", 7) == 0 ? name + 7 : NULL;
    if (has_word(rule->operators, name)) {
        applied.evidence = rule->source->evidence;
    } else if (sibling && has_word(rule->operators, sibling)) {
        applied.evidence = rule->source->evidence - !rule->source->covers_in_place;
        if (has_word(rule->subject, "self") || has_word(rule->subject, "input") ||
            has_word(rule->subject, "out"))
            applied.also = first_parameter;
    }
    if (applied.evidence == FH_CONFIRMED && rule->kind == FH_DTYPES &&
        (rule->families & FH_ATLAS_A2))
        applied.families = FH_EVERY_FAMILY;
    return applied;
}

static void add(struct fh_operator_rules *rules, struct fh_applied_rule applied)
{
    const struct fh_rule *rule = applied.rule;
    bool is_confirmed = applied.evidence == FH_CONFIRMED;
    rules->items[rules->count++] = applied;
    if (rule->kind == FH_DTYPES && !fh_is_open_list(rule->dtypes))
        *(is_confirmed ? &rules->confirmed : &rules->dated) |= rule->families;
    if (rule->kind == FH_ABSENT && is_confirmed)
        rules->lacking |= rule->families;
    for (int i = 0; is_confirmed && rule->kind < FH_QUANTITY && i < FH_FAMILY_COUNT; i++)
        if (applied.families & 1U << i)
            rules->suspects[i] |= ~rule->dtypes;
}

struct fh_operator_rules *fh_look_up_rules(const char *name, const char *const *parameters)
{
    size_t count = 0;
    name += strlen(strncmp(name, "aclnn", strlen("aclnn")) == 0 ? "aclnn" : "acl");
    for (const struct fh_rule *rule = fh_rules; rule->operators; rule++)
        count += apply(rule, name, parameters[0]).evidence != FH_UNKNOWN;
    struct fh_operator_rules *rules = calloc(1, sizeof *rules + count * sizeof *rules->items);
    for (enum fh_evidence level = FH_CONFIRMED; rules && level >= FH_DATED; level--)
        for (const struct fh_rule *rule = fh_rules; rule->operators; rule++) {
            struct fh_applied_rule applied = apply(rule, name, parameters[0]);
            if (applied.evidence == level)
                add(rules, applied);
        }
    return rules;
}
