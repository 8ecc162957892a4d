#include "check/handles.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/invariant.h"
#include "base/pool.h"
#include "check/sites.h"

enum { REMEMBERED = 16384 };

struct record {
    const void *handle;
    const char *noun;
    struct fh_life life;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table {
    struct record *by_slot;
    size_t size;
} live[FH_KIND_END];
static struct record dead[REMEMBERED];
static size_t deaths;

static size_t slot_of(const void *handle)
{
    return (uintptr_t)handle % (1U << FH_GENERATION_SHIFT) >> FH_SLOT_SHIFT;
}

static struct record *find_live(const struct table *table, const void *handle)
{
    size_t slot = slot_of(handle);
    return slot < table->size && table->by_slot[slot].handle == handle ? &table->by_slot[slot]
                                                                       : NULL;
}

static void began(const struct fh_pool *pool, const void *handle)
{
    struct record record = {handle, pool->noun, {fh_this_site_of_a_life(), NULL}};
    FH_ASSERT(pool->kind < FH_KIND_END);
    struct table *table = &live[pool->kind];
    size_t slot = slot_of(handle);
    pthread_mutex_lock(&lock);
    if (slot >= table->size) {
        size_t size = 2 * slot + 1;
        struct record *grown = reallocarray(table->by_slot, size, sizeof *grown);
        if (grown) {
            memset(grown + table->size, 0, (size - table->size) * sizeof *grown);
            *table = (struct table){grown, size};
        }
    }
    if (slot < table->size)
        table->by_slot[slot] = record;
    pthread_mutex_unlock(&lock);
}

static void ended(const struct fh_pool *pool, const void *handle)
{
    const struct fh_site *site = fh_this_site_of_a_life();
    pthread_mutex_lock(&lock);
    struct record *record = find_live(&live[pool->kind], handle);
    if (record) {
        record->life.ended = site;
        dead[deaths++ % REMEMBERED] = *record;
        record->handle = NULL;
    }
    pthread_mutex_unlock(&lock);
}

void fh_watch_handles(void (*missed)(const void *handle))
{
    static struct fh_pool_observer observer = {began, ended, NULL};
    observer.missed = missed;
    fh_pool_observer = &observer;
}

struct fh_life fh_life_of_handle(const void *handle)
{
    const struct record *record = NULL;
    pthread_mutex_lock(&lock);
    for (int kind = 0; handle && !record && kind < FH_KIND_END; kind++)
        record = find_live(&live[kind], handle);
    for (size_t i = 0; handle && !record && i < REMEMBERED; i++)
        record = dead[i].handle == handle ? &dead[i] : NULL;
    struct fh_life life = record ? record->life : (struct fh_life){NULL, NULL};
    pthread_mutex_unlock(&lock);
    return life;
}

static int compare_leaks(const void *left, const void *right)
{
    const struct fh_leak *a = left, *b = right;
    return (a->site > b->site) - (a->site < b->site);
}

void fh_report_leaks(struct fh_leak *leaks, size_t count)
{
    qsort(leaks, count, sizeof *leaks, compare_leaks);
    for (size_t first = 0, end = 0; first < count; first = end) {
        int64_t bytes = 0;
        for (; end < count && leaks[end].site == leaks[first].site; end++)
            bytes += leaks[end].bytes;
        struct fh_witness witnesses[] = {{"Made by", leaks[first].site}, {0}};
        const char *plural = end - first > 1 ? "s" : "";
        if (bytes > 0)
            fh_find(FH_LEAK, NULL, witnesses,
                    "%" PRId64 " bytes in %zu allocation%s were never freed.", bytes, end - first,
                    plural);
        else
            fh_find(FH_LEAK, NULL, witnesses, "%zu %s%s never got destroyed.", end - first,
                    leaks[first].noun, plural);
    }
}

/* Default contexts and streams are not the program's to destroy. */
static bool is_programs_own(int kind, const struct record *record)
{
    const char *call = fh_call_at(record->life.began);
    return strcmp(call, "aclrtSetDevice") != 0 &&
           (kind != FH_KIND_STREAM || strcmp(call, "aclrtCreateContext") != 0);
}

void fh_report_leaked_handles(void)
{
    pthread_mutex_lock(&lock);
    for (int kind = 0; kind < FH_KIND_END; kind++) {
        struct fh_leak *leaks = calloc(live[kind].size + 1, sizeof *leaks);
        if (!leaks)
            continue;
        size_t count = 0;
        for (size_t slot = 0; slot < live[kind].size; slot++) {
            const struct record *record = &live[kind].by_slot[slot];
            if (record->handle && is_programs_own(kind, record))
                leaks[count++] = (struct fh_leak){record->life.began, record->noun, 0};
        }
        fh_report_leaks(leaks, count);
        free(leaks);
    }
    pthread_mutex_unlock(&lock);
}
