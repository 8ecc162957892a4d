/* The lines of Python that led to a call, in a process that has an interpreter. */
#pragma once

#include "base/compiler.h"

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
