/* A line of the user's program. */
#pragma once

struct fh_line {
    char file[512]; /* or a function, where there is no debug information; empty if it is unknown */
    int number;
};
