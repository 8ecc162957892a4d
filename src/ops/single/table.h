/*
 * The single-operator API is a table from names, inputs and attributes onto the aclnn operators:
 *
 *     FH_ROW(LeakyRelu, aclnnLeakyRelu, IN(0), SCALAR("negative_slope", 0), OUT(0))
 *
 * An entry that needs more has a body after FH_SINGLE(Name). The order and the meaning of each
 * operator's inputs are those of op-plugin's call sites.
 *
 * The readers below fail the call as builders do, so an entry need not check them.
 */
#pragma once

#include "ops/core/expressions.h"
#include "ops/core/reshape.h"

struct fh_single_operator {
    const char *name, *call_name;
    int (*body)(struct fh_call *call);
};

#define FH_SINGLE(name)                                                                            \
    static int name##_single(struct fh_call *call);                                                \
    static const struct fh_single_operator name##_row = {#name, "aclop:" #name, name##_single};    \
    static const struct fh_single_operator *name##_entry                                           \
        __attribute__((used, section("fh_single_operators"))) = &name##_row;                       \
    static int name##_single(struct fh_call *call)

#define FH_ROW(name, op, ...)                                                                      \
    FH_SINGLE(name)                                                                                \
    {                                                                                              \
        return op##_steps(call, __VA_ARGS__);                                                      \
    }

/* With FH_READ and FH_WRITE: the tensor is its buffer's bytes, whatever its description says. */
enum { FH_AS_BYTES = 1 << 16 };

fh_value fh_single_input(struct fh_call *call, int position, unsigned use);
fh_value fh_single_output(struct fh_call *call, int position, unsigned use);
/* For an operator that writes another dtype than the output has. */
fh_value fh_single_output_as(struct fh_call *call, int position, aclDataType dtype);
/* An input, or with FH_WRITE an output, as a view of its buffer. */
struct fh_strided {
    struct fh_items sizes, strides;
    int64_t offset;
};
fh_value fh_single_part(struct fh_call *call, int position, unsigned use, struct fh_strided part);
/* The inputs from this one on. */
struct fh_list fh_single_inputs(struct fh_call *call, int first);
int fh_single_output_count(const struct fh_call *call);
/* Whether the first input and the first output have one buffer. */
bool fh_updates_in_place(const struct fh_call *call);
/* Inputs that must be on the host. The first has one element, and the second is integers. */
fh_value fh_host_scalar(struct fh_call *call, int position);
struct fh_items fh_host_integers(struct fh_call *call, int position);
bool fh_is_host_input(const struct fh_call *call, int position);

/* An attribute that is absent has the value `otherwise`, or is an empty list. */
int64_t fh_integer_attribute(struct fh_call *call, const char *name, int64_t otherwise);
double fh_real_attribute(struct fh_call *call, const char *name, double otherwise);
struct fh_items fh_integers_attribute(struct fh_call *call, const char *name);
struct fh_items fh_floats_attribute(struct fh_call *call, const char *name);
/* The position of a string among `choices`, which end with NULL. Absent, it is the first. */
int fh_choice_attribute(struct fh_call *call, const char *name, const char *const *choices);

/* `count` items of a list that must have `size`, from `first` in steps of `step`. */
struct fh_items fh_pick_items(struct fh_call *call, struct fh_items list, int size, int first,
                              int step, int count);

// clang-format off
#define IN(position) fh_single_input(call, position, FH_READ)
#define OPTIONAL(position) fh_single_input(call, position, FH_READ | FH_OPTIONAL)
#define OUT(position) fh_single_output(call, position, FH_WRITE)
#define OUT_AS(position, dtype) fh_single_output_as(call, position, dtype)
#define HOST_SCALAR(position) fh_host_scalar(call, position)
#define HOST_INTEGER(position) ((int64_t)fh_convert_scalar(HOST_SCALAR(position), ACL_INT64).x64[0])
#define HOST_REAL(position) fh_scalar_number(HOST_SCALAR(position)).real
#define HOST_INTEGERS(position) fh_host_integers(call, position)

#define INTEGER(name, otherwise) fh_integer_attribute(call, name, otherwise)
#define REAL(name, otherwise) fh_real_attribute(call, name, otherwise)
#define SCALAR(name, otherwise) FH_NUMBER(REAL(name, otherwise))
#define INTEGERS(name) fh_integers_attribute(call, name)
#define CHOICE(name, ...) fh_choice_attribute(call, name, (const char *[]){__VA_ARGS__, NULL})

#define ONE fh_integer(call, 1)
#define LIST(...) ((struct fh_items){"a list", FH_COUNT_OF(((int64_t[]){__VA_ARGS__})), {(int64_t[]){__VA_ARGS__}}})
#define MASK(...) ((struct fh_items){"a mask", FH_COUNT_OF(((bool[]){__VA_ARGS__})), .bools = (bool[]){__VA_ARGS__}})
// clang-format on

/* Stores a result that has the output's elements. */
static inline int fh_deliver(struct fh_call *call, fh_value out, fh_value value)
{
    fh_store(call, fh_shaped_like(call, out, value), value);
    return call->status;
}

/* Its sizes from the axis `first` on. */
static inline struct fh_items fh_sizes_of(fh_value value, int first)
{
    first = first < 0 ? 0 : first < value->view.rank ? first : value->view.rank;
    return (struct fh_items){"the shape", value->view.rank - first, {value->view.dims + first}};
}

/* The cubeMathType under which a card computes in the dtype that it was given. */
enum { FH_KEEP_DTYPE };
