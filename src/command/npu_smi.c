/* npu-smi, in the layouts that launchers and installers parse. What a card alone has is NA. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"
#include "base/integers.h"
#include "runtime/config.h"

static const char usage[] = "Usage: npu-smi info [-l | -m]\n"
                            "       npu-smi info -t board|health -i ID [-c 0]\n"
                            "This is Foothill's npu-smi, which has nothing else.\n";

static const char rule[] = "+---------------------------+---------------+-----------------------"
                           "-----------------------------+",
                  heavy_rule[] = "+===========================+===============+================="
                                 "===================================+";

static int report_failure(void)
{
    fprintf(stderr, "npu-smi:%s\n", strchr(aclGetRecentErrMsg(), ' '));
    return EXIT_FAILURE;
}

static const char *short_name(const struct fh_config *config)
{
    return config->chip->name + strlen("Ascend");
}

static void print_row(const char *first, const char *second, const char *third)
{
    printf("| %-25s | %-13s | %-51s|\n", first, second, third);
}

/* ggml reads the third word of the seventh line. */
static int print_table(const struct fh_config *config)
{
    puts(rule);
    printf("| %-95s|\n%s\n", "npu-smi of Foothill, with no card   Version: " FOOTHILL_VERSION,
           rule);
    print_row("NPU   Name", "Health", "Power(W)    Temp(C)           Hugepages-Usage(page)");
    print_row("Chip", "Bus-Id", "AICore(%)   Memory-Usage(MB)  HBM-Usage(MB)");
    puts(heavy_rule);
    for (int device = 0; device < config->device_count; device++) {
        size_t free_bytes, bytes;
        if (aclrtSetDevice(device) != 0 || aclrtGetMemInfo(ACL_HBM_MEM, &free_bytes, &bytes) != 0)
            return report_failure();
        struct fh_text name = {""}, use = {""};
        fh_append(&name, "%-6d%s", device, short_name(config));
        fh_append(&use, "0           0    / 0          %-5zu/ %zu", (bytes - free_bytes) / FH_MIB,
                  bytes / FH_MIB);
        print_row(name.chars, "OK", "NA          NA                0    / 0");
        print_row("0", "NA", use.chars);
        puts(heavy_rule);
    }
    puts(rule);
    print_row("NPU     Chip", "Process id", "Process name             | Process memory(MB)");
    printf("%s\n| %-95s|\n%s\n", heavy_rule, "Foothill does not list processes", heavy_rule);
    return 0;
}

static void print_field(const char *name, const char *value)
{
    printf("\t%-31s: %s\n", name, value);
}

static void print_number(const char *name, long value)
{
    printf("\t%-31s: %ld\n", name, value);
}

static void print_list(const struct fh_config *config)
{
    print_number("Total Count", config->device_count);
    for (int device = 0; device < config->device_count; device++) {
        putchar('\n');
        print_number("NPU ID", device);
        print_number("Chip Count", 1);
    }
}

static void print_map(const struct fh_config *config)
{
    printf("\t%-31s%-31s%-31s%s\n", "NPU ID", "Chip ID", "Chip Logic ID", "Chip Name");
    for (int device = 0; device < config->device_count; device++)
        printf("\t%-31d%-31d%-31dAscend %s\n", device, 0, device, short_name(config));
}

/* Installers tell an A3 by its having an NPU name and no chip type. */
static void print_board(const struct fh_config *config)
{
    print_field("Product Name", "Foothill");
    if (config->chip->family == FH_ATLAS_A3) {
        print_field("Chip Name", "Ascend910");
        print_field("NPU Name", strchr(config->chip->name, '_') + 1);
    } else {
        print_field("Chip Type", "Ascend");
        print_field("Chip Name", short_name(config));
    }
}

static int print_topic(const struct fh_config *config, const char *topic, const char *id)
{
    char *end;
    long device = strtol(id, &end, 10);
    if (end == id || *end || device < 0 || device >= config->device_count) {
        fprintf(stderr, "npu-smi: -i is \"%s\"; it must be 0 to %d\n", id,
                config->device_count - 1);
        return EXIT_FAILURE;
    }
    print_number("NPU ID", device);
    print_number("Chip ID", 0);
    if (strcmp(topic, "board") == 0)
        print_board(config);
    else
        print_field("Health", "OK");
    return 0;
}

static int run(int count, char **words)
{
    const char *topic = NULL, *id = NULL;
    const struct fh_config *config;
    int form = 0;
    bool is_valid = count > 1 && strcmp(words[1], "info") == 0;
    optind = 2;
    for (int letter; is_valid && (letter = getopt(count, words, "+lmt:i:c:")) != -1;) {
        if (letter == 't' || letter == 'i')
            *(letter == 't' ? &topic : &id) = optarg;
        else if (letter == 'l' || letter == 'm')
            form = letter;
        else
            is_valid = letter == 'c' && strcmp(optarg, "0") == 0;
    }
    if (!is_valid || optind < count || !topic != !id ||
        (topic && (form || (strcmp(topic, "board") != 0 && strcmp(topic, "health") != 0)))) {
        fputs(usage, stderr);
        return 2;
    }
    /* The driver sees every card. */
    unsetenv("ASCEND_RT_VISIBLE_DEVICES");
    if (aclInit(NULL) != 0 || fh_get_config(&config) != 0)
        return report_failure();
    if (topic)
        return print_topic(config, topic, id);
    if (!form)
        return print_table(config);
    (form == 'l' ? print_list : print_map)(config);
    return 0;
}

int main(int count, char **words)
{
    int status = run(count, words);
    /* Without the destructors, which under the checker would report on this program. */
    _Exit(fflush(stdout) == 0 ? status : EXIT_FAILURE);
}
