/* What the verdict of `foothill check` is made from. The command shares one table of remarks among
 * all the processes that it starts, so that one which crashes loses none. */
#pragma once

#include <stdatomic.h>

#include "card/rule.h"
#include "check/line.h"

#define FH_REMARKS_VARIABLE "FOOTHILL_PRIVATE_REMARKS"

/* From the mildest. */
enum fh_remark_kind {
    FH_UNCONFIRMED,
    FH_DIFFERS,
    FH_OUTSIDE_DATED_RULE,
    FH_SENT_TO_THE_CPU,
    FH_FAILED_HERE,
    FH_OVERFLOWS,
    FH_REFUSED,
    FH_REMARK_KINDS
};

struct fh_remark {
    atomic_ulong times; /* 0 until the rest is written */
    enum fh_remark_kind kind;
    unsigned families;
    char call[80], rule[400], source[80], cure[160];
    char detail[800]; /* of the first such call */
    struct fh_line line, library_line;
};

enum { FH_MOST_REMARKS = 1 << 15 };

struct fh_remarks {
    char chip[24]; /* that the latest process presented */
    atomic_ulong calls, unconfirmed_calls[FH_FAMILY_COUNT];
    atomic_uint failing; /* the families with a refusal or an overflow, even past the limit */
    atomic_bool own_chip_fails;
    _Atomic int64_t peak_bytes; /* on any one device of any process */
    atomic_ulong count, dropped;
    struct fh_remark items[FH_MOST_REMARKS];
};

FH_SHARED extern bool fh_takes_remarks;

/* Starts taking remarks if the command has asked for them. */
void fh_begin_remarks(const struct fh_chip *chip);

/* Calls from one place with the same key are repeats of one remark. The strings are static. */
struct fh_remark_key {
    enum fh_remark_kind kind;
    unsigned families;
    const char *call;
    const struct fh_rule *rule;
    const char *cure;
};

/* On the call under way. A key with no families is ignored. */
FH_SHARED void fh_remark(const struct fh_remark_key *key, const char *detail);
/* The call failed just now, and not by a card's rule. */
FH_SHARED void fh_remark_on_failure(const char *call);

/* An operator call, and the families for which no confirmed rule says that it runs. */
FH_SHARED void fh_count_call(unsigned unconfirmed);
/* Memory that the program takes, or with a negative number gives back. */
void fh_count_device_bytes(int device, int64_t bytes);
