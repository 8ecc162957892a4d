/* Where this command's toolkit is, and how programs are pointed at it. */
#pragma once

/* NULL if memory is short. */
const char *toolkit_home(void);

/* What set_env.sh sets for running, so that a program uses this toolkit and no other. */
void choose_this_toolkit(void);
