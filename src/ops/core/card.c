#include "ops/core/card.h"

#include "check/check.h"
#include "check/remarks.h"
#include "ops/core/blocked_tensor.h"

/* How a call breaks a rule. */
struct breach {
    const struct fh_applied_rule *applied;
    const char *name; /* of the tensor at fault, or NULL */
    const struct fh_view *view;
    int64_t number;
};

static struct fh_text what_was_given(struct breach breach)
{
    const struct fh_rule *rule = breach.applied->rule;
    struct fh_text text = {""};
    if (rule->kind == FH_QUANTITY)
        fh_append(&text, "%s is %" PRId64, rule->subject, breach.number);
    else if (breach.view && rule->kind == FH_DTYPES)
        fh_append(&text, "%s has dtype %s", breach.name, fh_dtype_text(breach.view->dtype).chars);
    else if (breach.view && rule->kind == FH_RANK)
        fh_append(&text, "%s has rank %d", breach.name, breach.view->rank);
    else if (breach.name)
        fh_append(&text, "%s has dtype %s and shape %s", breach.name,
                  fh_dtype_text(breach.view->dtype).chars,
                  fh_list_text(breach.view->dims, breach.view->rank).chars);
    return text;
}

static const char *cure_of(struct breach breach)
{
    return fh_cure_of(breach.applied->rule, breach.view ? breach.view->dtype : ACL_DT_UNDEFINED);
}

static struct fh_text broken_rule_text(const struct fh_call *call, struct breach breach)
{
    const struct fh_rule *rule = breach.applied->rule;
    struct fh_text text = what_was_given(breach);
    const char *chip = call->chip->name, *separator = text.chars[0] ? "; " : "";
    fh_dtype_set left =
        rule->kind == FH_DTYPES ? fh_dtypes_left(call->rules, call->chip->family, breach.name) : 0;
    if (rule->kind == FH_ABSENT)
        fh_append(&text, "%s does not have this operator", chip);
    else if (rule->kind == FH_CASE)
        fh_append(&text, "%s%s does not take %s", separator, chip, rule->subject);
    else if (rule->kind != FH_DTYPES)
        fh_append(&text, "; on %s %s", chip, fh_rule_text(rule).chars);
    else if (fh_is_open_list(left))
        fh_append(&text, "; on %s it must not", chip);
    else
        fh_append(&text, "; on %s it must be one of %s", chip, fh_dtype_set_text(left).chars);
    return text;
}

static int refuse(const struct fh_call *call, struct breach breach)
{
    const struct fh_rule *rule = breach.applied->rule;
    return FH_FAIL(rule->code ? rule->code : ACLNN_ERR_PARAM_INVALID, "%s. %s",
                   broken_rule_text(call, breach).chars,
                   fh_refusal_text(rule, cure_of(breach), call->refusing, call->chip).chars);
}

/* `families` are those for which the breach is news. True if it must end the call. */
static bool note(struct fh_call *call, struct breach breach, unsigned families)
{
    const struct fh_applied_rule *applied = breach.applied;
    bool is_confirmed = applied->evidence == FH_CONFIRMED;
    call->doubting |= families;
    call->refusing |= is_confirmed ? families : 0;
    if (families && fh_takes_remarks)
        fh_remark(&(struct fh_remark_key){is_confirmed ? FH_REFUSED : FH_OUTSIDE_DATED_RULE,
                                          families, call->name, applied->rule, cure_of(breach)},
                  what_was_given(breach).chars);
    return is_confirmed && (families & call->chip->family) && !call->config->keeps_going;
}

static bool breaks(const struct fh_rule *rule, const struct fh_view *view)
{
    if (rule->kind == FH_DTYPES)
        return (unsigned)view->dtype < 64 ? !fh_dtype_in(view->dtype, rule->dtypes)
                                          : !fh_is_open_list(rule->dtypes);
    if (rule->kind == FH_LAST_SIZE)
        return view->rank > 0 && !fh_is_within(rule, view->dims[view->rank - 1]);
    return !fh_is_within(rule, rule->kind == FH_RANK ? view->rank : view->count);
}

static bool find_breach(const struct fh_call *call, const struct fh_applied_rule *applied,
                        struct breach *breach)
{
    *breach = (struct breach){.applied = applied};
    for (int i = 0; applied->rule->kind != FH_ABSENT && i < call->plan->argument_count; i++) {
        const struct fh_argument *tensor = &call->plan->arguments[i];
        const struct fh_view *view = fh_plain_view(call, i);
        if (tensor->handle && breaks(applied->rule, view) &&
            fh_rule_covers(applied, tensor->name)) {
            *breach = (struct breach){applied, tensor->name, view, 0};
            return true;
        }
    }
    fh_value scalar = call->rare_scalar;
    if (scalar && applied->rule->subject[0] == '*' && breaks(applied->rule, &scalar->view)) {
        *breach = (struct breach){applied, scalar->name, &scalar->view, 0};
        return true;
    }
    return applied->rule->kind == FH_ABSENT;
}

static bool matters(const struct fh_applied_rule *applied)
{
    return applied->evidence == FH_CONFIRMED || fh_takes_remarks;
}

/* Once a chip lacks the operator or the dtype, its other lists of dtypes say nothing new. */
FH_OFF_PATH int fh_apply_rules(struct fh_call *call)
{
    struct breach fatal = {0}, breach;
    for (int i = 0; i < call->rules->count; i++) {
        const struct fh_applied_rule *applied = &call->rules->items[i];
        enum fh_rule_kind kind = applied->rule->kind;
        if (kind >= FH_QUANTITY || !matters(applied) || !find_breach(call, applied, &breach))
            continue;
        unsigned known = kind <= FH_ABSENT ? call->doubting : 0;
        if (note(call, breach, applied->families & ~known) && !fatal.applied)
            fatal = breach;
    }
    return fatal.applied ? refuse(call, fatal) : 0;
}

static int check_subject(struct fh_call *call, const char *subject, struct breach breach)
{
    struct breach fatal = {0};
    for (int i = 0; i < call->rules->count; i++) {
        breach.applied = &call->rules->items[i];
        const struct fh_rule *rule = breach.applied->rule;
        bool is_broken = rule->kind == FH_CASE ||
                         (rule->kind == FH_QUANTITY && !fh_is_within(rule, breach.number));
        if (is_broken && matters(breach.applied) && strcmp(rule->subject, subject) == 0 &&
            note(call, breach, rule->families & ~call->rules->lacking))
            fatal = breach;
    }
    if (!fatal.applied)
        return 0;
    call->refusing |= call->rules->lacking;
    return refuse(call, fatal);
}

FH_OFF_PATH int fh_check_quantity(struct fh_call *call, const char *subject, int64_t number)
{
    return check_subject(call, subject, (struct breach){.number = number});
}

int fh_check_case(struct fh_call *call, const char *subject, bool is_so, fh_value tensor)
{
    return is_so ? check_subject(call, subject,
                                 (struct breach){NULL, tensor ? tensor->name : NULL,
                                                 tensor ? &tensor->view : NULL, 0})
                 : 0;
}

static FH_OFF_PATH void remark_on_precision(struct fh_call *call, int8_t math_type,
                                            struct fh_list factors)
{
    enum { ALLOW_DOWN_PRECISION = 1, USE_FP16, USE_HF32 };
    static const struct fh_source manual = {FH_CONFIRMED, "the vendor's manual", true};
    static const struct fh_rule
        in_fp16 = {.subject = "a product of FLOAT is computed in FLOAT16, with 10 bits of fraction",
                   .source = &manual,
                   .kind = FH_DIFFERENCE,
                   .cure = "Check that the model trains in float16"},
        in_hf32 = {.subject =
                       "a product of FLOAT is computed in HF32, with 11 bits of fraction or fewer",
                   .source = &manual,
                   .kind = FH_DIFFERENCE,
                   .cure = "To keep FLOAT, pass a cubeMathType of 0, or set torch.npu.conv."
                           "allow_hf32 and torch.npu.matmul.allow_hf32 to False"};
    struct fh_plan *plan = call->plan;
    for (int i = 0; i < factors.size; i++)
        if (factors.items[i] && factors.items[i]->view.dtype == ACL_FLOAT &&
            factors.items[i]->source >= 0)
            plan->narrowed_factors |= 1U << factors.items[i]->source;
    if (!plan->narrowed_factors)
        return;
    unsigned newer = FH_ATLAS_A2 | FH_ATLAS_A3;
    plan->narrowing =
        (math_type == USE_FP16 ? FH_EVERY_FAMILY : FH_EVERY_FAMILY & ~newer) & ~call->refusing;
    fh_remark(
        &(struct fh_remark_key){FH_DIFFERS, plan->narrowing, call->name, &in_fp16, in_fp16.cure},
        "");
    if (math_type == ALLOW_DOWN_PRECISION || math_type == USE_HF32)
        fh_remark(&(struct fh_remark_key){FH_DIFFERS, newer & ~call->refusing, call->name, &in_hf32,
                                          in_hf32.cure},
                  "");
}

int fh_check_math_type(struct fh_call *call, int8_t math_type, int least, struct fh_list factors)
{
    if (math_type < least || math_type > 3)
        return FH_REFUSE("cubeMathType is %d; it must be %d to 3", math_type, least);
    if (fh_takes_remarks)
        remark_on_precision(call, math_type, factors);
    return 0;
}

bool fh_card_lists(const struct fh_call *call, const char *name, aclDataType dtype)
{
    for (int i = 0; i < call->rules->count; i++) {
        const struct fh_applied_rule *applied = &call->rules->items[i];
        fh_dtype_set listed = applied->rule->dtypes;
        if (!fh_is_open_list(listed) && fh_dtype_in(dtype, listed) && fh_rule_covers(applied, name))
            return true;
    }
    return false;
}

FH_OFF_PATH int fh_refuse_uncomputed(const struct fh_call *call, const char *name,
                                     aclDataType dtype, fh_dtype_set computed)
{
    struct fh_text text = {""};
    fh_append(&text, "%s has dtype %s; Foothill computes %s", name, fh_dtype_text(dtype).chars,
              fh_dtype_set_text(computed).chars);
    for (int i = 0; i < call->rules->count; i++) {
        const struct fh_applied_rule *applied = &call->rules->items[i];
        const struct fh_rule *rule = applied->rule;
        if (rule->kind != FH_DTYPES || !(applied->families & call->chip->family) ||
            !fh_rule_covers(applied, name) || !breaks(rule, &(struct fh_view){.dtype = dtype}))
            continue;
        return FH_FAIL(ACLNN_ERR_PARAM_INVALID,
                       "%s. A card %srefuses this too, according to %s. Cure: %s", text.chars,
                       applied->evidence == FH_CONFIRMED ? "" : "probably ", rule->source->text,
                       fh_cure_of(rule, dtype));
    }
    return FH_REFUSE_AS_GAP("%s", text.chars);
}

FH_OFF_PATH void fh_remark_on_call(const struct fh_call *call)
{
    if (!fh_takes_remarks)
        return;
    if (call->status != 0) {
        if (!(call->refusing & call->chip->family))
            fh_remark_on_failure(call->name);
        return;
    }
    unsigned unconfirmed = FH_EVERY_FAMILY & ~call->rules->confirmed & ~call->doubting;
    fh_count_call(unconfirmed | (call->doubting & ~call->refusing));
    fh_remark(&(struct fh_remark_key){FH_UNCONFIRMED, unconfirmed, .call = call->name}, "");
    for (int i = 0; i < call->rules->count; i++) {
        const struct fh_rule *rule = call->rules->items[i].rule;
        if (rule->kind == FH_DIFFERENCE)
            fh_remark(&(struct fh_remark_key){FH_DIFFERS, rule->families & ~call->refusing,
                                              call->name, rule, rule->cure},
                      "");
    }
}
