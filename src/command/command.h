/* The parts of the `foothill` command. Each returns its exit status. */
#pragma once

#include <stdbool.h>

enum { BAD_USAGE = 2 };

struct options {
    const char *output;
    enum { AS_TEXT, AS_JSON, AS_MARKDOWN, AS_MISSING } form;
    char **program;
    bool wants_cflags, wants_libs;
};

int show_info(const struct options *options);
int show_home(const struct options *options);
int show_flags(const struct options *options);
int run_selftest(const struct options *options);
int list_operators(const struct options *options);
int check_program(const struct options *options);
int trace_program(const struct options *options);

int list_missing_operators(void);

/* Prints the library's message for a bad setting. */
int report_setting(void);
