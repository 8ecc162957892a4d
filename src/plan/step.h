/* A step: one piece of validated work, as plain data that any back end can run. */
#pragma once

#include "base/integers.h"
#include "base/invariant.h"
#include "plan/convolution.h"
#include "plan/ctc.h"
#include "plan/distance.h"
#include "plan/embedding_bag.h"
#include "plan/factorisation.h"
#include "plan/grid_sample.h"
#include "plan/interpolation.h"
#include "plan/layout.h"
#include "plan/multilabel_margin.h"
#include "plan/norm_gradient.h"
#include "plan/parameters.h"
#include "plan/pooling.h"
#include "plan/program.h"
#include "plan/spatial.h"

enum fh_step_kind {
#define KIND(constant, name, ...) constant,
#include "plan/kinds.def"
    FH_STEP_KIND_COUNT
};

struct fh_step;

/* Gets a range of addresses, and returns true to stop. */
typedef bool (*fh_range_visitor)(void *data, struct fh_range addresses);

struct fh_step_info {
    const char *name;
    /* Sets the step's layouts, of which it has `layout_count`. */
    void (*arrange)(struct fh_step *step);
    int layout_count;
    int counted_operand; /* whose elements are the step's amount of work */
    bool has_indices;
    bool checks_data; /* so it can fault, as a step with indices can */
    bool moves_bytes; /* for a call of the runtime, not for an operator */
    /* Visits the elements of an FH_PARTLY_USED input that reach the result. The FH_SELECTOR
     * operands are in host memory. */
    void (*visit_reads)(const struct fh_step *step, int operand, fh_range_visitor visit,
                        void *data);
};

FH_SHARED extern const struct fh_step_info fh_step_kinds[FH_STEP_KIND_COUNT];

enum fh_access {
    FH_READ = 1 << 0,
    FH_WRITE = 1 << 1,
    FH_INDEXED = 1 << 2, /* only the elements that the index selects */
    /* An input that needs no copy if it is the output, element for element. */
    FH_MAY_BE_OUTPUT = 1 << 3,
    /* An input of which only some elements reach the result. */
    FH_PARTLY_USED = 1 << 4,
    /* An input that a card would read, but no kernel here does. The checker still counts it. */
    FH_ONLY_CHECKED = 1 << 5,
    /* A mask whose values decide which elements of the FH_PARTLY_USED inputs count. */
    FH_SELECTOR = 1 << 6,
};

/* Where an operand's memory is from, if not from one of the call's tensors. */
enum { FH_FROM_NOWHERE = -1, FH_FROM_WORKSPACE = -2, FH_FROM_CONSTANTS = -3 };

struct fh_operand {
    const char *name; /* the parameter of the public call */
    unsigned access;  /* 0 for an operand that is not in memory */
    int source;       /* the position of a tensor in the plan, or one of the above */
    /* Of a tensor, how many steps had run when it held what is read: 0 for an input as the
     * launch found it. Of the workspace, which temporary it is. */
    int version;
    struct fh_view view;
};

struct fh_step {
    const char *call;
    enum fh_step_kind kind;
    unsigned axes; /* a bit for each that the step works along */
    union {
        union fh_element value;
        const char *assertion; /* see fh_fault */
        aclDataType dtype;
        struct fh_program program;
        struct fh_selection selection;
        struct fh_nonzero nonzero;
        struct fh_convolution convolution;
        struct fh_pooling pooling;
        struct fh_implicit_gemm implicit_gemm;
        struct fh_resampling resampling;
        struct fh_sorting sorting;
        struct fh_factorisation factorisation;
        struct fh_linalg linalg;
        enum fh_norm_gradient norm_gradient;
        struct fh_ctc ctc;
        struct fh_distance distance;
        struct fh_embedding_bag embedding_bag;
        struct fh_grid_sample grid_sample;
        struct fh_line_interpolation line_interpolation;
        struct fh_reduction reduction;
        struct fh_matmul matmul;
        struct fh_grouped_matmul grouped_matmul;
        struct fh_attention attention;
        struct fh_normalisation normalisation;
    };
    char *scratch; /* set at launch, for a back end that asked for some */
    int64_t scratch_bytes;
    bool follows_fault_check; /* an earlier step of its plan can fault, which would cancel it */
    bool is_pageable;         /* of a memset's target */

    /* The output, then the inputs. An output that is also the first input stands once. */
    int operand_count;
    struct fh_operand *operands;

    /* A layout has the strides of every operand. A step along axes has the other axes in its first,
     * and those in its second. A gather's or a scatter's covers its dense operand, except that a
     * flat scatter has one for each operand, in logical order. */
    struct fh_layout *layouts;
};

/* A step with its own operands and layouts, for the stack. An operator's are in its executor. */
struct fh_step_storage {
    struct fh_step step;
    struct fh_operand operands[FH_MAX_LAYOUT_OPERANDS];
    struct fh_layout layouts[3];
};

/* The values and the mask have one shape. The count is an INT64 that is written. */
enum { FH_SELECT_VALUES = 1, FH_SELECT_MASK, FH_SELECT_COUNT };

enum { FH_OUTER, FH_ALONG };

/* What an index must satisfy. */
struct fh_index_rule {
    const char *name;
    int64_t bound;
    bool allows_negative;
    bool is_list; /* of a mask's elements */
};

/* What stopped a step as it ran: by default, an index out of range. The step changed nothing. */
struct fh_fault {
    const char *call;
    uint64_t launch; /* the number that the runtime gave the launch */
    int64_t position;
    int64_t index;
    struct fh_index_rule rule;
    const char *cause; /* instead, the message of a collective that failed */
    /* Or instead, the message of a check of data. `index` is then the number that was not 0. */
    const char *assertion;
};

/* "index[2] is 9, outside [-4, 4)" */
struct fh_text fh_fault_text(const struct fh_fault *fault);

/* Launches are short, so these write only the fields in use. */
static inline struct fh_step *fh_step_begin(struct fh_step_storage *storage, const char *call,
                                            enum fh_step_kind kind)
{
    struct fh_step *step = &storage->step;
    step->call = call;
    step->kind = kind;
    step->scratch_bytes = 0;
    step->follows_fault_check = false;
    step->operand_count = 0;
    step->operands = storage->operands;
    step->layouts = storage->layouts;
    return step;
}

static inline void fh_step_add(struct fh_step *step, const char *name, unsigned access,
                               const struct fh_view *view)
{
    FH_ASSERT(step->operand_count < FH_MAX_LAYOUT_OPERANDS);
    struct fh_operand *operand = &step->operands[step->operand_count++];
    operand->name = name;
    operand->access = access;
    operand->source = FH_FROM_NOWHERE;
    operand->view = *view;
}

/* Sets the layouts from the operands, of a step that has something to do. */
FH_SHARED void fh_step_arrange(struct fh_step *step);

/* Whole steps: a transfer of bytes, and a copy between two views of one dtype. */
FH_SHARED struct fh_step *fh_transfer_step(struct fh_step_storage *storage, const char *call,
                                           char *to, const char *from, int64_t bytes);
FH_SHARED struct fh_step *fh_copy_step(struct fh_step_storage *storage, const char *call,
                                       const struct fh_view *to, const struct fh_view *from);

/* Whether a cat converts nothing. */
FH_SHARED bool fh_cat_only_copies(const struct fh_step *cat);
/* The copy of one input of such a cat. It goes to `*start` along the axis, which then moves past
 * it. */
FH_SHARED struct fh_step *fh_cat_part(struct fh_step_storage *storage, const struct fh_step *cat,
                                      int operand, int64_t *start);

/* Deep copies. A step's payload is all that it points to. fh_clone_step puts the payload at
 * `memory` and returns its end. fh_clone_steps puts the steps there first, and needs
 * fh_steps_bytes. */
size_t fh_payload_bytes(const struct fh_step *step);
char *fh_clone_step(struct fh_step *to, const struct fh_step *from, char *memory);
FH_SHARED size_t fh_steps_bytes(const struct fh_step *steps, int count);
FH_SHARED struct fh_step *fh_clone_steps(void *memory, const struct fh_step *steps, int count);

static inline const struct fh_view *fh_step_output(const struct fh_step *step)
{
    return &step->operands[0].view;
}

/* The input of a kernel that has one. */
static inline const struct fh_view *fh_step_input(const struct fh_step *step)
{
    return &step->operands[step->operand_count - 1].view;
}

static inline bool fh_step_is_indexed(const struct fh_step *step)
{
    return fh_step_kinds[step->kind].has_indices;
}

static inline bool fh_step_can_fault(const struct fh_step *step)
{
    return fh_step_is_indexed(step) || fh_step_kinds[step->kind].checks_data;
}

/* A scatter whose one index counts through the whole target, as put's does. Its index and its
 * values need only have the same count, and each update is rounded to the target's dtype. */
static inline bool fh_is_flat_scatter(const struct fh_step *step)
{
    return step->kind == FH_STEP_SCATTER && step->selection.indexed_axes[0] < 0;
}

/* The operand that the indices count in. */
static inline int fh_indexed_operand(const struct fh_step *step)
{
    return step->kind == FH_STEP_GATHER;
}

/* The number of elements written, or of updates made. Back ends see no step without any. */
static inline int64_t fh_step_count(const struct fh_step *step)
{
    return step->operands[fh_step_kinds[step->kind].counted_operand].view.count;
}
