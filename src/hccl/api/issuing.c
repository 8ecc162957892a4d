#include "hccl/api/issuing.h"

#include "base/pool.h"
#include "check/python.h"
#include "check/remarks.h"
#include "hccl/algorithms.h"
#include "runtime/host_task.h"

static uint64_t take_turn(struct fh_host_task *host_task)
{
    return ((struct fh_collective *)host_task)->communicator->issued++;
}

static void destroy(struct fh_host_task *host_task)
{
    fh_release(((struct fh_collective *)host_task)->communicator);
    free(host_task);
}

int fh_new_collective(struct fh_communicator *communicator, int count, struct fh_collective **made)
{
    const char *failure = communicator->world->failure;
    if (failure)
        return FH_FAIL(HCCL_E_REMOTE, "comm has failed: %s", failure);
    struct fh_collective *collective =
        calloc(1, sizeof *collective +
                      (size_t)count * (sizeof(struct fh_transfer) + 2 * sizeof(struct fh_buffer)));
    if (!collective)
        return fh_out_of_memory("a collective");
    collective->host_task =
        (struct fh_host_task){1,
                              fh_current_call(),
                              communicator->device,
                              .buffers = (struct fh_buffer *)(collective->transfers + count),
                              take_turn,
                              fh_run_collective,
                              destroy};
    fh_retain(communicator);
    collective->communicator = communicator;
    collective->count = count;
    *made = collective;
    return 0;
}

const struct fh_source fh_hccl_manual = {FH_CONFIRMED, "the vendor's manual", false};

int fh_apply_hccl_rule(const struct fh_communicator *communicator, const struct fh_rule *rule,
                       unsigned refusing, const char *cause)
{
    const struct fh_config *config = communicator->config;
    if (fh_takes_remarks && refusing) {
        fh_find_python_stack();
        fh_remark(
            &(struct fh_remark_key){FH_REFUSED, refusing, fh_current_call(), rule, rule->cure},
            cause);
    }
    if (!(refusing & config->chip->family) || config->keeps_going)
        return 0;
    return FH_FAIL(HCCL_E_NOT_SUPPORT, "%s. %s", cause,
                   fh_refusal_text(rule, rule->cure, refusing, config->chip).chars);
}

int fh_check_moved_dtype(const struct fh_communicator *communicator, HcclDataType dtype,
                         const char *name)
{
    if (!fh_hccl_width(dtype))
        return FH_FAIL(HCCL_E_NOT_SUPPORT,
                       "%s is %d; it must be an integer of 8 to 64 bits, FP16, FP32, FP64 or BFP16",
                       name, (int)dtype);
    static const struct fh_rule rule = {.subject = "BFP16 in a collective",
                                        .source = &fh_hccl_manual,
                                        .kind = FH_CASE,
                                        .cure = "Use float16 or float32 on this chip"};
    if (dtype != HCCL_DATA_TYPE_BFP16)
        return 0;
    struct fh_text cause = {""};
    fh_append(&cause, "%s is BFP16, which the 910 and the 310P lack", name);
    return fh_apply_hccl_rule(communicator, &rule, FH_ATLAS_TRAINING | FH_ATLAS_INFERENCE,
                              cause.chars);
}

int fh_check_peer(const struct fh_communicator *communicator, uint32_t rank, const char *name)
{
    if (rank < (uint32_t)communicator->ranks)
        return 0;
    return FH_FAIL(HCCL_E_PARA, "%s is %" PRIu32 "; it must be a rank, 0 to %d", name, rank,
                   communicator->ranks - 1);
}

int fh_find_part(const void *buffer, const char *name, uint64_t first, uint64_t count,
                 HcclDataType dtype, struct fh_part *part)
{
    const uint64_t most = UINT64_C(1) << 48;
    uint64_t width = (uint64_t)fh_hccl_width(dtype);
    *part = (struct fh_part){NULL, 0};
    if (count == 0)
        return 0;
    FH_TRY(fh_hccl_require(buffer, name));
    if (count > most || first > most)
        return FH_FAIL(HCCL_E_PARA,
                       "%s would have %" PRIu64 " elements from element %" PRIu64
                       "; neither may exceed 2^48",
                       name, count, first);
    *part = (struct fh_part){(char *)buffer + first * width, (int64_t)(count * width)};
    return 0;
}

void fh_add_buffer(struct fh_collective *collective, const char *name, unsigned access,
                   struct fh_part part)
{
    struct fh_host_task *host_task = &collective->host_task;
    FH_ASSERT(host_task->buffer_count < 2 * collective->count);
    if (part.bytes > 0)
        host_task->buffers[host_task->buffer_count++] =
            (struct fh_buffer){name, access, part.data, part.bytes};
}

int fh_issue(struct fh_collective *collective, aclrtStream stream)
{
    return fh_launch_host_task(&collective->host_task, stream);
}
