#include "check/sites.h"

#include <backtrace.h>
#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "check/python.h"

enum { MOST_FRAMES = 24 };

struct fh_site {
    const char *call;
    const struct fh_python_stack *python;
    void *frames[MOST_FRAMES]; /* NULL past the last */
};

static int compare_sites(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct fh_site));
}

/* Whether a return address is in one of our libraries. */
static bool is_ours(void *frame)
{
    static const char *const names[] = {"libascendcl.so", "libnnopbase.so", "libopapi.so",
                                        "libhccl.so", "libhcomm.so"};
    Dl_info place;
    if (!dladdr(frame, &place))
        return false;
    for (size_t i = 0; i < FH_COUNT_OF(names); i++)
        if (strcmp(basename(place.dli_fname), names[i]) == 0)
            return true;
    return false;
}

/* A stack as captured, and the site that it is once our own frames are off. */
struct capture {
    struct fh_site stack;
    const struct fh_site *site;
};

static void *captures, *sites;

static void *keep(const void *key, size_t bytes, void **tree)
{
    void **found = tfind(key, tree, compare_sites);
    if (found)
        return *found;
    void *copy = malloc(bytes);
    if (copy && tsearch(memcpy(copy, key, bytes), tree, compare_sites))
        return copy;
    free(copy);
    return NULL;
}

static const struct fh_site *callers_part(const struct fh_site *stack)
{
    int first = 0;
    /* A sanitizer puts a frame of its own first. */
    while (first < MOST_FRAMES && (first == 0 || is_ours(stack->frames[first])))
        first++;
    struct fh_site site = {stack->call, stack->python, {NULL}};
    memcpy(site.frames, stack->frames + first, (MOST_FRAMES - first) * sizeof(void *));
    return keep(&site, sizeof site, &sites);
}

static int (*unwind)(void **frames, int most) = backtrace;

/* libunwind remembers the size of each frame, which makes it many times quicker than glibc. It is
 * not linked, since it would then also replace the unwinder of the program's exceptions. */
void fh_find_unwinder(void)
{
    void *library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL),
         *function = library ? dlsym(library, "unw_backtrace") : NULL;
    if (function)
        memcpy(&unwind, &function, sizeof function);
}

static const struct fh_site *capture_site(bool needs_frames)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    struct capture key = {{fh_current_call(), fh_python_stack_of_call(), {NULL}}, NULL};
    /* Under PyTorch, the lines of Python say all that a user can act on. */
    if (!fh_is_under_pytorch || (!key.stack.python && needs_frames))
        unwind(key.stack.frames, MOST_FRAMES);
    pthread_mutex_lock(&lock);
    struct capture *capture = keep(&key, sizeof key, &captures);
    if (capture && !capture->site)
        capture->site = callers_part(&capture->stack);
    const struct fh_site *site = capture ? capture->site : NULL;
    pthread_mutex_unlock(&lock);
    return site;
}

const struct fh_site *fh_this_site(void)
{
    return capture_site(true);
}

const struct fh_site *fh_this_site_of_a_life(void)
{
    static _Thread_local const struct fh_site *latest;
    if (!fh_is_under_pytorch || !latest || latest->call != fh_current_call())
        latest = capture_site(false);
    return latest;
}

const char *fh_call_at(const struct fh_site *site)
{
    return site ? site->call : "a call";
}

struct printing {
    bool has_line, has_reached_main;
    const char *symbol;
    FILE *to;
};

static void print_function(struct printing *printing, const char *function)
{
    /* Only a program that has C++ names has the library that reads them. */
    char *(*demangle)(const char *, char *, size_t *, int *) =
        dlsym(RTLD_DEFAULT, "__cxa_demangle");
    char *plain =
        demangle && strncmp(function, "_Z", 2) == 0 ? demangle(function, NULL, NULL, NULL) : NULL;
    /* PyTorch's templates have names of thousands of characters. */
    enum { LONGEST_NAME = 160 };
    const char *name = plain ? plain : function;
    fprintf(printing->to, "    at %.*s%s", LONGEST_NAME, name,
            strlen(name) > LONGEST_NAME ? "..." : "");
    free(plain);
    printing->has_reached_main = strcmp(function, "main") == 0;
}

static int print_line(void *data, uintptr_t address, const char *file, int line,
                      const char *function)
{
    (void)address;
    struct printing *printing = data;
    if (file && function) {
        print_function(printing, function);
        fprintf(printing->to, " (%s:%d)\n", file, line);
        printing->has_line = true;
    }
    return 0;
}

static void note_symbol(void *data, uintptr_t address, const char *name, uintptr_t start,
                        uintptr_t size)
{
    (void)address, (void)start, (void)size;
    ((struct printing *)data)->symbol = name;
}

/* A program with no debug information is no failure. */
static void ignore_failure(void *data, const char *message, int code)
{
    (void)data, (void)message, (void)code;
}

/* libbacktrace's state serves one thread at a time. */
static pthread_mutex_t state_lock = PTHREAD_MUTEX_INITIALIZER;
static struct backtrace_state *state;

static void lock_state(void)
{
    pthread_mutex_lock(&state_lock);
    if (!state)
        state = backtrace_create_state(NULL, false, ignore_failure, NULL);
}

void fh_print_stack(FILE *to, const struct fh_site *site)
{
    /* Between the client's call and its user's line are only the client and the interpreter. */
    int shown = site->python ? 1 : MOST_FRAMES;
    lock_state();
    for (int i = 0; state && i < shown && site->frames[i]; i++) {
        uintptr_t call = (uintptr_t)site->frames[i] - 1;
        struct printing printing = {.to = to};
        Dl_info place;
        backtrace_pcinfo(state, call, print_line, ignore_failure, &printing);
        if (!printing.has_line && dladdr((void *)call, &place)) {
            backtrace_syminfo(state, call, note_symbol, ignore_failure, &printing);
            print_function(&printing, printing.symbol ? printing.symbol : "?");
            fprintf(to, " (%s+0x%tx)\n", place.dli_fname, (char *)call - (char *)place.dli_fbase);
        }
        if (printing.has_reached_main)
            break;
    }
    pthread_mutex_unlock(&state_lock);
    if (site->python)
        fputs(fh_python_stack_text(site->python), to);
}

static int keep_line(void *data, uintptr_t address, const char *file, int number,
                     const char *function)
{
    (void)address, (void)function;
    struct fh_line *line = data;
    if (file) {
        snprintf(line->file, sizeof line->file, "%s", file);
        line->number = number;
    }
    return file != NULL;
}

void fh_find_lines(const struct fh_site *site, struct fh_line *line, struct fh_line *library_line)
{
    Dl_info place;
    if (!site)
        return;
    if (site->python) {
        *line = *fh_python_line(site->python);
        *library_line = *fh_python_library_line(site->python);
        return;
    }
    char *call = site->frames[0] ? (char *)site->frames[0] - 1 : NULL;
    lock_state();
    if (state && call)
        backtrace_pcinfo(state, (uintptr_t)call, keep_line, ignore_failure, line);
    pthread_mutex_unlock(&state_lock);
    if (!line->file[0] && call && dladdr(call, &place))
        snprintf(line->file, sizeof line->file, "%s+0x%tx", place.dli_fname,
                 call - (char *)place.dli_fbase);
}

struct symbol {
    void *frame;
    const char *name;
};

static int compare_symbols(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(void *));
}

/* dladdr searches all of a library's symbols, so its answers are kept. */
static const char *symbol_at(void *frame)
{
    static void *symbols;
    struct symbol **found = tfind(&frame, &symbols, compare_symbols);
    if (found)
        return (*found)->name;
    Dl_info place;
    const char *name = dladdr((char *)frame - 1, &place) ? place.dli_sname : NULL;
    struct symbol *kept = malloc(sizeof *kept);
    if (kept)
        *kept = (struct symbol){frame, name};
    if (kept && !tsearch(kept, &symbols, compare_symbols))
        free(kept);
    return name;
}

int fh_find_callers(const char *names[FH_MOST_CALLERS])
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    void *frames[FH_MOST_CALLERS];
    int depth = unwind(frames, FH_MOST_CALLERS), count = 0;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < depth; i++)
        if ((names[count] = symbol_at(frames[i])))
            count++;
    pthread_mutex_unlock(&lock);
    return count;
}
