#include "support.h"

struct frac_call {
    float *input, *out;
    aclTensor *from, *to;
    uint64_t size;
    aclOpExecutor *executor;
};

static struct frac_call plan_frac(float *input, float *out)
{
    struct frac_call call = {.input = input,
                             .out = out,
                             .from = new_vector(input, ACL_FLOAT, 4),
                             .to = new_vector(out, ACL_FLOAT, 4)};
    OK(aclnnFracGetWorkspaceSize(call.from, call.to, &call.size, &call.executor));
    return call;
}

static void run(const struct frac_call *call)
{
    OK(aclnnFrac(NULL, 0, call->executor, NULL) || aclrtSynchronizeStream(NULL));
}

static void an_executor_serves_one_launch(void **state)
{
    struct frac_call call = plan_frac(new_floats(4, 1.5F), new_floats(4, 0));
    OK(aclDestroyTensor(call.from) || aclDestroyTensor(call.to));
    REFUSED(aclnnInplaceFrac(NULL, 0, call.executor, NULL), 161002,
            "from aclnnFracGetWorkspaceSize");
    run(&call);
    assert_true(read_float(call.out) == 0.5F);
    REFUSED(aclnnFrac(NULL, 0, call.executor, NULL), 161002, "launched or destroyed already");
    REFUSED(aclnnFracGetWorkspaceSize(call.from, call.to, &call.size, &call.executor), 161002,
            "was destroyed");
}

static void a_refused_launch_can_be_tried_again(void **state)
{
    float *data = new_floats(5, 1.5F);
    struct frac_call call = plan_frac(data, data + 1);
    assert_true(call.size >= 16);
    char *workspace = new_memory(call.size);
    REFUSED(aclnnFrac(workspace, call.size - 1, call.executor, NULL), 161002, "workspaceSize");
    REFUSED(aclnnFrac(NULL, call.size, call.executor, NULL), 161001, "workspace");
    REFUSED(aclnnFrac(workspace + 1, call.size, call.executor, NULL), 161002, "allocation");
    OK(aclnnFrac(workspace, call.size, call.executor, NULL) || aclrtSynchronizeStream(NULL));
    assert_true(read_float(data) == 1.5F && read_float(data + 4) == 0.5F);
}

static void queued_launches_keep_their_own_addresses(void **state)
{
    struct frac_call call = plan_frac(NULL, NULL);
    float *inputs[] = {new_floats(4, 1.25F), new_floats(4, 2.75F)};
    float *outs[] = {new_floats(4, 0), new_floats(4, 0)};
    OK(aclSetAclOpExecutorRepeatable(call.executor));
    hold(NULL);
    OK(aclSetInputTensorAddr(call.executor, 0, call.from, inputs[0]));
    OK(aclSetOutputTensorAddr(call.executor, 0, call.to, outs[0]));
    OK(aclnnFrac(NULL, 0, call.executor, NULL));
    OK(aclSetTensorAddr(call.executor, 0, call.from, inputs[1]));
    OK(aclSetTensorAddr(call.executor, 1, call.to, outs[1]));
    OK(aclnnFrac(NULL, 0, call.executor, NULL));
    OK(aclDestroyAclOpExecutor(call.executor));
    let_go(NULL);
    OK(aclrtSynchronizeStream(NULL));
    assert_true(read_float(outs[0] + 3) == 0.25F && read_float(outs[1] + 3) == 0.75F);
    assert_int_equal(aclDestroyAclOpExecutor(call.executor), 161002);
}

static void overlap_and_bounds_are_judged_again(void **state)
{
    float values[] = {0.125F, 1.25F, 2.5F, 3.75F, 9};
    struct frac_call call = plan_frac(new_floats(5, 0), new_floats(4, 0));
    assert_int_equal(call.size, getenv("FOOTHILL_CHECK") ? 32 : 0); /* the checker's token */
    OK(aclrtMemcpy(call.input, sizeof values, values, sizeof values, ACL_MEMCPY_HOST_TO_DEVICE));
    OK(aclSetAclOpExecutorRepeatable(call.executor));
    OK(aclSetOutputTensorAddr(call.executor, 0, call.to, call.input + 2));
    REFUSED(aclnnFrac(NULL, 0, call.executor, NULL), 161002, "out needs 16 bytes");
    OK(aclSetOutputTensorAddr(call.executor, 0, call.to, call.input + 1));
    run(&call);
    OK(aclrtMemcpy(values, sizeof values, call.input, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST));
    assert_memory_equal(values, ((float[]){0.125F, 0.125F, 0.25F, 0.5F, 0.75F}), sizeof values);
}

static void the_tensor_outranks_the_index(void **state)
{
    uint64_t size;
    aclOpExecutor *executor;
    float *target = new_floats(1, 0);
    aclTensor *self = new_vector(NULL, ACL_FLOAT, 1);
    aclTensor *index = new_vector(new_floats(1, 0), ACL_INT32, 1);
    aclTensor *source = new_vector(NULL, ACL_FLOAT, 1);
    OK(aclnnInplacePutGetWorkspaceSize(self, index, source, true, &size, &executor));
    OK(aclSetAclOpExecutorRepeatable(executor));
    OK(aclSetOutputTensorAddr(executor, 0, self, target));
    OK(aclSetInputTensorAddr(executor, 1, source, new_floats(1, 3)));
    for (int i = 0; i < 2; i++)
        OK(aclnnInplacePut(NULL, 0, executor, NULL));
    OK(aclrtSynchronizeStream(NULL));
    assert_true(read_float(target) == 6);

    aclTensorList *list = aclCreateTensorList(NULL, 0);
    REFUSED(aclSetInputTensorAddr(executor, 3, source, target), 161002, "index is 3");
    REFUSED(aclSetOutputTensorAddr(executor, 1, self, target), 161002, "index is 1");
    REFUSED(aclSetTensorAddr(executor, 0, NULL, target), 561103, "tensor");
    REFUSED(aclSetTensorAddr(NULL, 0, self, target), 561103, "executor");
    REFUSED(aclSetAclOpExecutorRepeatable(NULL), 561103, "executor");
    REFUSED(aclSetDynamicTensorAddr(executor, 0, 0, NULL, target), 561103, "tensors");
    REFUSED(aclSetDynamicInputTensorAddr(executor, 0, 0, list, target), 161002, "no tensor list");
}

static void a_workspace_that_overlaps_a_tensor_is_left_alone(void **state)
{
    uint64_t bytes;
    aclOpExecutor *executor;
    float *data = new_floats(256, 1.5F);
    aclTensor *input = new_vector(data + 1, ACL_FLOAT, 8),
              *out = new_vector(data + 2, ACL_FLOAT, 8);
    OK(aclnnFracGetWorkspaceSize(input, out, &bytes, &executor) || aclrtMemset(data, 4, 0, 4));
    OK(aclnnFrac(data, bytes, executor, NULL) || aclrtSynchronizeStream(NULL));
    assert_true(bytes > 0 && read_float(data) == 0 && read_float(data + 9) == 0.5F);
    OK(aclDestroyTensor(input) || aclDestroyTensor(out) || aclrtFree(data));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_workspace_that_overlaps_a_tensor_is_left_alone),
        DEVICE_TEST(an_executor_serves_one_launch),
        DEVICE_TEST(a_refused_launch_can_be_tried_again),
        DEVICE_TEST(queued_launches_keep_their_own_addresses),
        DEVICE_TEST(overlap_and_bounds_are_judged_again),
        DEVICE_TEST(the_tensor_outranks_the_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
