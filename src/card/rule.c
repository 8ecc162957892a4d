/* Rules in words. */
#include "card/rule.h"

#include <inttypes.h>
#include <string.h>

const char *fh_evidence_text(enum fh_evidence evidence)
{
    return evidence == FH_CONFIRMED ? "confirmed" : evidence == FH_DATED ? "dated" : "unknown";
}

static void append_parameters(struct fh_text *text, const char *names)
{
    if (strcmp(names, "*") == 0)
        names = "";
    if (!*names)
        fh_append(text, "each tensor");
    for (const char *space; *names; names = *space ? space + 1 : space) {
        space = strchrnul(names, ' ');
        const char *separator = !*space ? "" : strchr(space + 1, ' ') ? ", " : " and ";
        fh_append(text, "%.*s%s", (int)(space - names), names, separator);
    }
}

static void append_limits(struct fh_text *text, const struct fh_rule *rule)
{
    fh_append(text, " must be ");
    if (rule->least == rule->most && rule->most)
        fh_append(text, "%" PRId64, rule->most);
    else if (rule->least && rule->most)
        fh_append(text, "%" PRId64 " to %" PRId64, rule->least, rule->most);
    else if (rule->least || rule->most)
        fh_append(text, "at %s %" PRId64, rule->most ? "most" : "least", rule->least + rule->most);
    if (rule->multiple)
        fh_append(text, "%sa multiple of %" PRId64, rule->least || rule->most ? ", and " : "",
                  rule->multiple);
}

struct fh_text fh_rule_text(const struct fh_rule *rule)
{
    static const char *const measures[] = {[FH_DTYPES] = "the dtype of ",
                                           [FH_RANK] = "the rank of ",
                                           [FH_ELEMENTS] = "the number of elements of ",
                                           [FH_LAST_SIZE] = "the last size of "};
    struct fh_text text = {""};
    if (rule->kind == FH_ABSENT) {
        fh_append(&text, "the chip does not have the operator");
    } else if (rule->kind >= FH_QUANTITY) {
        fh_append(&text, rule->kind == FH_CASE ? "the chip does not take %s" : "%s", rule->subject);
    } else {
        fh_append(&text, "%s", measures[rule->kind]);
        append_parameters(&text, rule->subject);
    }
    if (rule->kind == FH_DTYPES && fh_is_open_list(rule->dtypes))
        fh_append(&text, " must not be %s", fh_dtype_set_text(~rule->dtypes).chars);
    else if (rule->kind == FH_DTYPES)
        fh_append(&text, " must be one of %s", fh_dtype_set_text(rule->dtypes).chars);
    else if (rule->kind != FH_ABSENT && rule->kind <= FH_QUANTITY)
        append_limits(&text, rule);
    return text;
}

const char *fh_cure_of(const struct fh_rule *rule, aclDataType dtype)
{
    if (rule->cure)
        return rule->cure;
    if (rule->kind == FH_ABSENT)
        return "Write it with other operators, or compute that part on the CPU";
    if (rule->kind != FH_DTYPES)
        return "Keep within the rule, or compute that part with other operators";
    if (dtype == ACL_DOUBLE)
        return "Use float32, or compute that part on the CPU";
    if (fh_dtype_in(dtype, FH_CPLX))
        return "Work on the real and the imaginary parts, as torch.view_as_real gives them";
    return "Convert the tensor to one of those dtypes first";
}

struct fh_text fh_refusal_text(const struct fh_rule *rule, const char *cure, unsigned refusing,
                               const struct fh_chip *chip)
{
    unsigned others = FH_EVERY_FAMILY & ~refusing;
    struct fh_text text = {""};
    fh_append(&text, "A card refuses this, according to %s. ", rule->source->text);
    if (others)
        fh_append(&text, "Atlas %s would take it, as with FOOTHILL_SOC=%s%s",
                  fh_families_text(others).chars, fh_usual_chip(others & -others)->name,
                  fh_note_on_name(chip));
    else
        fh_append(&text, "No other chip takes it");
    fh_append(&text, ". Cure: %s", cure);
    return text;
}
