/* Peer access, which copies between devices need on a card. */
#pragma once

/* Passes for one device, or if either of the two has enabled access to the other. */
int fh_check_peers(int from_device, int to_device);

void fh_forget_peers(void);
