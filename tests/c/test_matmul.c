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

static float sum_in_order(const float *a, const float *b, int64_t step, int64_t k_size)
{
    int64_t k_blocks = (k_size + 1023) / 1024, accumulators = k_size < 512 ? 1 : 16;
    int64_t length = ((k_size + k_blocks - 1) / k_blocks + 15) / 16 * 16;
    float total = 0;
    for (int64_t start = 0; start < k_size; start += length)
        for (int64_t accumulator = 0; accumulator < accumulators; accumulator++) {
            float sum = 0;
            for (int64_t k = start + accumulator; k < start + length && k < k_size;
                 k += accumulators)
                sum = fmaf(a[k], b[k * step], sum);
            total += sum;
        }
    return total;
}

static void check(int64_t rows, int64_t k_size, int64_t columns, aclDataType dtype,
                  enum layout b_layout)
{
    uint64_t size;
    aclOpExecutor *executor;
    bool adds = random_below(2);
    float one = 1, scale = 0.3F;
    aclScalar *beta = aclCreateScalar(&one, ACL_FLOAT), *alpha = aclCreateScalar(&scale, ACL_FLOAT);
    struct matrix a = make(0, rows, k_size, dtype, random_below(LAYOUTS)),
                  b = make(1, k_size, columns, dtype, b_layout),
                  c = make(2, rows, columns, ACL_FLOAT, random_below(LAYOUTS)),
                  bias = make(3, random_below(2) ? 1 : rows, columns, dtype, random_below(LAYOUTS));
    if (adds)
        OK(aclnnAddmmGetWorkspaceSize(bias.tensor, a.tensor, b.tensor, beta, alpha, c.tensor, 0,
                                      &size, &executor) ||
           aclnnAddmm(NULL, size, executor, NULL));
    else
        OK(aclnnMmGetWorkspaceSize(a.tensor, b.tensor, c.tensor, 0, &size, &executor) ||
           aclnnMm(NULL, size, executor, NULL));
    OK(aclrtSynchronizeStream(NULL));
    for (int64_t row = 0; row < rows; row++)
        for (int64_t column = 0; column < columns; column++) {
            float expected =
                sum_in_order(a.values + row * k_size, b.values + column, columns, k_size);
            if (adds)
                expected =
                    fmaf(expected, scale, bias.values[row % bias.dims[0] * columns + column]);
            assert_memory_equal(cell(&c, row, column), &expected, sizeof expected);
        }
    OK(aclDestroyScalar(beta) || aclDestroyScalar(alpha));
    discard(&a);
    discard(&b);
    discard(&c);
    discard(&bias);
}

static void every_height_of_a_tile(void **state)
{
    for (int rows = 1; rows <= 26; rows++)
        for (enum layout b_layout = 0; b_layout < LAYOUTS; b_layout++) {
            aclDataType dtype = floats[(rows + b_layout) % 3];
            check(rows, 1 + (int64_t)random_below(40), 1 + (int64_t)random_below(80), dtype,
                  b_layout);
            check(rows, 512 + (int64_t)random_below(40), 28 + (int64_t)random_below(12), dtype,
                  b_layout);
        }
}

static void sums_of_several_k_blocks(void **state)
{
    const int64_t k_sizes[] = {511, 1024, 1025, 2100, 9001};
    for (int i = 0; i < 5; i++)
        for (enum layout b_layout = 0; b_layout < LAYOUTS; b_layout++) {
            check(1, k_sizes[i], 37, floats[(i + b_layout) % 3], b_layout);
            check(5, k_sizes[i], 33, floats[(i + b_layout + 1) % 3], b_layout);
            if (k_sizes[i] < 9000)
                check(26, k_sizes[i], 34, floats[(i + b_layout + 2) % 3], b_layout);
        }
}

static void outputs_of_several_blocks(void **state)
{
    for (enum layout b_layout = BY_ROWS; b_layout <= BY_COLUMNS; b_layout++) {
        check(530, 9, 300, floats[b_layout], b_layout);
        check(2, 20, 9000, floats[b_layout + 1], b_layout);
        check(700, 600, 2, floats[b_layout], b_layout);
        check(27, 520, 420, floats[b_layout], b_layout); /* these blocks share one packed A */
    }
}

static void tiny_matrices(void **state)
{
    for (int i = 0; i < 200; i++)
        check(1 + (int64_t)random_below(7), 1 + (int64_t)random_below(7),
              1 + (int64_t)random_below(7), floats[i % 3], random_below(LAYOUTS));
}

static void every_width_of_a_tile(void **state)
{
    for (int columns = 13; columns <= 131; columns += 2) {
        check(25 + columns % 6, 1 + (int64_t)random_below(40), columns, ACL_FLOAT,
              random_below(LAYOUTS));
        check(25 + columns % 7, 1 + (int64_t)random_below(40), columns, floats[columns % 3],
              random_below(LAYOUTS));
    }
}

static void long_dot_products(void **state)
{
    for (int i = 0; i < 18; i++)
        check(1 + i % 2, 16384 + (int64_t)random_below(5000), 1 + i / 2 % 2, floats[i % 3],
              BY_COLUMNS);
    for (int i = 0; i < 3; i++)
        check(1, 600001, 1, floats[i], BY_COLUMNS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(every_height_of_a_tile),    DEVICE_TEST(sums_of_several_k_blocks),
        DEVICE_TEST(outputs_of_several_blocks), DEVICE_TEST(tiny_matrices),
        DEVICE_TEST(every_width_of_a_tile),     DEVICE_TEST(long_dot_products),
    };
    for (int i = 0; i < 4; i++)
        fences[i] = new_fenced_area(AREA_BYTES) + AREA_BYTES;
    setenv("FOOTHILL_BF16_INSTRUCTIONS", "0", 1);
    int failures = 0;
    for (const char *set; (set = next_instruction_set());)
        failures += cmocka_run_group_tests_name(set, tests, NULL, NULL);
    return failures;
}
