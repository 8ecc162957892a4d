/* SLEEF's vector functions. It is opened when first needed, so that a program that has no use for
 * it, and the build, do without it. */
#pragma once

#include "base/text.h"

/* Sets fh_math_functions for the instruction set in use, or refuses with 161002. */
int fh_open_sleef(void);

void fh_describe_sleef(struct fh_text *text);
