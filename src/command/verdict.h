/* The verdict of `foothill check`: whether each family of chips would run the program. */
#pragma once

#include <stdio.h>

#include "check/remarks.h"

enum outcome { PASSES, FAILS, UNKNOWN };

struct verdict {
    const struct fh_remarks *run;
    const struct fh_chip *chosen;
    int program_status;
    bool has_errors; /* among the checker's findings, which are wrong on every chip */

    /* The remarks with their repeats merged, from the mildest, and grouped by their rule. */
    struct merged {
        const struct fh_remark *remark;
        unsigned long times;
    } * items;
    size_t count;

    struct chip_verdict {
        const struct fh_chip *chip;
        enum outcome outcome;
        unsigned long places[FH_REMARK_KINDS];
        bool has_room;
    } chips[FH_FAMILY_COUNT];
};

/* Fills in what follows `has_errors`. False for lack of memory. The caller frees `items`. */
bool reach_verdict(struct verdict *verdict);

bool have_one_rule(const struct fh_remark *a, const struct fh_remark *b);
const char *outcome_text(enum outcome outcome);

void print_verdict(FILE *to, const struct verdict *verdict);
/* As JSON. False if a string could not be encoded. */
bool write_report(FILE *to, const struct verdict *verdict);
