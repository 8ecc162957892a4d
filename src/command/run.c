/* The commands that run a program. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check/findings.h"
#include "command/command.h"
#include "runtime/backends.h"
#include "runtime/config.h"
#include "runtime/trace.h"

/* As a shell has them. */
enum { CANNOT_RUN = 126, NOT_FOUND = 127, KILLED = 128 };

static volatile pid_t child;

/* A terminal sends its signals to the program as well. This command stays to report. */
static void pass_on(int number, siginfo_t *info, void *context)
{
    (void)context;
    if (child > 0 && info->si_code != SI_KERNEL)
        kill(child, number);
}

static int fail(const char *subject)
{
    fprintf(stderr, "foothill: %s: %s\n", subject, strerror(errno));
    return BAD_USAGE;
}

/* So that a binary linked against another toolkit loads this one. */
static void put_libraries_first(void)
{
    const char *others = getenv("LD_LIBRARY_PATH");
    char *own = fh_path_beside_library(""), *all;
    if (own && asprintf(&all, others && *others ? "%s:%s" : "%s", own, others) >= 0) {
        setenv("LD_LIBRARY_PATH", all, 1);
        free(all);
    }
    free(own);
}

/* False if it could not start. */
static bool run_program(char **program, int *status)
{
    put_libraries_first();
    struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    pid_t started;
    errno = posix_spawnp(&started, program[0], NULL, NULL, program, environ);
    if (errno != 0) {
        *status = errno == ENOENT ? NOT_FOUND : CANNOT_RUN;
        bool is_here = !strchr(program[0], '/') && errno == ENOENT;
        fail(program[0]);
        if (is_here && access(program[0], X_OK) == 0)
            fprintf(stderr, "foothill: for the one in this directory, write ./%s\n", program[0]);
        return false;
    }
    child = started;
    int ending = 0;
    waitpid(started, &ending, 0);
    if (WIFSIGNALED(ending))
        fprintf(stderr, "foothill: the program ended with signal %d (%s)\n", WTERMSIG(ending),
                strsignal(WTERMSIG(ending)));
    *status = WIFSIGNALED(ending) ? KILLED + WTERMSIG(ending) : WEXITSTATUS(ending);
    return true;
}

int check_program(const struct options *options)
{
    const struct fh_config *config;
    if (fh_get_config(&config) != 0 || fh_read_suppressions() != 0)
        return report_setting();
    /* By a path, since a launcher in between may close what it inherits. */
    int file = memfd_create("foothill-tally", MFD_CLOEXEC);
    struct fh_tally *tally = file < 0 || ftruncate(file, sizeof *tally) != 0
                                 ? MAP_FAILED
                                 : mmap(NULL, sizeof *tally, PROT_READ, MAP_SHARED, file, 0);
    if (tally == MAP_FAILED)
        return fail("shared memory");
    struct fh_text path = {""};
    fh_append(&path, "/proc/%d/fd/%d", getpid(), file);
    setenv(FH_TALLY_VARIABLE, path.chars, 1);
    setenv("FOOTHILL_CHECK", "1", 1);

    int status;
    if (!run_program(options->program, &status))
        return status;
    if (tally->processes == 0)
        fputs("foothill: the program never loaded Foothill's libraries, so nothing was checked\n",
              stderr);
    return fh_print_summary(tally) ? EXIT_FAILURE : status;
}

/* If there is no room for the end, it takes the place of the last event, and this still fails. */
static bool end_trace(const char *path)
{
    static const char ending[] = "\n]}\n";
    const ssize_t length = sizeof ending - 1;
    int file = open(path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return false;
    off_t size = lseek(file, 0, SEEK_END);
    errno = ENOSPC;
    if (write(file, ending, length) == length)
        return close(file) == 0;
    int cause = errno;
    char tail[FH_LONGEST_EVENT];
    off_t start = size > FH_LONGEST_EVENT ? size - FH_LONGEST_EVENT : 0;
    ssize_t count = pread(file, tail, (size_t)(size - start), start);
    const char *line = count > 0 ? memrchr(tail, '\n', (size_t)count) : NULL;
    if (line && line > tail && line[-1] == ',' &&
        pwrite(file, ending, length, start + (line - 1 - tail)) == length &&
        ftruncate(file, start + (line - 1 - tail) + length) != 0)
        cause = errno;
    close(file);
    errno = cause;
    return false;
}

int trace_program(const struct options *options)
{
    const struct fh_config *config;
    if (!options->output) {
        fputs("foothill: trace needs -o FILE\n", stderr);
        return BAD_USAGE;
    }
    if (fh_get_config(&config) != 0)
        return report_setting();
    FILE *file = fopen(options->output, "we");
    char path[PATH_MAX];
    if (!file)
        return fail(options->output);
    fputs("{\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":0,\"args\":{"
          "\"name\":\"Foothill\"}}",
          file);
    if (fclose(file) != 0 || !realpath(options->output, path))
        return fail(options->output);
    setenv(FH_TRACE_VARIABLE, path, 1);

    int status;
    run_program(options->program, &status);
    return end_trace(path) ? status : fail(options->output);
}
