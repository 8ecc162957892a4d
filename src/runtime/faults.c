#include "runtime/faults.h"

#include "base/error.h"

void fh_add_fault(struct fh_faults *faults, const struct fh_fault *fault)
{
    pthread_mutex_lock(&faults->lock);
    if (!faults->any)
        faults->first = *fault;
    faults->last = *fault;
    faults->any = true;
    pthread_mutex_unlock(&faults->lock);
}

int fh_report_faults(struct fh_faults *faults, uint64_t launch)
{
    if (!faults->any)
        return 0;
    pthread_mutex_lock(&faults->lock);
    struct fh_fault fault = faults->first;
    bool is_covered = faults->any && fault.launch <= launch;
    if (is_covered) {
        faults->first = faults->last;
        faults->any = faults->last.launch > launch;
    }
    pthread_mutex_unlock(&faults->lock);
    if (!is_covered)
        return 0;
    if (fault.cause)
        return FH_FAIL(ACL_ERROR_RT_INTERNAL_ERROR, "%s failed on the stream: %s", fault.call,
                       fault.cause);
    return FH_FAIL(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
                   "%s failed on the stream and changed nothing: %s", fault.call,
                   fh_fault_text(&fault).chars);
}

struct fh_fault fh_first_fault(struct fh_faults *faults)
{
    pthread_mutex_lock(&faults->lock);
    struct fh_fault fault = faults->first;
    pthread_mutex_unlock(&faults->lock);
    return fault;
}

void fh_drop_faults(struct fh_faults *faults)
{
    pthread_mutex_lock(&faults->lock);
    faults->any = false;
    pthread_mutex_unlock(&faults->lock);
}
