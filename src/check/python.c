#include "check/python.h"

#include <dlfcn.h>
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

enum { MOST_FRAMES = 32, MOST_SHOWN = 8 };

struct fh_python_stack {
    struct frame {
        void *code;
        intptr_t line;
    } frames[MOST_FRAMES]; /* innermost first, and then zeros */
    char *text;
};

/* From Python's stable interface, so that any 3.10 or later will do and no build needs it. */
static struct {
    int (*is_running)(void);
    void *(*this_thread)(void);
    int (*lock)(void);
    void (*unlock)(int state);
    void *(*frame_of)(void *thread), *(*caller_of)(void *frame), *(*code_of)(void *frame);
    int (*line_of)(void *frame);
    void *(*attribute)(void *object, const char *name), *(*as_bytes)(void *text);
    char *(*chars_of)(void *bytes);
    void (*keep)(void *object), (*drop)(void *object), (*clear_error)(void);
} python;
static bool has_python;

static _Thread_local struct {
    const char *call;
    const struct fh_python_stack *stack;
} current;

static void find_python(void)
{
    const struct {
        const char *name;
        void *function;
    } wanted[] = {
        {"Py_IsInitialized", &python.is_running},
        {"PyGILState_GetThisThreadState", &python.this_thread},
        {"PyGILState_Ensure", &python.lock},
        {"PyGILState_Release", &python.unlock},
        {"PyThreadState_GetFrame", &python.frame_of},
        {"PyFrame_GetBack", &python.caller_of},
        {"PyFrame_GetCode", &python.code_of},
        {"PyFrame_GetLineNumber", &python.line_of},
        {"PyObject_GetAttrString", &python.attribute},
        {"PyUnicode_EncodeFSDefault", &python.as_bytes},
        {"PyBytes_AsString", &python.chars_of},
        {"Py_IncRef", &python.keep},
        {"Py_DecRef", &python.drop},
        {"PyErr_Clear", &python.clear_error},
    };
    for (size_t i = 0; i < FH_COUNT_OF(wanted); i++) {
        void *address = dlsym(RTLD_DEFAULT, wanted[i].name);
        if (!address)
            return;
        memcpy(wanted[i].function, &address, sizeof address);
    }
    has_python = true;
}

/* The caller drops it. */
static void *bytes_of(void *code, const char *attribute)
{
    void *text = python.attribute(code, attribute), *bytes = text ? python.as_bytes(text) : NULL;
    python.drop(text);
    if (!bytes)
        python.clear_error();
    return bytes;
}

/* PyTorch's own frames stand between all the others, so only the innermost is shown. */
static char *describe(const struct fh_python_stack *stack)
{
    char *text = NULL;
    size_t length;
    FILE *file = open_memstream(&text, &length);
    for (int i = 0, shown = 0;
         file && i < MOST_FRAMES && stack->frames[i].code && shown < MOST_SHOWN; i++) {
        void *path = bytes_of(stack->frames[i].code, "co_filename"),
             *name = bytes_of(stack->frames[i].code, "co_name");
        if (path && name && (i == 0 || !strstr(python.chars_of(path), "-packages/torch"))) {
            fprintf(file, "    at %s (%s:%d)\n", python.chars_of(name), python.chars_of(path),
                    (int)stack->frames[i].line);
            shown++;
        }
        python.drop(path);
        python.drop(name);
    }
    if (file)
        fclose(file);
    return text;
}

static int compare_stacks(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(struct fh_python_stack, text));
}

/* It keeps the code objects alive, so that their addresses go on meaning them. */
static const struct fh_python_stack *keep(const struct fh_python_stack *stack)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *stacks;
    pthread_mutex_lock(&lock);
    struct fh_python_stack **found = tfind(stack, &stacks, compare_stacks),
                           *kept = found ? *found : malloc(sizeof *kept);
    if (!found && kept && !tsearch(memcpy(kept, stack, sizeof *kept), &stacks, compare_stacks)) {
        free(kept);
        kept = NULL;
    }
    for (int i = 0; !found && kept && i < MOST_FRAMES; i++)
        python.keep(kept->frames[i].code);
    if (!found && kept)
        kept->text = describe(kept);
    pthread_mutex_unlock(&lock);
    return kept;
}

static const struct fh_python_stack *walk(void *thread)
{
    /* Autograd's threads have no frames. They work for whoever called backward(), which launched
     * the last operator that had some. */
    static _Atomic(const struct fh_python_stack *) latest;
    struct fh_python_stack stack = {0};
    void *frame = python.frame_of(thread);
    if (!frame)
        return latest;
    for (int i = 0; frame && i < MOST_FRAMES; i++) {
        void *caller = python.caller_of(frame);
        stack.frames[i] = (struct frame){python.code_of(frame), python.line_of(frame)};
        python.drop(stack.frames[i].code); /* the running frame holds it */
        python.drop(frame);
        frame = caller;
    }
    python.drop(frame);
    const struct fh_python_stack *kept = keep(&stack);
    latest = kept;
    return kept;
}

FH_OFF_PATH const struct fh_python_stack *fh_find_python_stack(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_python);
    /* A thread that Python does not know must not take the GIL, whose holder may wait for it. */
    void *thread = has_python && python.is_running() ? python.this_thread() : NULL;
    const struct fh_python_stack *stack = NULL;
    if (thread) {
        int state = python.lock();
        stack = walk(thread);
        python.unlock(state);
    }
    fh_adopt_python_stack(stack);
    return stack;
}

void fh_adopt_python_stack(const struct fh_python_stack *stack)
{
    current.call = fh_current_call();
    current.stack = stack;
}

const struct fh_python_stack *fh_python_stack_of_call(void)
{
    return current.call == fh_current_call() ? current.stack : NULL;
}

const char *fh_python_stack_text(const struct fh_python_stack *stack)
{
    return stack->text ? stack->text : "";
}
