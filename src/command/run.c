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
#include "command/toolkit.h"
#include "command/verdict.h"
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

/* False if it could not start. */
static bool run_program(char **program, int *status)
{
    choose_this_toolkit();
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

/* Zeroed memory that the program's processes find by the path in `variable`, since a launcher in
 * between may close what it inherits. NULL after a failure. */
static const void *share(const char *variable, size_t bytes)
{
    int file = memfd_create(variable, MFD_CLOEXEC);
    void *memory = file < 0 || ftruncate(file, (off_t)bytes) != 0
                       ? MAP_FAILED
                       : mmap(NULL, bytes, PROT_READ, MAP_SHARED, file, 0);
    struct fh_text path = {""};
    fh_append(&path, "/proc/%d/fd/%d", getpid(), file);
    setenv(variable, path.chars, 1);
    return memory == MAP_FAILED ? NULL : memory;
}

static int give_verdict(struct verdict *verdict, FILE *report, const char *report_path)
{
    const struct fh_remarks *run = verdict->run;
    /* The program may have chosen its chip itself. */
    if (run->chip[0] && setenv("FOOTHILL_SOC", run->chip, 1) == 0)
        fh_choose_chip(&verdict->chosen);
    if (!reach_verdict(verdict))
        return fail("the verdict");
    const struct chip_verdict *own = &verdict->chips[__builtin_ctz(verdict->chosen->family)];
    if (run->calls > 0 || verdict->count > 0 || !own->has_room)
        print_verdict(stderr, verdict);
    errno = ENOMEM;
    bool is_reported = !report || (write_report(report, verdict) && !ferror(report));
    free(verdict->items);
    if ((report && fclose(report) != 0) || !is_reported)
        return fail(report_path);
    return verdict->has_errors || run->own_chip_fails || !own->has_room ? EXIT_FAILURE
                                                                        : verdict->program_status;
}

/* Before the run, so that a path that cannot be written costs no time. */
static FILE *open_report(const char *path)
{
    char *sample = fh_json_string("");
    bool has_json = sample;
    free(sample);
    FILE *report = has_json ? fopen(path, "we") : NULL;
    if (!has_json)
        fputs("foothill: --report needs Jansson; on Debian and Ubuntu, install libjansson-dev, and "
              "build Foothill again\n",
              stderr);
    else if (!report)
        fail(path);
    return report;
}

int check_program(const struct options *options)
{
    const struct fh_config *config;
    if (fh_get_config(&config) != 0 || fh_read_suppressions() != 0)
        return report_setting();
    const struct fh_tally *tally = share(FH_TALLY_VARIABLE, sizeof *tally);
    struct verdict verdict = {share(FH_REMARKS_VARIABLE, sizeof *verdict.run),
                              .chosen = config->chip};
    if (!tally || !verdict.run)
        return fail("shared memory");
    FILE *report = options->output ? open_report(options->output) : NULL;
    if (options->output && !report)
        return BAD_USAGE;
    setenv("FOOTHILL_CHECK", "1", 1);
    /* The wheel's pool would hide the bounds and the lives of its tensors, and their peak. */
    setenv("PYTORCH_NO_NPU_MEMORY_CACHING", "1", 0);

    bool has_run = run_program(options->program, &verdict.program_status);
    if (has_run && tally->processes == 0)
        fputs("foothill: the program never loaded Foothill's libraries, so nothing was checked\n",
              stderr);
    verdict.has_errors = has_run && fh_print_summary(tally);
    return give_verdict(&verdict, report, options->output);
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
