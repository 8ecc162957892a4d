/* The CPU back end's queues and events. backend/backend.h describes each function. */
#pragma once

#include "backend/backend.h"

int fh_cpu_queue_create(int device, const struct fh_queue_owner *owner, struct fh_queue **queue);
void fh_cpu_queue_destroy(struct fh_queue *queue);
int fh_cpu_queue_wait(struct fh_queue *queue, fh_deadline deadline);
void fh_cpu_queue_throttle(struct fh_queue *queue);

int fh_cpu_submit_steps(struct fh_queue *queue, const struct fh_step *steps, int count,
                        uint64_t launch);
int fh_cpu_submit_wait(struct fh_queue *queue, struct fh_backend_event *event);
int fh_cpu_submit_call(struct fh_queue *queue, void (*function)(void *), void *data,
                       bool holds_queue);
int fh_cpu_submit_event(struct fh_queue *queue, struct fh_backend_event **event);

int fh_cpu_event_wait(struct fh_backend_event *event, fh_deadline deadline);
int fh_cpu_event_elapsed(struct fh_backend_event *start, struct fh_backend_event *end,
                         float *milliseconds);
void fh_cpu_event_destroy(struct fh_backend_event *event);
