#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/integers.h"
#include "command/command.h"
#include "command/python.h"
#include "runtime/backends.h"
#include "runtime/config.h"

static void show_path(const char *title, const char *name)
{
    char *path = fh_path_beside_library(name), *plain = path ? realpath(path, NULL) : NULL;
    printf("%s: %s\n", title, plain ? plain : "none");
    free(plain);
    free(path);
}

int show_info(const struct options *options)
{
    (void)options;
    const struct fh_config *config;
    if (fh_get_config(&config) != 0)
        return report_setting();
    struct fh_text details = {""};
    config->backend->describe(&details);
    printf("version: %s\nchip: %s\nback end: %s\n%sdevices: %d\n", FOOTHILL_VERSION,
           config->chip->name, config->backend->name, details.chars, config->device_count);
    for (int device = 0; device < config->device_count; device++) {
        size_t free_bytes, total_bytes;
        if (config->backend->memory_info(config->ordinals[device], &free_bytes, &total_bytes) != 0)
            return report_setting();
        printf("device %d: %zu MiB\n", device, total_bytes / FH_MIB);
    }
    show_path("toolkit", "..");
    show_path("headers", "../include");
    show_path("libraries", ".");
    show_path("CUDA module", "libfoothill_cuda.so");
    fflush(stdout);
    char *diagnosis = ask_python("diagnosis");
    puts(diagnosis ? diagnosis : "python: none of 3.10 or later was found");
    free(diagnosis);
    return 0;
}
