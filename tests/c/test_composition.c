/* The operator layer, through operators that exist only here: they have the kinds of parameter and
 * the orders of steps that it promises, whether or not a public operator needs them yet. */
#include "ops/core/declare.h"

#include "support.h"

enum { LENGTH = 4 };

/* The length of the word, plus each input that is used times its factor, plus the terms. */
FH_OPERATOR(testMany, ("", FH_F32), FH_IN(a), FH_IN(b), FH_IN(c), FH_IN(d), FH_IN(e), FH_IN(f),
            FH_OPTIONAL_IN(g), FH_IN(h), FH_STRING(word), FH_FLOATS(factors), FH_BOOLS(uses),
            FH_SCALARS(terms), FH_OUT(out))
{
    const fh_value inputs[] = {a, b, c, d, e, f, g, h};
    fh_value sum = fh_integer(call, (int64_t)strlen(word));
    for (size_t i = 0; i < FH_COUNT_OF(inputs); i++)
        if (inputs[i] && uses.bools[i])
            sum = fh_map(call, FH_ADD_SCALED, ACL_FLOAT, sum, inputs[i],
                         fh_double(call, factors.floats[i]));
    for (int i = 0; i < terms.size; i++)
        sum = fh_map(call, FH_ADD, ACL_FLOAT, sum, terms.items[i]);
    fh_store(call, out, sum);
    return 0;
}

FH_OPERATOR(testLists, ("", FH_F32), FH_LIST_IN(left), FH_LIST_IN(right), FH_LIST_OUT(out))
{
    FH_TRY(fh_check_same_size(right, left));
    for (int i = 0; i < left.size; i++)
        fh_store(call, out.items[i],
                 fh_map(call, FH_SUB, ACL_FLOAT, left.items[i], right.items[i]));
    return 0;
}

/* Doubles, rotates what it stored by one place, and adds an element of the input to the first. */
FH_OPERATOR(testReadBack, ("", FH_F32), FH_INOUT(self))
{
    fh_value doubled = fh_store(call, self, fh_map(call, FH_ADD, ACL_FLOAT, self, self));
    fh_store(call, fh_slice(call, self, 0, 1, LENGTH - 1),
             fh_slice(call, doubled, 0, 0, LENGTH - 1));
    fh_value rotated =
        fh_store(call, fh_slice(call, self, 0, 0, 1), fh_slice(call, doubled, 0, LENGTH - 1, 1));
    fh_store(call, fh_slice(call, self, 0, 0, 1),
             fh_map(call, FH_ADD, ACL_FLOAT, rotated, fh_slice(call, self, 0, 2, 1)));
    return 0;
}

/* out = self[index - 1] squared: a computed index, and a step after one that can fault. */
FH_OPERATOR(testFault, ("", FH_F32), FH_IN(self), FH_IN(index), FH_OUT(out))
{
    struct fh_selection selection = {.index_count = 1, .index_end = 1, .own_axes = {-1}};
    fh_value earlier = fh_map(call, FH_SUB, ACL_INT64, index, fh_integer(call, 1));
    fh_value picked = fh_gather(call, &selection, &index->view, self, &earlier);
    fh_store(call, out, fh_map(call, FH_MUL, ACL_FLOAT, picked, picked));
    return 0;
}

static float *new_row(const float *values)
{
    float *row = new_memory(LENGTH * sizeof *row);
    OK(aclrtMemcpy(row, LENGTH * sizeof *row, values, LENGTH * sizeof *row,
                   ACL_MEMCPY_HOST_TO_DEVICE));
    return row;
}

static void expect_row(float *row, const float *expected)
{
    for (int i = 0; i < LENGTH; i++)
        assert_true(read_float(row + i) == expected[i]);
}

typedef aclnnStatus second_phase(void *, uint64_t, aclOpExecutor *, aclrtStream);

static int run(second_phase *launch, uint64_t bytes, aclOpExecutor *executor)
{
    void *workspace = bytes > 0 ? new_memory(bytes) : NULL;
    OK(launch(workspace, bytes, executor, NULL));
    int status = aclrtSynchronizeStream(NULL);
    OK(workspace && aclrtFree(workspace));
    return status;
}

static void every_kind_of_parameter_arrives(void **state)
{
    enum { TERMS = 40 };
    const float factors[] = {1, 2, 4, 8, 16, 32, 64, 128};
    const bool uses[] = {true, true, false, true, true, true, true, true};
    float *data = new_row((float[]){0, 1, 2, 3}), *result = new_floats(LENGTH, 0);
    aclTensor *x = new_vector(data, ACL_FLOAT, LENGTH),
              *out = new_vector(result, ACL_FLOAT, LENGTH);
    const aclScalar *scalars[TERMS];
    for (int64_t i = 0; i < TERMS; i++)
        scalars[i] = aclCreateScalar(&i, ACL_INT64);
    aclFloatArray *floats = aclCreateFloatArray(factors, 8);
    aclBoolArray *bools = aclCreateBoolArray(uses, 8);
    aclScalarList *terms = aclCreateScalarList(scalars, TERMS);
    uint64_t bytes;
    aclOpExecutor *executor;

    REFUSED(testManyGetWorkspaceSize(x, x, x, x, x, x, NULL, x, NULL, floats, bools, terms, out,
                                     &bytes, &executor),
            161001, "word is NULL");
    REFUSED(testManyGetWorkspaceSize(x, x, x, x, x, x, NULL, x, "", (void *)bools, bools, terms,
                                     out, &bytes, &executor),
            161002, "no aclFloatArray");
    OK(testManyGetWorkspaceSize(x, x, x, x, x, x, NULL, x, "BNSD", floats, bools, terms, out,
                                &bytes, &executor));
    /* Forty-six sums make four programs. Of the temporaries between them, two are alive at once. */
    assert_int_equal(bytes, 2 * 256);
    OK(run(testMany, bytes, executor));
    expect_row(result, (float[]){784, 784 + 187, 784 + 2 * 187, 784 + 3 * 187});
    OK(aclDestroyFloatArray(floats) || aclDestroyBoolArray(bools) || aclDestroyScalarList(terms));
    OK(aclDestroyTensor(x) || aclDestroyTensor(out) || aclrtFree(data) || aclrtFree(result));
}

enum { MEMBERS = 3000 };

static aclTensorList *list_of_elements(float *data, int step)
{
    static const aclTensor *members[MEMBERS];
    for (int i = 0; i < MEMBERS; i++)
        members[i] = new_vector(data + i * step, ACL_FLOAT, 1);
    return aclCreateTensorList(members, MEMBERS);
}

/* data[i] -= data[MEMBERS - 1 - i], so half of the steps read what an earlier one overwrote. */
static void long_lists_are_read_before_they_are_written(void **state)
{
    static float host[MEMBERS];
    for (int i = 0; i < MEMBERS; i++)
        host[i] = (float)i;
    float *data = new_memory(sizeof host), *other = new_floats(1, 0);
    OK(aclrtMemcpy(data, sizeof host, host, sizeof host, ACL_MEMCPY_HOST_TO_DEVICE));
    aclTensorList *left = list_of_elements(data, 1),
                  *right = list_of_elements(data + MEMBERS - 1, -1),
                  *out = list_of_elements(data, 1);
    uint64_t bytes;
    aclOpExecutor *executor;
    OK(testListsGetWorkspaceSize(left, right, out, &bytes, &executor));
    assert_int_equal(bytes, MEMBERS / 2 * 256);
    REFUSED(aclSetDynamicOutputTensorAddr(executor, 1, 0, out, other), 161002, "no tensor list");
    OK(aclSetDynamicOutputTensorAddr(executor, 0, 7, out, other));
    OK(aclSetDynamicInputTensorAddr(executor, 1, 5, right, data + 5));
    OK(run(testLists, bytes, executor));

    OK(aclrtMemcpy(host, sizeof host, data, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST));
    assert_true(read_float(other) == 14 - (MEMBERS - 1));
    for (int i = 0; i < MEMBERS; i++)
        assert_true(host[i] == (float)(i == 5 ? 0 : i == 7 ? 7 : 2 * i - (MEMBERS - 1)));
    OK(aclDestroyTensorList(left) || aclDestroyTensorList(right) || aclDestroyTensorList(out));
    OK(aclrtFree(data) || aclrtFree(other));
}

static void a_value_is_what_it_was_when_it_was_made(void **state)
{
    float *data = new_row((float[]){1, 10, 100, 1000});
    aclTensor *self = new_vector(data, ACL_FLOAT, LENGTH);
    uint64_t bytes;
    aclOpExecutor *executor;
    OK(testReadBackGetWorkspaceSize(self, &bytes, &executor));
    OK(run(testReadBack, bytes, executor));
    expect_row(data, (float[]){2100, 2, 20, 200});
    OK(aclDestroyTensor(self) || aclrtFree(data));
}

static void a_fault_cancels_the_rest_of_its_launch(void **state)
{
    float *data = new_row((float[]){1, 2, 3, 4}), *result = new_floats(LENGTH, 7);
    int64_t *indices = new_memory(LENGTH * sizeof *indices);
    aclTensor *self = new_vector(data, ACL_FLOAT, LENGTH),
              *out = new_vector(result, ACL_FLOAT, LENGTH),
              *index = new_vector(indices, ACL_INT64, LENGTH);
    for (int64_t last = 0; last <= 1; last++) {
        int64_t host[] = {4, 3, 2, last};
        uint64_t bytes;
        aclOpExecutor *executor;
        OK(aclrtMemcpy(indices, sizeof host, host, sizeof host, ACL_MEMCPY_HOST_TO_DEVICE));
        OK(testFaultGetWorkspaceSize(self, index, out, &bytes, &executor));
        assert_int_equal(run(testFault, bytes, executor), last ? 0 : 507035);
        assert_true(last || message_has("[3] is -1, outside [0, 4)"));
        expect_row(result, last ? (float[]){16, 9, 4, 1} : (float[]){7, 7, 7, 7});
    }
    OK(aclDestroyTensor(self) || aclDestroyTensor(out) || aclDestroyTensor(index));
    OK(aclrtFree(data) || aclrtFree(result) || aclrtFree(indices));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(every_kind_of_parameter_arrives),
        DEVICE_TEST(long_lists_are_read_before_they_are_written),
        DEVICE_TEST(a_value_is_what_it_was_when_it_was_made),
        DEVICE_TEST(a_fault_cancels_the_rest_of_its_launch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
