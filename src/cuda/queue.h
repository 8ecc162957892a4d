/* The CUDA back end's queues and markers. plan/backend.h describes each function. */
#pragma once

#include "cuda/common.h"

namespace foothill
{

int queue_create(int device, const fh_queue_owner *owner, fh_queue **queue);
void queue_destroy(fh_queue *queue);
void queue_throttle(fh_queue *queue);
int queue_wait(fh_queue *queue, fh_deadline deadline);
bool every_queue_is_idle();

int submit_steps(fh_queue *queue, const fh_plan *plans, int count, uint64_t launch);
int submit_wait(fh_queue *queue, fh_marker *marker);
int submit_call(fh_queue *queue, void (*function)(void *), void *data, bool holds_queue);
int submit_marker(fh_queue *queue, fh_marker **marker);

int marker_wait(fh_marker *marker, fh_deadline deadline);
int marker_elapsed(fh_marker *start, fh_marker *end, float *milliseconds);
void marker_destroy(fh_marker *marker);

} // namespace foothill
