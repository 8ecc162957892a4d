/* The multilabel margin loss of each row. A row of the targets lists classes, up to its first -1.
 * It is a hinge loss: the score of each should exceed that of every unlisted class by 1. */
#pragma once

/* The output is a vector of the scores' dtype, FLOAT or DOUBLE. The others are [rows, classes]. All
 * are dense. */
enum {
    FH_MARGIN_IS_LISTED = 1, /* BOOL, which is written */
    FH_MARGIN_SCORES,
    FH_MARGIN_TARGETS, /* INT64 */
};
