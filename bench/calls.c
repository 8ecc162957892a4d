/* Whole calls as a C program makes them: both phases, and the synchronise. */
#include "acl/acl.h"
#include "aclnn/aclnn_base.h"

enum { MOST_WORDS = 17 };

/* The x86-64 and AArch64 ABIs pass integers and doubles in separate registers, and a callee ignores
 * extra arguments. So one function type serves for every GetWorkspaceSize. */
typedef int (*first_phase)(double, void *, void *, void *, void *, void *, void *, void *, void *,
                           void *, void *, void *, void *, void *, void *, void *, void *, void *);
typedef int (*second_phase)(void *, uint64_t, aclOpExecutor *, aclrtStream);

struct call {
    first_phase plan;
    second_phase launch;
    double real;
    int word_count;
    void *words[MOST_WORDS];
};

/* Returns non-zero after a failure. */
int repeat_call(const struct call *given, void *workspace, aclrtStream stream, int times,
                bool waits_each_time)
{
    uint64_t size = 0;
    aclOpExecutor *executor = NULL;
    struct call call = *given;
    void **w = call.words;
    w[call.word_count] = &size;
    w[call.word_count + 1] = &executor;
    for (int i = 0; i < times; i++)
        if (call.plan(call.real, w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10],
                      w[11], w[12], w[13], w[14], w[15], w[16]) ||
            call.launch(workspace, size, executor, stream) ||
            (waits_each_time && aclrtSynchronizeStream(stream)))
            return 1;
    return waits_each_time ? 0 : aclrtSynchronizeStream(stream);
}
