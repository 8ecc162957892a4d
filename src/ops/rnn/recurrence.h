/* One direction of one layer of an LSTM or a GRU, unrolled over time and computed in FLOAT. */
#pragma once

#include "ops/core/builders.h"

/* The gates lie in PyTorch's order along the weights' last axis. */
enum fh_cell { FH_GRU = 3, FH_LSTM = 4 }; /* by their number of gates */

/* What the forward pass saves for each time step, as [T, B, H]. */
enum { FH_INPUT_GATE, FH_FORGET_GATE, FH_CELL_GATE, FH_OUTPUT_GATE, FH_CELL_STATE, FH_CELL_TANH };
enum { FH_RESET_GATE, FH_UPDATE_GATE, FH_NEW_GATE, FH_HIDDEN_NEW };
enum { FH_HIDDEN_STATE = FH_CELL_TANH + 1, FH_SAVED_COUNT };

struct fh_recurrence {
    enum fh_cell cell;
    bool is_reversed;
    fh_value x;                       /* [T, B, I] */
    fh_value input_weight;            /* [I, gates H] */
    fh_value hidden_weight;           /* [H, gates H] */
    fh_value input_bias, hidden_bias; /* optional */
    fh_value hidden, state;           /* at the start, [B, H]; only an LSTM has the second */
    /* Optional BOOLs that broadcast to [T, B, H]. Where one is false, the states pass through and
     * the output is 0. */
    fh_value is_active;
    fh_value saved[FH_SAVED_COUNT];
};

/* Checks the dtypes and the shapes of all but `saved`. */
int fh_check_recurrence(struct fh_call *call, const struct fh_recurrence *own);

/* Sets `saved` to temporaries, and returns the output. */
fh_value fh_run_recurrence(struct fh_call *call, struct fh_recurrence *own);
/* A saved tensor's last time step, as [B, H]. */
fh_value fh_final_state(struct fh_call *call, const struct fh_recurrence *own, int which);

/* Given the gradients of the output and of the final states, which may be absent, it gives the
 * rest. `hidden` and `state` become those of the initial states. */
struct fh_recurrence_gradients {
    fh_value out, hidden, state;
    fh_value x, input_weight, hidden_weight, input_bias, hidden_bias;
};
void fh_run_recurrence_backward(struct fh_call *call, const struct fh_recurrence *own,
                                struct fh_recurrence_gradients *gradients);
