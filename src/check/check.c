#include "check/check.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/settings.h"
#include "check/finite.h"
#include "check/handles.h"
#include "check/pinned.h"
#include "check/python.h"
#include "check/remarks.h"
#include "check/sites.h"
#include "cpu/pages.h"

bool fh_is_checking;

/*
 * The process that has used the runtime. Its forked children have nothing of their own to report.
 */
static pid_t reporting_process;

static void on_dead_handle(const void *handle)
{
    fh_check_refusal(FH_DESTROYED_HANDLE, handle);
}

static int read_settings(void)
{
    bool is_wanted = false;
    FH_TRY(fh_setting_flag("FOOTHILL_CHECK", &is_wanted));
    if (!is_wanted || fh_is_checking)
        return 0;
    FH_TRY(fh_read_suppressions());
    FH_TRY(fh_setting_flag("FOOTHILL_CHECK_NAN", &fh_seeks_non_finite));
    fh_begin_findings();
    fh_failure_observer = fh_count_failure;
    fh_find_unwinder();
    fh_watch_handles(on_dead_handle);
    fh_is_checking = fh_follows_python = true;
    return 0;
}

/* Descriptors can be made before aclInit, which reports a bad setting. */
static __attribute__((constructor)) void start_early(void)
{
    if (read_settings() != 0) {
        fh_take_messages();
        fh_take_last_error();
    }
}

int fh_start_checker(const struct fh_chip *chip)
{
    reporting_process = getpid();
    FH_TRY(read_settings());
    if (!fh_is_checking)
        return 0;
    fh_begin_remarks(chip);
    void *wheel = dlopen("libtorch_npu.so", RTLD_LAZY | RTLD_NOLOAD);
    fh_is_under_pytorch = wheel;
    if (wheel) {
        const char *setting = getenv("PYTORCH_NO_NPU_MEMORY_CACHING");
        fh_wheel_has_no_pool = setting && strtol(setting, NULL, 10) != 0;
        dlclose(wheel);
        fh_recycle_pages();
    }
    return 0;
}

/* A library's destructors run after the program's own, which may still free things. */
static __attribute__((destructor)) void end_checker(void)
{
    if (!fh_is_checking || reporting_process != getpid())
        return;
    fflush(stdout);
    /* The wheel never frees its pools, its streams or the tensors that are alive at exit. */
    pthread_mutex_lock(&fh_check_lock);
    fh_verify_watches();
    if (!fh_is_under_pytorch)
        fh_report_leaked_blocks();
    pthread_mutex_unlock(&fh_check_lock);
    if (!fh_is_under_pytorch)
        fh_report_leaked_handles();
    fh_end_findings();
}

FH_OFF_PATH void fh_check_mistake(enum fh_finding finding, const void *subject, const char *text)
{
    struct fh_life life = fh_life_of_handle(subject);
    pthread_mutex_lock(&fh_check_lock);
    const struct fh_block *block = fh_block_at(subject);
    if (block)
        life = (struct fh_life){block->allocated, block->freed};
    pthread_mutex_unlock(&fh_check_lock);
    fh_find(finding, NULL,
            (struct fh_witness[]){{"In", fh_this_site()},
                                  {block ? "Allocated by" : "Created by", life.began},
                                  {block ? "Freed by" : "Destroyed by", life.ended},
                                  {0}},
            "%.*s", (int)strcspn(text, "\n"), text);
}

void fh_check_refusal(enum fh_finding finding, const void *subject)
{
    fh_check_mistake(finding, subject, fh_latest_message());
}
