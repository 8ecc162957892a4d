#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"
#include "base/compiler.h"
#include "command/command.h"

static const char usage[] =
    "Usage: foothill COMMAND [OPTION...]\n"
    "\n"
    "  check PROGRAM [ARG...]           run it, name its mistakes, and say which cards would run "
    "it\n"
    "        [--keep-going]             compute what the chip would refuse, to see every problem\n"
    "        [--report FILE]            write the verdict as JSON too\n"
    "        [--nan]                    say where NaN and infinity come from\n"
    "        [--suppress NAME,...]      hide findings\n"
    "  trace -o FILE PROGRAM [ARG...]   run it and write a trace for Perfetto; also --keep-going\n"
    "  ops [--json | --markdown]        list the operators, their dtypes and the cards' rules\n"
    "  ops --missing                    list those that the installed torch-npu calls in vain\n"
    "  info                             show the devices and paths, and diagnose PyTorch\n"
    "  selftest                         compare the back end's results with the CPU's plainest\n"
    "  flags [--cflags | --libs]        print what a C or C++ build needs\n"
    "  home                             print the toolkit's folder, which has set_env.sh\n"
    "\n"
    "  --soc NAME        the chip to present, such as Ascend910B3\n"
    "  --backend NAME    cpu or cuda\n"
    "  --help, --version\n";

static const struct command {
    const char *name;
    int (*run)(const struct options *options);
    const char *letters; /* of its own options */
    bool takes_program;
} commands[] = {
    {"check", check_program, "unkr", true}, {"trace", trace_program, "ok", true},
    {"ops", list_operators, "jmi", false},  {"info", show_info, "", false},
    {"flags", show_flags, "cl", false},     {"home", show_home, "", false},
    {"selftest", run_selftest, "", false},
};

static const struct option long_options[] = {
    {"soc", required_argument, NULL, 's'},
    {"backend", required_argument, NULL, 'b'},
    {"suppress", required_argument, NULL, 'u'},
    {"nan", no_argument, NULL, 'n'},
    {"output", required_argument, NULL, 'o'},
    {"json", no_argument, NULL, 'j'},
    {"markdown", no_argument, NULL, 'm'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'v'},
    {"keep-going", no_argument, NULL, 'k'},
    {"report", required_argument, NULL, 'r'},
    {"missing", no_argument, NULL, 'i'},
    {"cflags", no_argument, NULL, 'c'},
    {"libs", no_argument, NULL, 'l'},
    {0},
};

static int refuse(const char *problem, const char *word)
{
    fprintf(stderr, "foothill: %s%s\n\n%s", problem, word, usage);
    return BAD_USAGE;
}

int report_setting(void)
{
    const char *message = aclGetRecentErrMsg();
    fprintf(stderr, "foothill:%s\n", strchr(message, ' '));
    return BAD_USAGE;
}

static void add_suppressions(const char *names)
{
    const char *earlier = getenv("FOOTHILL_CHECK_SUPPRESS");
    char *all;
    if (asprintf(&all, "%s,%s", earlier ? earlier : "", names) < 0)
        return;
    setenv("FOOTHILL_CHECK_SUPPRESS", all, 1);
    free(all);
}

static void apply_option(int letter, struct options *options)
{
    if (letter == 's' || letter == 'b')
        setenv(letter == 's' ? "FOOTHILL_SOC" : "FOOTHILL_BACKEND", optarg, 1);
    else if (letter == 'u')
        add_suppressions(optarg);
    else if (letter == 'n')
        setenv("FOOTHILL_CHECK_NAN", "1", 1);
    else if (letter == 'k')
        setenv("FOOTHILL_KEEP_GOING", "1", 1);
    else if (letter == 'o' || letter == 'r')
        options->output = optarg;
    else if (letter == 'c' || letter == 'l')
        *(letter == 'c' ? &options->wants_cflags : &options->wants_libs) = true;
    else
        options->form = letter == 'j' ? AS_JSON : letter == 'i' ? AS_MISSING : AS_MARKDOWN;
}

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < FH_COUNT_OF(commands); i++)
        if (strcmp(name, commands[i].name) == 0)
            return &commands[i];
    return NULL;
}

static int run(int count, char **words)
{
    const struct command *command = count > 1 ? find_command(words[1]) : NULL;
    struct options options = {.form = AS_TEXT};
    optind = command ? 2 : 1;
    for (int first = optind, letter;
         (letter = getopt_long(count, words, "+ho:", long_options, NULL)) != -1; first = optind) {
        if (letter == 'h' || letter == 'v')
            return fputs(letter == 'h' ? usage : "foothill " FOOTHILL_VERSION "\n", stdout) < 0;
        if (letter == '?')
            return BAD_USAGE;
        if (!command)
            return refuse("the command must come before ", words[first]);
        if (letter != 's' && letter != 'b' && !strchr(command->letters, letter))
            return refuse("this command does not take ", words[first]);
        apply_option(letter, &options);
    }
    if (!command)
        return optind < count ? refuse("there is no command ", words[optind])
                              : refuse("a command is needed", "");
    if (command->takes_program != (optind < count))
        return command->takes_program ? refuse("a program to run is needed", "")
                                      : refuse("this command does not take ", words[optind]);
    options.program = words + optind;
    return command->run(&options);
}

int main(int count, char **words)
{
    words[0] = "foothill";
    int status = run(count, words);
    if (fflush(stdout) != 0) {
        perror("foothill");
        status = EXIT_FAILURE;
    }
    /* Without the destructors, which under FOOTHILL_CHECK=1 would report on this command. */
    _Exit(status);
}
