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

enum { MOST_FRAMES = 64, MOST_SHOWN = 8 };

struct fh_python_stack {
    size_t depth;
    struct frame {
        void *code;
        intptr_t line;
    } frames[MOST_FRAMES]; /* innermost first */
    struct description {
        char *text;
        struct fh_line own, library;
    } * description;
};

bool fh_follows_python, fh_is_under_pytorch, fh_wheel_has_no_pool;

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

static bool is_pytorchs(const char *path)
{
    return strstr(path, "-packages/torch/") || strstr(path, "-packages/torch_npu/");
}

static bool is_installed(const char *path)
{
    return strstr(path, "-packages/") || strstr(path, "/lib/python3") ||
           strncmp(path, "<frozen", strlen("<frozen")) == 0;
}

static void note_line(struct fh_line *line, const char *path, intptr_t number)
{
    if (line->file[0])
        return;
    snprintf(line->file, sizeof line->file, "%s", path);
    line->number = (int)number;
}

/* PyTorch's own frames stand between all the others, so only the innermost is shown. */
static struct description *describe(const struct fh_python_stack *stack)
{
    struct description *own = calloc(1, sizeof *own);
    struct fh_line innermost = {"", 0};
    size_t length;
    FILE *file = own ? open_memstream(&own->text, &length) : NULL;
    for (size_t i = 0, shown = 0; file && i < stack->depth; i++) {
        const struct frame *frame = &stack->frames[i];
        void *path = bytes_of(frame->code, "co_filename"), *name = bytes_of(frame->code, "co_name");
        const char *chars = path && name ? python.chars_of(path) : NULL;
        if (chars && (i == 0 || !is_pytorchs(chars)) && shown++ < MOST_SHOWN)
            fprintf(file, "    at %s (%s:%d)\n", python.chars_of(name), chars, (int)frame->line);
        if (chars)
            note_line(&innermost, chars, frame->line);
        if (chars && !own->own.file[0] && !is_pytorchs(chars) &&
            (!is_installed(chars) || strstr(chars, "-packages/")))
            note_line(is_installed(chars) ? &own->library : &own->own, chars, frame->line);
        python.drop(path);
        python.drop(name);
    }
    if (!file)
        return own;
    fclose(file);
    if (!own->own.file[0]) {
        own->own = own->library.file[0] ? own->library : innermost;
        own->library.file[0] = '\0';
    }
    return own;
}

static int compare_stacks(const void *a, const void *b)
{
    const struct fh_python_stack *left = a, *right = b;
    return left->depth != right->depth
               ? (int)left->depth - (int)right->depth
               : memcmp(left->frames, right->frames, left->depth * sizeof *left->frames);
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
    for (size_t i = 0; !found && kept && i < kept->depth; i++)
        python.keep(kept->frames[i].code);
    if (!found && kept)
        kept->description = describe(kept);
    pthread_mutex_unlock(&lock);
    return kept;
}

static const struct fh_python_stack *walk(void *thread)
{
    /* Autograd's threads have no frames. They work for whoever called backward(), which launched
     * the last operator that had some. */
    static _Atomic(const struct fh_python_stack *) latest;
    struct fh_python_stack stack;
    void *frame = python.frame_of(thread);
    if (!frame)
        return latest;
    for (stack.depth = 0; frame && stack.depth < MOST_FRAMES; stack.depth++) {
        size_t i = stack.depth;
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

static const struct description *description_of(const struct fh_python_stack *stack)
{
    static const struct description none;
    return stack->description ? stack->description : &none;
}

const char *fh_python_stack_text(const struct fh_python_stack *stack)
{
    return description_of(stack)->text ? description_of(stack)->text : "";
}

const struct fh_line *fh_python_line(const struct fh_python_stack *stack)
{
    return &description_of(stack)->own;
}

const struct fh_line *fh_python_library_line(const struct fh_python_stack *stack)
{
    return &description_of(stack)->library;
}
