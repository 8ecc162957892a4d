/* A whole embedding_bag: the rows of a table, reduced over bags of indices. */
#pragma once

#include <stdint.h>

/* The table has contiguous rows, and the other operands are dense. Those that hold whole numbers
 * are INT64. The step faults unless the offsets rise from 0 to at most the number of indices. */
enum {
    FH_BAG_OF_EACH = 1, /* the bag of each index, which may be absent */
    FH_BAG_SIZES,
    FH_BAG_WINNERS, /* the index of each maximum, and absent in the other modes */
    FH_BAG_TABLE,
    FH_BAG_INDICES,
    FH_BAG_OFFSETS, /* if there is one more than there are bags, what follows it is in none */
    FH_BAG_FACTORS, /* of each index, in the computing dtype, or absent */
};

/* As `mode` numbers them. */
enum fh_bag_mode { FH_BAG_SUM, FH_BAG_MEAN, FH_BAG_MAX };

struct fh_embedding_bag {
    enum fh_bag_mode mode;
    int64_t padding; /* an index that is left out */
};

#define FH_BAD_OFFSETS "the number of offsets that are less than the one before"
