/* The lines of Python that led to a call, in a process that has an interpreter. */
#pragma once

#include <stdbool.h>

#include "base/compiler.h"
#include "check/line.h"

/* Set by the checker and by the trace. */
FH_SHARED extern bool fh_follows_python;

/* The torch-npu wheel is loaded. Handles and allocations are then its own affair, and it makes
 * several for each operator, so the checker spends less on them. */
extern bool fh_is_under_pytorch;
extern bool fh_wheel_has_no_pool;

/* Stacks are interned, and never freed. */
struct fh_python_stack;

/*
 * Finds this thread's Python stack, or NULL, and attaches it to the call under way. It takes the
 * GIL, so it is only for calls that clients make with no lock of their own held: not for
 * allocating.
 */
FH_SHARED const struct fh_python_stack *fh_find_python_stack(void);
/* For a launch, whose first phase may have been on another thread. */
FH_SHARED void fh_adopt_python_stack(const struct fh_python_stack *stack);

const struct fh_python_stack *fh_python_stack_of_call(void);
/* Lines for a finding. */
const char *fh_python_stack_text(const struct fh_python_stack *stack);
/* The innermost line of the user's own, and of an installed library other than PyTorch within it.
 */
const struct fh_line *fh_python_line(const struct fh_python_stack *stack);
const struct fh_line *fh_python_library_line(const struct fh_python_stack *stack);
