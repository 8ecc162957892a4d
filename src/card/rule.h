/* What is known of the calls that a card refuses. Each rule carries the source of its evidence. */
#pragma once

#include "base/chip.h"

/* A call outside a confirmed rule is refused. One outside a dated rule runs, and is reported. */
enum fh_evidence { FH_UNKNOWN, FH_DATED, FH_CONFIRMED };

struct fh_source {
    enum fh_evidence evidence;
    const char *text;
    bool covers_in_place; /* otherwise an in-place variant has one level less of evidence */
};

enum fh_rule_kind {
    FH_DTYPES,    /* the parameters in `subject` have one of `dtypes` */
    FH_ABSENT,    /* the chip lacks the operator */
    FH_RANK,      /* the parameters' rank is within the limits */
    FH_ELEMENTS,  /* and so is their number of elements */
    FH_LAST_SIZE, /* and the size of their last axis */
    FH_QUANTITY,  /* the operator's body measures `subject`, which is within the limits */
    FH_CASE,      /* the operator's body looks for `subject`, which the chip does not take */
    FH_DIFFERENCE /* the chip takes the call, and `subject` says how its result differs */
};

/* The fields have the order in which a row of the table reads. */
struct fh_rule {           // NOLINT(clang-analyzer-optin.performance.Padding)
    const char *operators; /* without "aclnn", with spaces between them; "*" is every one */
    const char *subject;   /* parameters are listed likewise */
    unsigned families;
    const struct fh_source *source;
    enum fh_rule_kind kind;
    fh_dtype_set dtypes;
    int64_t least, most, multiple; /* the last two are 0 for no limit */
    int code;                      /* of a refusal, if it is not 161002 */
    const char *cure;              /* NULL for the usual one of its kind */
    /* On these chips the torch-npu wheel takes another route from the C++ function whose name has
     * this text. So the rule says nothing of such a call from a run on another chip. */
    const char *rerouted_by;
};

/* The whole table, which ends with an empty rule. */
FH_SHARED extern const struct fh_rule fh_rules[];

FH_SHARED const char *fh_evidence_text(enum fh_evidence evidence);

/* Such as "the rank of self must be 1 to 6". */
FH_SHARED struct fh_text fh_rule_text(const struct fh_rule *rule);
/* `dtype` is that of the tensor at fault, if a dtype is. */
FH_SHARED const char *fh_cure_of(const struct fh_rule *rule, aclDataType dtype);

/* The end of a refusal on `chip`: whose it is, the chips that are not `refusing`, and the cure. */
FH_SHARED struct fh_text fh_refusal_text(const struct fh_rule *rule, const char *cure,
                                         unsigned refusing, const struct fh_chip *chip);

/* A list of the dtypes that a chip lacks is kept as its complement, which has this bit. */
static inline bool fh_is_open_list(fh_dtype_set dtypes)
{
    return dtypes >> 63;
}

static inline bool fh_is_within(const struct fh_rule *rule, int64_t number)
{
    return number >= rule->least && (!rule->most || number <= rule->most) &&
           (!rule->multiple || number % rule->multiple == 0);
}
