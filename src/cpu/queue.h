/* The CPU back end's queues and markers. plan/backend.h describes each function. */
#pragma once

#include "plan/backend.h"

int fh_cpu_queue_create(int device, const struct fh_queue_owner *owner, struct fh_queue **queue);
void fh_cpu_queue_destroy(struct fh_queue *queue);
int fh_cpu_queue_wait(struct fh_queue *queue, fh_deadline deadline);
void fh_cpu_queue_throttle(struct fh_queue *queue);

int fh_cpu_submit_steps(struct fh_queue *queue, const struct fh_plan *plans, int count,
                        uint64_t launch);
int fh_cpu_submit_wait(struct fh_queue *queue, struct fh_marker *marker);
int fh_cpu_submit_call(struct fh_queue *queue, void (*function)(void *), void *data,
                       bool holds_queue);
int fh_cpu_submit_marker(struct fh_queue *queue, struct fh_marker **marker);

int fh_cpu_marker_wait(struct fh_marker *marker, fh_deadline deadline);
int fh_cpu_marker_elapsed(struct fh_marker *start, struct fh_marker *end, float *milliseconds);
void fh_cpu_marker_destroy(struct fh_marker *marker);
