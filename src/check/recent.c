#include "check/recent.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char kept[4096];

void fh_keep_recent_finding(const char *title, const char *text, const char *cure)
{
    char lines[sizeof kept / 2];
    snprintf(lines, sizeof lines, "[%s] %.1500s\n%s%.300s%s", title, text, *cure ? "  Cure: " : "",
             cure, *cure ? "\n" : "");
    pthread_mutex_lock(&lock);
    size_t used = strlen(kept), length = strlen(lines);
    if (used + length < sizeof kept && !strstr(kept, lines))
        memcpy(kept + used, lines, length + 1);
    pthread_mutex_unlock(&lock);
}

void fh_take_recent_findings(char *text, size_t size)
{
    pthread_mutex_lock(&lock);
    snprintf(text, size, "%s", kept);
    kept[0] = '\0';
    pthread_mutex_unlock(&lock);
}
