/* HCCL within one process, and what its calls refuse. The conformance suite has several processes.
 */
#include "hccl/hccl.h"
#include "support.h"

enum { RANKS = 2, COUNT = 100003 };

static HcclComm comms[RANKS];
static aclrtStream streams[RANKS];
static float *data[RANKS];

static void equip(int rank)
{
    OK(aclrtSetDevice(rank));
    streams[rank] = new_stream();
    data[rank] = new_floats(COUNT, (float)rank + 1);
}

static int start(void **state)
{
    OK(start_runtime(state) || HcclCommInitAll(RANKS, (int32_t[]){0, 1}, comms));
    for (int rank = RANKS - 1; rank >= 0; rank--)
        equip(rank);
    return 0;
}

static int stop(void **state)
{
    for (int rank = 0; rank < RANKS; rank++) {
        HcclCommDestroy(comms[rank]);
        OK(aclrtFree(data[rank]));
    }
    return stop_runtime(state);
}

static HcclResult sum(int rank, uint64_t count)
{
    return HcclAllReduce(data[rank], data[rank], count, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM,
                         comms[rank], streams[rank]);
}

static void one_thread_drives_every_rank(void **state)
{
    for (int rank = 0; rank < RANKS; rank++)
        OK(aclrtSetDevice(rank) || sum(rank, COUNT) || sum(rank, COUNT));
    for (int rank = 0; rank < RANKS; rank++) {
        OK(aclrtSynchronizeStream(streams[rank]));
        assert_true(read_float(data[rank] + COUNT - 1) == 6);
    }
}

static void *join_and_sum(void *info)
{
    static _Atomic int arrivals;
    int rank = arrivals++ % RANKS;
    uint32_t number, size;
    char name[COMM_NAME_MAX_LENGTH];
    HcclCommConfig config;
    HcclCommConfigInit(&config);
    snprintf(config.hcclCommName, sizeof config.hcclCommName, "ours");
    OK(aclrtSetDevice(rank) || HcclCommDestroy(comms[rank]));
    OK(HcclCommInitRootInfoConfig(RANKS, info, (uint32_t)rank, &config, &comms[rank]));
    OK(HcclGetRankId(comms[rank], &number) || HcclGetRankSize(comms[rank], &size) ||
       HcclGetCommName(comms[rank], name));
    OK(number != (uint32_t)rank || size != RANKS || strcmp(name, "ours") != 0);
    OK(sum(rank, COUNT) || aclrtSynchronizeStream(streams[rank]) || read_float(data[rank]) != 3);
    return NULL;
}

static void threads_meet_by_root_info(void **state)
{
    HcclRootInfo info;
    HcclComm again;
    OK(HcclGetRootInfo(&info));
    run_on_threads(RANKS, join_and_sum, &info);
    assert_int_not_equal(HcclCommInitRootInfo(RANKS, &info, 0, &again), 0);
    assert_true(message_has("the root at port"));
}

static void destroying_frees_a_first_operation_that_is_stuck(void **state)
{
    OK(sum(0, 4));
    while (HcclCommDestroy(comms[0]) == HCCL_E_AGAIN)
        continue;
    REFUSED(aclrtSynchronizeStream(streams[0]), ACL_ERROR_RT_INTERNAL_ERROR,
            "rank 0 destroyed its communicator");
    assert_true(read_float(data[0]) == 1);
}

static void a_communicator_in_use_stays(void **state)
{
    OK(sum(0, 4) || sum(1, 4) || aclrtSynchronizeStream(streams[0]) || sum(0, 4));
    REFUSED(HcclCommDestroy(comms[0]), HCCL_E_AGAIN, "not finished");
    OK(sum(1, 4) || aclrtSynchronizeStream(streams[0]) || aclrtSynchronizeStream(streams[1]));
}

static void a_halted_rank_tells_the_others(void **state)
{
    OK(aclrtSetStreamFailureMode(streams[0], ACL_STOP_ON_FAILURE) || launch_bad_put(9, streams[0]));
    OK(sum(1, 4) || sum(0, 4));
    REFUSED(aclrtSynchronizeStream(streams[1]), ACL_ERROR_RT_INTERNAL_ERROR, "index[0] is 9");
    REFUSED(sum(1, 4), HCCL_E_REMOTE, "rank 0 could not run HcclAllReduce");
}

static void refusals(void **state)
{
    const HcclDataType single = HCCL_DATA_TYPE_FP32;
    HcclComm comm = comms[0], other;
    float *x = data[0];
    aclrtStream stream = streams[0];
    REFUSED(sum(0, COUNT + 1), HCCL_E_PARA, "of its allocation");
    REFUSED(HcclBarrier(NULL, stream), HCCL_E_PTR, "comm");
    REFUSED(HcclBarrier(comm, streams[1]), HCCL_E_PARA, "stream is on device 1");
    REFUSED(HcclBroadcast(NULL, 1, single, 0, comm, stream), HCCL_E_PTR, "buf is NULL");
    REFUSED(HcclBroadcast(x, 1, single, 2, comm, stream), HCCL_E_PARA, "root is 2");
    REFUSED(HcclBroadcast(x, UINT64_MAX, single, 0, comm, stream), HCCL_E_PARA, "2^48");
    REFUSED(HcclBroadcast(x, 1, HCCL_DATA_TYPE_INT128, 0, comm, stream), HCCL_E_NOT_SUPPORT,
            "dataType is 12");
    REFUSED(HcclAllReduce(x, x, 1, HCCL_DATA_TYPE_FP64, HCCL_REDUCE_SUM, comm, stream),
            HCCL_E_NOT_SUPPORT, "takes INT8, INT16, INT32, FP16, FP32, INT64, BFP16");
    REFUSED(HcclAllReduce(x, x + 1, 8, single, HCCL_REDUCE_SUM, comm, stream), HCCL_E_PARA,
            "overlap");
    REFUSED(HcclAllReduce((char *)x + 1, x + 9, 1, single, HCCL_REDUCE_SUM, comm, stream),
            HCCL_E_PARA, "aligned");
    REFUSED(HcclAlltoAll(x, 1, single, x, 1, single, comm, stream), HCCL_E_PARA, "overlap");
    REFUSED(HcclAllGatherV(x, 1, x + 8, (uint64_t[]){2, 2}, NULL, single, comm, stream), HCCL_E_PTR,
            "recvDispls");
    REFUSED(
        HcclAllGatherV(x, 1, x + 8, (uint64_t[]){2, 2}, (uint64_t[]){0, 2}, single, comm, stream),
        HCCL_E_PARA, "give itself 1 FP32 and take 2");
    REFUSED(HcclSend(x, 1, single, 0, comm, stream), HCCL_E_PARA, "sends to itself");
    REFUSED(HcclGroupEnd(), HCCL_E_PARA, "no group");
    REFUSED(HcclCommInitAll(2, (int32_t[]){1, 1}, (HcclComm[2]){NULL}), HCCL_E_PARA,
            "both on device 1");
    REFUSED(HcclCommInitRootInfo(2, &(HcclRootInfo){""}, 0, &other), HCCL_E_PARA,
            "rootInfo is not from");
    REFUSED(HcclCommInitClusterInfo("/", 0, &other), HCCL_E_OPEN_FILE_FAILURE,
            "not a regular file");
    REFUSED(HcclCreateSubCommConfig(&comm, 1, (uint32_t[]){1}, 1, 0, NULL, &other), HCCL_E_PARA,
            "it must be this rank");
    /* None of those took a turn. */
    one_thread_drives_every_rank(state);
}

#define HCCL_TEST(test) cmocka_unit_test_setup_teardown(test, start, stop)

int main(void)
{
    setenv("HCCL_IF_IP", "127.0.0.1", 1);
    const struct CMUnitTest tests[] = {
        HCCL_TEST(one_thread_drives_every_rank),
        HCCL_TEST(threads_meet_by_root_info),
        HCCL_TEST(destroying_frees_a_first_operation_that_is_stuck),
        HCCL_TEST(a_communicator_in_use_stays),
        HCCL_TEST(a_halted_rank_tells_the_others),
        HCCL_TEST(refusals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
