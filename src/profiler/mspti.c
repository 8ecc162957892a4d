/*
 * libmspti.so, through which torch.profiler gets the times of kernels. No header declares it, and
 * it has only what the torch-npu wheel calls. A call's work on a stream counts as one kernel.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl_base.h"
#include "runtime/trace.h"

enum result { SUCCESS, INVALID_PARAMETER, MULTIPLE_SUBSCRIBERS, MAX_LIMIT_REACHED };
enum kind { KERNEL = 2, EXTERNAL_CORRELATION = 8 };

struct __attribute__((packed)) kernel {
    enum kind kind;
    uint64_t start, end;
    uint32_t device, stream;
    uint64_t correlation;
    const char *type, *name;
};

struct __attribute__((packed)) correlation {
    enum kind kind;
    int external_kind;
    uint64_t external, correlation;
};

/* Each activity is one record of each kind. */
struct __attribute__((packed)) records {
    struct kernel kernel;
    struct correlation correlation;
};

typedef void (*request_buffer)(uint8_t **buffer, size_t *size, size_t *most_records);
typedef void (*complete_buffer)(uint8_t *buffer, size_t size, size_t used);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static request_buffer request;
static complete_buffer complete;
static bool is_recording;

ACL_FUNC_VISIBILITY enum result msptiSubscribe(void **subscriber)
{
    if (!subscriber)
        return INVALID_PARAMETER;
    *subscriber = &lock;
    return SUCCESS;
}

ACL_FUNC_VISIBILITY enum result msptiUnsubscribe(const void *subscriber)
{
    return subscriber == &lock ? SUCCESS : INVALID_PARAMETER;
}

ACL_FUNC_VISIBILITY enum result msptiActivityRegisterCallbacks(request_buffer requested,
                                                               complete_buffer completed)
{
    if (!requested || !completed)
        return INVALID_PARAMETER;
    pthread_mutex_lock(&lock);
    request = requested;
    complete = completed;
    pthread_mutex_unlock(&lock);
    return SUCCESS;
}

/* Copies and collectives come as kernels, so their own kinds have no records. */
ACL_FUNC_VISIBILITY enum result msptiActivityEnable(enum kind kind)
{
    pthread_mutex_lock(&lock);
    if (kind == KERNEL && !is_recording)
        is_recording = fh_start_activities() == 0;
    enum result result = kind != KERNEL || is_recording ? SUCCESS : MULTIPLE_SUBSCRIBERS;
    pthread_mutex_unlock(&lock);
    return result;
}

ACL_FUNC_VISIBILITY enum result msptiActivityDisable(enum kind kind)
{
    size_t count;
    pthread_mutex_lock(&lock);
    if (kind == KERNEL && is_recording) {
        fh_flush_tracks();
        fh_stop_activities();
        free(fh_take_activities(&count));
        is_recording = false;
    }
    pthread_mutex_unlock(&lock);
    return SUCCESS;
}

ACL_FUNC_VISIBILITY bool msptiActivityIsEnabled(enum kind kind)
{
    pthread_mutex_lock(&lock);
    bool is_enabled = is_recording && (kind == KERNEL || kind == EXTERNAL_CORRELATION);
    pthread_mutex_unlock(&lock);
    return is_enabled;
}

/* Fills one buffer, and returns how many activities fitted. */
static size_t deliver(const struct fh_activity *items, size_t count)
{
    static uint64_t serial;
    uint8_t *buffer = NULL;
    size_t size = 0, done = 0;
    request(&buffer, &size, &(size_t){0});
    for (; buffer && done < count && (done + 1) * sizeof(struct records) <= size; done++) {
        const struct fh_activity *each = &items[done];
        serial++;
        struct records records = {{KERNEL, (uint64_t)each->start, (uint64_t)each->end,
                                   (uint32_t)each->device, (uint32_t)each->stream, serial,
                                   each->call, each->call},
                                  {EXTERNAL_CORRELATION, 0, each->correlation, serial}};
        memcpy(buffer + done * sizeof records, &records, sizeof records);
    }
    if (buffer)
        complete(buffer, size, done * sizeof(struct records));
    return done;
}

ACL_FUNC_VISIBILITY enum result msptiActivityFlushAll(void)
{
    size_t count = 0, done = 0;
    pthread_mutex_lock(&lock);
    fh_flush_tracks();
    struct fh_activity *items = is_recording && request ? fh_take_activities(&count) : NULL;
    for (size_t part = 1; done < count && part > 0; done += part)
        part = deliver(items + done, count - done);
    pthread_mutex_unlock(&lock);
    free(items);
    return done == count ? SUCCESS : MAX_LIMIT_REACHED;
}

/* `*record` starts as NULL. */
ACL_FUNC_VISIBILITY enum result msptiActivityGetNextRecord(uint8_t *buffer, size_t used,
                                                           void **record)
{
    if (!buffer || !record)
        return INVALID_PARAMETER;
    uint8_t *next = buffer;
    if (*record)
        next = (uint8_t *)*record + (*(enum kind *)*record == KERNEL ? sizeof(struct kernel)
                                                                     : sizeof(struct correlation));
    if (next >= buffer + used)
        return MAX_LIMIT_REACHED;
    *record = next;
    return SUCCESS;
}

/* PyTorch pushes a number for each of its operators that is under way. */
enum { MOST_DEPTH = 256 };
static _Thread_local uint64_t outer[MOST_DEPTH];
static _Thread_local int depth;

ACL_FUNC_VISIBILITY enum result msptiActivityPushExternalCorrelationId(int kind, uint64_t id)
{
    (void)kind;
    if (depth == MOST_DEPTH)
        return MAX_LIMIT_REACHED;
    outer[depth++] = fh_swap_correlation(id);
    return SUCCESS;
}

ACL_FUNC_VISIBILITY enum result msptiActivityPopExternalCorrelationId(int kind, uint64_t *id)
{
    (void)kind;
    if (depth == 0 || !id)
        return INVALID_PARAMETER;
    *id = fh_swap_correlation(outer[--depth]);
    return SUCCESS;
}
