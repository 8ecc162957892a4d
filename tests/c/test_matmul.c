/* Products of floats on every instruction set, bit for bit against the order that the manual gives.
 */
#include <math.h>

#include "aclnnop/aclnn_addmm.h"
#include "aclnnop/aclnn_mm.h"
#include "support.h"

enum { AREA_BYTES = 16 << 20 };
enum layout { BY_ROWS, BY_COLUMNS, STEPPED, LAYOUTS };

static const aclDataType floats[] = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16};
static char *fences[4];

struct matrix {
    int64_t dims[2], strides[2];
    aclDataType dtype;
    char *data;
    float *values; /* dense, by rows */
    aclTensor *tensor;
};

static char *cell(const struct matrix *m, int64_t row, int64_t column)
{
    return m->data + (row * m->strides[0] + column * m->strides[1]) * aclDataTypeSize(m->dtype);
}

static float read_cell(const struct matrix *m, int64_t row, int64_t column)
{
    uint16_t halves[2] = {0};
    float value;
    memcpy(halves + (m->dtype != ACL_FLOAT), cell(m, row, column), aclDataTypeSize(m->dtype));
    memcpy(&value, halves, sizeof value);
    return m->dtype == ACL_FLOAT16 ? aclFloat16ToFloat(halves[1]) : value;
}

/* It ends at a fence. Its values have every bit of their dtype, so that the order of a sum shows.
 */
static struct matrix make(int area, int64_t rows, int64_t columns, aclDataType dtype,
                          enum layout layout)
{
    int64_t spare = (int64_t)random_below(3), width = (int64_t)aclDataTypeSize(dtype);
    const int64_t strides[][2] = {
        {columns + spare, 1}, {1, rows + spare}, {2 * columns + spare, 2}};
    struct matrix m = {{rows, columns}, {strides[layout][0], strides[layout][1]}, .dtype = dtype};
    m.data = fences[area] - ((rows - 1) * m.strides[0] + (columns - 1) * m.strides[1] + 1) * width;
    memset(m.data, 0xFF, fences[area] - m.data); /* NaNs in the gaps */
    m.values = malloc(rows * columns * sizeof(float));
    for (int64_t i = 0; i < rows * columns; i++) {
        float value = (float)random_below(1 << 24) / (1 << 22) - 2;
        uint16_t halves[2];
        memcpy(halves, &value, sizeof value);
        if (dtype == ACL_FLOAT16)
            halves[1] = aclFloatToFloat16(value);
        memcpy(cell(&m, i / columns, i % columns), halves + (dtype != ACL_FLOAT), width);
        m.values[i] = read_cell(&m, i / columns, i % columns);
    }
    m.tensor = aclCreateTensor(m.dims, 2, dtype, m.strides, 0, ACL_FORMAT_ND, NULL, 0, m.data);
    return m;
}

static void discard(struct matrix *m)
{
    OK(aclDestroyTensor(m->tensor));
    free(m->values);
}

static float sum_in_order(const float *left, const float *right, int64_t step, int64_t depth)
{
    int64_t sections = (depth + 1023) / 1024, chains = depth < 512 ? 1 : 16;
    int64_t length = ((depth + sections - 1) / sections + 15) / 16 * 16;
    float total = 0;
    for (int64_t start = 0; start < depth; start += length)
        for (int64_t chain = 0; chain < chains; chain++) {
            float sum = 0;
            for (int64_t k = start + chain; k < start + length && k < depth; k += chains)
                sum = fmaf(left[k], right[k * step], sum);
            total += sum;
        }
    return total;
}

static void check(int64_t rows, int64_t depth, int64_t columns, aclDataType dtype,
                  enum layout right)
{
    uint64_t size;
    aclOpExecutor *executor;
    bool adds = random_below(2);
    float one = 1, scale = 0.3F;
    aclScalar *beta = aclCreateScalar(&one, ACL_FLOAT), *alpha = aclCreateScalar(&scale, ACL_FLOAT);
    struct matrix a = make(0, rows, depth, dtype, random_below(LAYOUTS)),
                  b = make(1, depth, columns, dtype, right),
                  c = make(2, rows, columns, ACL_FLOAT, random_below(LAYOUTS)),
                  addend =
                      make(3, random_below(2) ? 1 : rows, columns, dtype, random_below(LAYOUTS));
    if (adds)
        OK(aclnnAddmmGetWorkspaceSize(addend.tensor, a.tensor, b.tensor, beta, alpha, c.tensor, 0,
                                      &size, &executor) ||
           aclnnAddmm(NULL, size, executor, NULL));
    else
        OK(aclnnMmGetWorkspaceSize(a.tensor, b.tensor, c.tensor, 0, &size, &executor) ||
           aclnnMm(NULL, size, executor, NULL));
    OK(aclrtSynchronizeStream(NULL));
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < columns; column++) {
            float expected =
                sum_in_order(a.values + row * depth, b.values + column, columns, depth);
            if (adds)
                expected =
                    fmaf(expected, scale, addend.values[row % addend.dims[0] * columns + column]);
            assert_memory_equal(cell(&c, row, column), &expected, sizeof expected);
        }
    OK(aclDestroyScalar(beta) || aclDestroyScalar(alpha));
    discard(&a);
    discard(&b);
    discard(&c);
    discard(&addend);
}

static void every_height_of_a_tile(void **state)
{
    for (int rows = 1; rows <= 26; rows++)
        for (enum layout right = 0; right < LAYOUTS; right++) {
            aclDataType dtype = floats[(rows + right) % 3];
            check(rows, 1 + (int64_t)random_below(40), 1 + (int64_t)random_below(80), dtype, right);
            check(rows, 512 + (int64_t)random_below(40), 28 + (int64_t)random_below(12), dtype,
                  right);
        }
}

static void sums_of_several_sections(void **state)
{
    const int64_t depths[] = {511, 1024, 1025, 2100, 9001};
    for (int i = 0; i < 5; i++)
        for (enum layout right = 0; right < LAYOUTS; right++) {
            check(1, depths[i], 37, floats[(i + right) % 3], right);
            check(5, depths[i], 33, floats[(i + right + 1) % 3], right);
            if (depths[i] < 9000)
                check(26, depths[i], 34, floats[(i + right + 2) % 3], right);
        }
}

static void outputs_of_several_blocks(void **state)
{
    for (enum layout right = BY_ROWS; right <= BY_COLUMNS; right++) {
        check(530, 9, 300, floats[right], right);
        check(2, 20, 9000, floats[right + 1], right);
        check(700, 600, 2, floats[right], right);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(every_height_of_a_tile),
        DEVICE_TEST(sums_of_several_sections),
        DEVICE_TEST(outputs_of_several_blocks),
    };
    for (int i = 0; i < 4; i++)
        fences[i] = new_fenced_area(AREA_BYTES) + AREA_BYTES;
    setenv("FOOTHILL_BF16_INSTRUCTIONS", "0", 1);
    int failures = 0;
    for (const char *set; (set = next_instruction_set());)
        failures += cmocka_run_group_tests_name(set, tests, NULL, NULL);
    return failures;
}
