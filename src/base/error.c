#include "base/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_BYTES = 1024, LOG_BYTES = 4096 };

static _Thread_local struct {
    const char *call;
    unsigned calls_since_failure;
} current;
static _Thread_local int last_error;
static _Thread_local char log_text[LOG_BYTES];
static _Thread_local char taken_text[LOG_BYTES];

static bool is_forked_child;

void (*fh_failure_observer)(int code);

int fh_enter(const char *call)
{
    current.call = call;
    current.calls_since_failure++;
    if (is_forked_child)
        return FH_FAIL(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                       "this process was forked after aclInit, and the runtime's threads did not "
                       "come with it; fork before the first aclInit, or start a new program");
    return 0;
}

bool fh_is_forked_child(void)
{
    return is_forked_child;
}

static void mark_forked_child(void)
{
    is_forked_child = true;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, mark_forked_child);
}

void fh_refuse_forked_children(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
}

/* When the log is full, the oldest messages are dropped whole. */
static void prepend_to_log(const char *message)
{
    size_t length = strlen(message);
    size_t kept = strlen(log_text);
    if (length + kept + 2 > LOG_BYTES) {
        const char *cut = memrchr(log_text, '\n', LOG_BYTES - length - 2);
        kept = cut ? (size_t)(cut - log_text) : 0;
    }
    memmove(log_text + length + 1, log_text, kept);
    log_text[length + 1 + kept] = '\0';
    memcpy(log_text, message, length + 1);
    if (kept > 0)
        log_text[length] = '\n';
}

/* Clients learn what the runtime has by calls that fail, and never fetch those messages. */
static bool answers_a_probe(const char *message, size_t length)
{
    static const long codes[] = {ACL_ERROR_RT_CONTEXT_NULL, ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                                 ACL_ERROR_REPEAT_INITIALIZE, ACL_ERROR_UNINITIALIZE,
                                 ACL_ERROR_RT_MEMORY_ALLOCATION};
    const char *number = memrchr(message, ' ', length);
    long code = number ? strtol(number, NULL, 10) : 0;
    for (size_t i = 0; i < FH_COUNT_OF(codes); i++)
        if (code == codes[i])
            return true;
    return false;
}

static void drop_answers_to_probes(void)
{
    char *end = log_text;
    for (const char *line = log_text, *next; *line; line = next) {
        size_t length = strcspn(line, "\n");
        next = line + length + (line[length] != '\0');
        if (!answers_a_probe(line, length))
            end = (char *)memmove(end, line, (size_t)(next - line)) + (next - line);
    }
    end[end > log_text && end[-1] == '\n' ? -1 : 0] = '\0';
}

void fh_report(int code, const char *format, ...)
{
    char cause[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    char message[MESSAGE_BYTES + 128];
    snprintf(message, sizeof message, "%s: %s (error %d)", fh_current_call(), cause, code);
    if (current.calls_since_failure > 1) /* so the program has gone on from the earlier ones */
        drop_answers_to_probes();
    current.calls_since_failure = 0;
    prepend_to_log(message);
    last_error = code;
    if (fh_failure_observer)
        fh_failure_observer(code);
}

const char *fh_take_messages(void)
{
    if (log_text[0] == '\0')
        return NULL;
    memcpy(taken_text, log_text, LOG_BYTES);
    log_text[0] = '\0';
    return taken_text;
}

int fh_take_last_error(void)
{
    int code = last_error;
    last_error = 0;
    return code;
}

int fh_last_error(void)
{
    return last_error;
}

const char *fh_current_call(void)
{
    return current.call ? current.call : "Foothill";
}

const char *fh_latest_message(void)
{
    return log_text;
}
