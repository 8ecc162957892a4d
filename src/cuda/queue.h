/* The CUDA back end's queues and events. backend/backend.h describes each function. */
#pragma once

#include "cuda/common.h"

namespace foothill
{

int queue_create(int device, const fh_queue_owner *owner, fh_queue **queue);
void queue_destroy(fh_queue *queue);
void queue_throttle(fh_queue *queue);
int queue_wait(fh_queue *queue, fh_deadline deadline);
bool every_queue_is_idle();

int submit_steps(fh_queue *queue, const fh_step *steps, int count, uint64_t launch);
int submit_wait(fh_queue *queue, fh_backend_event *event);
int submit_call(fh_queue *queue, void (*function)(void *), void *data, bool holds_queue);
int submit_event(fh_queue *queue, fh_backend_event **event);

int event_wait(fh_backend_event *event, fh_deadline deadline);
int event_elapsed(fh_backend_event *start, fh_backend_event *end, float *milliseconds);
void event_destroy(fh_backend_event *event);

} // namespace foothill
