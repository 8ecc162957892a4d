#include "backend/backend.h"

#include <signal.h>

#include "base/error.h"

int fh_try_thread(void *(*body)(void *), void *data)
{
    /* The new thread blocks the program's signals, except faults, which go where they happen. */
    sigset_t blocked, saved;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &blocked, &saved);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, body, data);
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    if (error)
        return error;
    pthread_setname_np(thread, "foothill-stream");
    pthread_detach(thread);
    return 0;
}

int fh_report_thread(int error)
{
    return FH_FAIL(ACL_ERROR_RT_NO_STREAM_RESOURCE,
                   "this needs a thread of its own, and none can start: %s", strerror(error));
}

int fh_start_thread(void *(*body)(void *), void *data)
{
    int error = fh_try_thread(body, data);
    return error ? fh_report_thread(error) : 0;
}
