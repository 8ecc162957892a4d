/* Callbacks: a stream posts a report, and the subscribed thread runs it in aclrtProcessReport. */
#pragma once

#include "runtime/stream.h"

/* Reports that were posted can still be processed, but no longer hold the stream. */
void fh_unsubscribe(struct fh_stream *stream);

void fh_drop_reports(void);

/* For calls that wait: inside a callback, the wait could be for the callback itself. */
int fh_check_outside_callback(void);
