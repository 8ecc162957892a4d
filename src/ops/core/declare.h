/* Declaring an operator. This is all that the file of one includes.
 *
 *     FH_OPERATOR(aclnnNeg, ("aclnn_neg.h", FH_FLT), FH_IN(self), FH_OUT(out))
 *     {
 *         FH_TRY(fh_check_kept_dtype(call, self, out));
 *         FH_TRY(fh_check_same_shape(out, self));
 *         fh_store(call, out, fh_map(call, FH_NEG, self->view.dtype, self));
 *         return 0;
 *     }
 *     FH_IN_PLACE(aclnnInplaceNeg, aclnnNeg, FH_INOUT(selfRef))
 *
 * Each defines both phases, and the compiler holds them to the prototypes in the header. In
 * brackets are the fields of fh_op_info. The body gets `call`, and each parameter under its
 * name. By then every required one exists, and each tensor has a plain layout and a rank within the
 * limit, and the chip's rules on dtypes and ranks have been applied.
 *
 * Another operator can run the body on its own values, as aclnnNeg_steps(call, self, out). */
#pragma once

#include "every_operator.h"
#include "operator_steps.h"
#include "ops/core/arguments.h"
#include "ops/core/builders.h"
#include "ops/core/card.h"
#include "ops/core/checks.h"
#include "ops/core/promotion.h"
#include "ops/core/scalars.h"

/* The parameters: (name, type in the prototype, type in the body, how it is read). An optional one
 * that is absent is NULL, an empty list, or an array with no name. Some pages print an output as
 * const, and an input as not. */
// clang-format off
#define FH_TENSOR(name, type, use) (name, type, fh_value, fh_read_tensor(&call, #name, name, use))
#define FH_IN(name) FH_TENSOR(name, const aclTensor *, FH_READ)
#define FH_OUT(name) FH_TENSOR(name, aclTensor *, FH_WRITE)
#define FH_INOUT(name) FH_TENSOR(name, aclTensor *, FH_READ | FH_WRITE)
#define FH_CONST_OUT(name) FH_TENSOR(name, const aclTensor *, FH_WRITE)
#define FH_CONST_INOUT(name) FH_TENSOR(name, const aclTensor *, FH_READ | FH_WRITE)
#define FH_WEIGHT(name) FH_TENSOR(name, const aclTensor *, FH_READ | FH_MAY_BE_NZ)
#define FH_OPTIONAL_IN(name) FH_TENSOR(name, const aclTensor *, FH_READ | FH_OPTIONAL)
#define FH_OPTIONAL_CONST_OUT(name) FH_TENSOR(name, const aclTensor *, FH_WRITE | FH_OPTIONAL)
#define FH_OPTIONAL_OUT(name) FH_TENSOR(name, aclTensor *, FH_WRITE | FH_OPTIONAL)

#define FH_SCALAR(name) (name, const aclScalar *, fh_value, fh_read_scalar(&call, #name, name, 0))
#define FH_NON_CONST_SCALAR(name) (name, aclScalar *, fh_value, fh_read_scalar(&call, #name, name, 0))
#define FH_OPTIONAL_SCALAR(name) (name, const aclScalar *, fh_value, fh_read_scalar(&call, #name, name, FH_OPTIONAL))

#define FH_LIST_IN(name) (name, const aclTensorList *, struct fh_list, fh_read_tensors(&call, #name, name, FH_READ))
#define FH_LIST_OUT(name) (name, const aclTensorList *, struct fh_list, fh_read_tensors(&call, #name, name, FH_WRITE))
#define FH_LIST_INOUT(name) (name, const aclTensorList *, struct fh_list, fh_read_tensors(&call, #name, name, FH_READ | FH_WRITE))
#define FH_OPTIONAL_LIST(name, use) (name, const aclTensorList *, struct fh_list, fh_read_tensors(&call, #name, name, (use) | FH_OPTIONAL))
#define FH_SCALARS(name) (name, const aclScalarList *, struct fh_list, fh_read_scalars(&call, #name, name))

#define FH_ARRAY(name, type, pool, use) (name, const type *, struct fh_items, fh_read_items(&call, #name, name, &(pool), use))
#define FH_INTEGERS(name) FH_ARRAY(name, aclIntArray, fh_int_arrays, 0)
#define FH_OPTIONAL_INTEGERS(name) FH_ARRAY(name, aclIntArray, fh_int_arrays, FH_OPTIONAL)
#define FH_FLOATS(name) FH_ARRAY(name, aclFloatArray, fh_float_arrays, 0)
#define FH_BOOLS(name) FH_ARRAY(name, aclBoolArray, fh_bool_arrays, 0)
#define FH_OPTIONAL_BOOLS(name) FH_ARRAY(name, aclBoolArray, fh_bool_arrays, FH_OPTIONAL)

#define FH_STRING(name) (name, char *, const char *, fh_read_string(&call, #name, name))
#define FH_CONST_STRING(name) (name, const char *, const char *, fh_read_string(&call, #name, name))
#define FH_PLAIN(type, name) (name, type, type, name)

/* `action` applied to each of up to 48 parameters. */
#define FH_EACH(action, ...) FH_RESCAN(FH_EACH_FROM(action, __VA_ARGS__))
#define FH_EACH_FROM(action, first, ...) action first __VA_OPT__(FH_EACH_LATER FH_BRACKETS(action, __VA_ARGS__))
#define FH_EACH_LATER() FH_EACH_FROM
#define FH_BRACKETS ()
#define FH_RESCAN(...) FH_RESCAN_12(FH_RESCAN_12(FH_RESCAN_12(FH_RESCAN_12(__VA_ARGS__))))
#define FH_RESCAN_12(...) FH_RESCAN_4(FH_RESCAN_4(FH_RESCAN_4(__VA_ARGS__)))
#define FH_RESCAN_4(...) FH_AS_IT_IS(FH_AS_IT_IS(FH_AS_IT_IS(FH_AS_IT_IS(__VA_ARGS__))))
#define FH_AS_IT_IS(...) __VA_ARGS__

// NOLINTBEGIN(bugprone-macro-parentheses): these are types and names
#define FH_AS_TEXT(name, public_type, own_type, reading) #name,
#define FH_AS_PUBLIC(name, public_type, own_type, reading) public_type name,
#define FH_AS_OWN(name, public_type, own_type, reading) , own_type name
#define FH_AS_READING(name, public_type, own_type, reading) own_type given_##name = reading;
#define FH_AS_NAME(name, public_type, own_type, reading) , name
#define FH_AS_GIVEN(name, public_type, own_type, reading) , given_##name
#define FH_OP_INFO(header_name, ...) {.header = header_name, .dtypes = __VA_ARGS__}
// NOLINTEND(bugprone-macro-parentheses)

#define FH_DEFINE_PHASES(op, sibling, last_argument, ...) \
    static const char *const op##_parameters[] = {FH_EACH(FH_AS_TEXT, __VA_ARGS__) NULL}; \
    static _Atomic(struct fh_operator_rules *) op##_rules; \
    static const struct fh_operator op##_row = { \
        #op, &sibling##_info, op##_parameters, sizeof #op != sizeof #sibling, &op##_rules}; \
    static const struct fh_operator *const op##_entry \
        __attribute__((used, section("fh_operators"))) = &op##_row; \
    aclnnStatus op##GetWorkspaceSize(FH_EACH(FH_AS_PUBLIC, __VA_ARGS__) \
                                       uint64_t *workspaceSize, aclOpExecutor **executor) \
    { \
        struct fh_call call; \
        FH_TRY(fh_begin_call(&call, __func__, &op##_row, workspaceSize, executor)); \
        FH_EACH(FH_AS_READING, __VA_ARGS__) \
        int status = fh_end_arguments(&call); \
        if (status == 0) \
            status = sibling##_body(&call FH_EACH(FH_AS_GIVEN, __VA_ARGS__) FH_AS_IT_IS last_argument); \
        return fh_end_call(&call, status, workspaceSize, executor); \
    } \
    aclnnStatus op(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor, aclrtStream stream) \
    { \
        return fh_launch_executor(op##_row.name, workspace, workspaceSize, executor, stream); \
    }

#define FH_OPERATOR(op, fields, ...) \
    static const struct fh_op_info op##_info = FH_OP_INFO fields; \
    static int op##_body(struct fh_call *call FH_EACH(FH_AS_OWN, __VA_ARGS__)); \
    FH_DEFINE_PHASES(op, op, (), __VA_ARGS__) \
    int op##_steps(struct fh_call *call FH_EACH(FH_AS_OWN, __VA_ARGS__)) \
    { \
        const struct fh_op_info *outer = call->info; \
        FH_TRY(call->status); \
        call->info = &op##_info; \
        int status = op##_body(call FH_EACH(FH_AS_NAME, __VA_ARGS__)); \
        call->info = outer; \
        return status; \
    } \
    static int op##_body(struct fh_call *call FH_EACH(FH_AS_OWN, __VA_ARGS__))

/* The sibling's body gets the first parameter again as its last, the output. */
#define FH_IN_PLACE(op, sibling, first, ...) \
    FH_DEFINE_PHASES(op, sibling, (FH_AS_GIVEN first), first __VA_OPT__(,) __VA_ARGS__)
// clang-format on
