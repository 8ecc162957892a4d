/* What the back ends say that they can do here. Every operator is made of their kinds of step. */
#pragma once

#include <stdio.h>

#include "base/text.h"

/* The names of those that answer: cpu,cuda or, for JSON, "cpu", "cuda". */
const char *backend_names(bool is_json);

/* A line for each thing that one lacks, and for one that is installed but does not answer. */
void print_backend_notes(FILE *file);
