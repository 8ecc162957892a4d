/* The cases of `foothill selftest`. Together they have every kind of step, in sizes that take
 * several blocks of a GPU's kernels and end in a partial one. */
#include "acl/acl.h"
#include "command/selftest_fixture.h"
#include "every_operator.h"

#define RUN(name, ...)                                                                             \
    launch(f, aclnn##name##GetWorkspaceSize(__VA_ARGS__, &f->workspace_bytes, &f->executor),       \
           aclnn##name)
#define IN(...) drawn(f, dtype, -2, 2, NUMBERS(__VA_ARGS__))
#define TRANSPOSED(...) drawn_transposed(f, dtype, NUMBERS(__VA_ARGS__))
#define INDICES(bound, ...) drawn(f, ACL_INT64, 0, bound, NUMBERS(__VA_ARGS__))
#define MASK(...) drawn(f, ACL_BOOL, 0, 2, NUMBERS(__VA_ARGS__))
#define OUT(...) output(f, dtype, NUMBERS(__VA_ARGS__))
#define OUT_AS(dtype, ...) output(f, dtype, NUMBERS(__VA_ARGS__))
#define INTEGERS(...) aclCreateIntArray(NUMBERS(__VA_ARGS__).items, NUMBERS(__VA_ARGS__).count)
#define LIST(...)                                                                                  \
    aclCreateTensorList((const aclTensor *[]){__VA_ARGS__},                                        \
                        FH_COUNT_OF(((aclTensor *[]){__VA_ARGS__})))

static aclScalar *scalar(double value)
{
    return aclCreateScalar(&value, ACL_DOUBLE);
}

static aclBoolArray *all_three(void)
{
    return aclCreateBoolArray((bool[]){true, true, true}, 3);
}

static void transfers(struct fixture *f, aclDataType dtype)
{
    enum { BYTES = 5000 };
    RUN(InplaceCopy, OUT(BYTES), IN(BYTES));
    OUT(BYTES);
    succeeds(f, aclrtMemsetAsync(f->outputs[0].address, BYTES, 1, BYTES / 2, NULL) ||
                    aclrtMemcpyAsync(f->outputs[1].address, BYTES, f->outputs[0].address, BYTES,
                                     ACL_MEMCPY_DEVICE_TO_DEVICE, NULL));
    f->kinds |= UINT64_C(1) << FH_STEP_TRANSFER | UINT64_C(1) << FH_STEP_MEMSET;
}

static void fill_frac_put(struct fixture *f, aclDataType dtype)
{
    RUN(InplaceFillScalar, OUT(50001), scalar(2.5));
    RUN(Frac, IN(50001), OUT(50001));
    RUN(Frac, TRANSPOSED(136, 200), OUT(136, 200));
    RUN(InplacePut, OUT(70, 30), INDICES(2100, 9000), IN(9000), false);
    RUN(InplacePut, OUT(70, 30), INDICES(2100, 9000), IN(9000), true);
    RUN(InplacePut, OUT(50), INDICES(50, 200), IN(200), true);
}

static void copies(struct fixture *f, aclDataType dtype)
{
    RUN(InplaceCopy, OUT(3, 80, 144), TRANSPOSED(3, 80, 144));
    RUN(InplaceCopy, OUT(77, 131), TRANSPOSED(77, 131));
    RUN(Cat, LIST(IN(40, 64), IN(40, 7)), 1, OUT(40, 71));
    RUN(Cast, IN(20003), ACL_FLOAT, OUT_AS(ACL_FLOAT, 20003));
}

static void formulas(struct fixture *f, aclDataType dtype)
{
    RUN(Add, IN(90, 264), IN(264), scalar(0.5), OUT(90, 264));
    RUN(Mul, TRANSPOSED(90, 65), IN(90, 1), OUT(90, 65));
    RUN(Silu, IN(20003), OUT(20003));
    RUN(Sin, IN(4096), OUT(4096));
    RUN(MishBackward, IN(9000), IN(9000), OUT(9000));
    RUN(GtTensor, IN(90, 264), IN(90, 1), OUT_AS(ACL_BOOL, 90, 264));
    RUN(SWhere, MASK(9000), IN(9000), IN(9000), OUT(9000));
    RUN(InplaceUniform, OUT(5000), 0, 1, 7, 0);
}

static void indexing(struct fixture *f, aclDataType dtype)
{
    RUN(Embedding, IN(300, 72), INDICES(300, 150), OUT(150, 72));
    RUN(Gather, IN(60, 70), 1, INDICES(70, 60, 33), OUT(60, 33));
    RUN(IndexAdd, IN(40, 24), 0, INDICES(40, 300), IN(300, 24),
        aclCreateScalar(&(int64_t){1}, ACL_INT64), OUT(40, 24));
    RUN(IndexPutImpl, OUT(3000), LIST(MASK(3000)), IN(1), true, false);
    RUN(MaskedSelect, IN(20000), MASK(20000), OUT(20000));
    RUN(Nonzero, MASK(90, 70), OUT_AS(ACL_INT64, 6300, 2));
}

static void reductions(struct fixture *f, aclDataType dtype)
{
    RUN(ReduceSum, IN(19, 5000), INTEGERS(1), false, dtype, OUT(19));
    RUN(ReduceSum, IN(4200, 24), INTEGERS(0), false, dtype, OUT(24));
    RUN(Amax, IN(150, 37), INTEGERS(0), false, OUT(37));
    RUN(ArgMax, IN(5, 9001), 1, false, OUT_AS(ACL_INT64, 5));
    RUN(Cumsum, IN(3, 5000), 1, dtype, OUT(3, 5000));
    RUN(Cummax, IN(20, 70), 1, OUT(20, 70), OUT_AS(ACL_INT64, 20, 70));
}

static void norms(struct fixture *f, aclDataType dtype)
{
    aclTensor *x = IN(37, 768), *weight = IN(768), *mean = OUT_AS(ACL_FLOAT, 37, 1),
              *rstd = OUT_AS(ACL_FLOAT, 37, 1);
    RUN(LayerNorm, x, INTEGERS(768), weight, IN(768), 1e-5, OUT(37, 768), mean, rstd);
    RUN(LayerNormBackward, IN(37, 768), x, INTEGERS(768), mean, rstd, weight, IN(768), all_three(),
        OUT(37, 768), OUT(768), OUT(768));
    RUN(RmsNorm, IN(5, 4096), IN(4096), 1e-5, OUT(5, 4096), OUT_AS(ACL_FLOAT, 5, 1));
    RUN(Softmax, IN(3, 10000), 1, OUT(3, 10000));
    RUN(LogSoftmax, IN(301, 21), 0, OUT(301, 21));
    RUN(VarCorrection, IN(30, 500), INTEGERS(1), 1, false, OUT(30));
}

static void products(struct fixture *f, aclDataType dtype)
{
    RUN(Matmul, IN(3, 70, 130), TRANSPOSED(3, 130, 45), OUT(3, 70, 45), 0);
    RUN(Matmul, IN(1, 2048), TRANSPOSED(2048, 96), OUT(1, 96), 0);
    RUN(Addmm, IN(128), IN(96, 256), IN(256, 128), scalar(1), scalar(1), OUT(96, 128), 0);
    RUN(Addmm, IN(33, 17), IN(33, 9), IN(9, 17), scalar(1), scalar(2), OUT(33, 17), 0);
}

static void grouped(struct fixture *f, aclTensor *x, aclTensor *weight, aclTensor *out)
{
    RUN(GroupedMatmulV4, LIST(x), LIST(weight), NULL, NULL, NULL, NULL, NULL, NULL,
        listed(f, ACL_INT64, NUMBERS(3, 3, 100, 170), NUMBERS(4)), NULL, NULL, NULL, 3, 0, 0, 0,
        LIST(out), NULL, NULL);
}

static void experts(struct fixture *f, aclDataType dtype)
{
    grouped(f, IN(180, 136), IN(4, 136, 144), OUT(180, 144));
    grouped(f, IN(180, 136), TRANSPOSED(4, 136, 144), OUT(180, 144));
    grouped(f, drawn(f, ACL_INT8, -128, 128, NUMBERS(180, 64)),
            drawn(f, ACL_INT8, -128, 128, NUMBERS(4, 64, 32)), OUT_AS(ACL_INT32, 180, 32));
    RUN(WeightQuantBatchMatmulV2, IN(9, 128), drawn(f, ACL_INT8, -8, 8, NUMBERS(128, 40)),
        IN(4, 40), NULL, NULL, NULL, NULL, 32, OUT(9, 40));
}

static void attend(struct fixture *f, aclDataType dtype, int64_t size, aclTensor *mask)
{
    enum { HEADS = 4, ROWS = 70, KEYS = 150, FAR = 65536 };
    aclTensor *query = IN(1, HEADS, ROWS, size), *key = IN(1, 2, KEYS, size),
              *value = IN(1, 2, KEYS, size), *most = OUT_AS(ACL_FLOAT, 1, HEADS, ROWS, 8),
              *sum = OUT_AS(ACL_FLOAT, 1, HEADS, ROWS, 8), *out = OUT(1, HEADS, ROWS, size);
    RUN(FlashAttentionScore, query, key, value, NULL, NULL, NULL, mask, NULL, 0.1, 1, FAR, FAR,
        HEADS, "BNSD", 0, 0, most, sum, NULL, out);
    RUN(FlashAttentionScoreGrad, query, key, value, IN(1, HEADS, ROWS, size), NULL, NULL, NULL,
        mask, most, sum, NULL, out, NULL, 0.1, 1, FAR, FAR, HEADS, "BNSD", 0, 0,
        OUT(1, HEADS, ROWS, size), OUT(1, 2, KEYS, size), OUT(1, 2, KEYS, size), NULL);
}

static void attention(struct fixture *f, aclDataType dtype)
{
    attend(f, dtype, 128, NULL);
    attend(f, dtype, 40, MASK(70, 150));
}

static void paged_attention(struct fixture *f, aclDataType dtype)
{
    RUN(IncreFlashAttentionV4, IN(2, 1, 512), LIST(IN(7, 32, 128)), LIST(IN(7, 32, 128)), NULL,
        NULL, INTEGERS(90, 33), NULL, NULL, NULL, NULL, NULL, NULL, NULL,
        listed(f, ACL_INT32, NUMBERS(5, 0, 3, 6, 1, 2), NUMBERS(2, 3)), NULL, 8, 0.125, "BSH", 2,
        32, 1, OUT(2, 1, 512));
}

static void convolutions(struct fixture *f, aclDataType dtype)
{
    aclIntArray *ones = INTEGERS(1, 1), *twos = INTEGERS(2, 2), *zeros = INTEGERS(0, 0);
    aclTensor *x = IN(2, 16, 19, 19), *weight = IN(24, 8, 3, 3);
    RUN(Convolution, x, weight, IN(24), twos, ones, ones, false, zeros, 2, OUT(2, 24, 10, 10), 0);
    RUN(ConvolutionBackward, IN(2, 24, 10, 10), x, weight, INTEGERS(24), twos, ones, ones, false,
        zeros, 2, all_three(), 0, OUT(2, 16, 19, 19), OUT(24, 8, 3, 3), OUT(24));
    RUN(Convolution, x, IN(16, 1, 3, 3), NULL, ones, ones, ones, false, zeros, 16,
        OUT(2, 16, 19, 19), 0);
    RUN(Convolution, TRANSPOSED(1, 4, 12, 9), IN(6, 4, 3, 3), NULL, ones, ones, ones, false, zeros,
        1, OUT(1, 6, 12, 9), 0);
}

static void images(struct fixture *f, aclDataType dtype)
{
    aclIntArray *twos = INTEGERS(2, 2), *zeros = INTEGERS(0, 0);
    RUN(MaxPool2dWithIndices, IN(2, 3, 20, 20), twos, twos, zeros, INTEGERS(1, 1), false,
        OUT(2, 3, 10, 10), OUT_AS(ACL_INT32, 2, 3, 10, 10));
    RUN(UpsampleBilinear2d, IN(2, 3, 9, 9), INTEGERS(20, 17), false, 0, 0, OUT(2, 3, 20, 17));
    RUN(UpsampleLinear1d, IN(2, 3, 50), INTEGERS(120), false, 0, OUT(2, 3, 120));
    RUN(GridSampler2D, IN(2, 3, 9, 9), IN(2, 14, 15, 2), 0, 0, false, OUT(2, 3, 14, 15));
}

static void sorts(struct fixture *f, aclDataType dtype)
{
    RUN(Sort, IN(7, 3000), true, 1, true, OUT(7, 3000), OUT_AS(ACL_INT64, 7, 3000));
    RUN(Kthvalue, IN(9, 500), 77, 1, false, OUT(9), OUT_AS(ACL_INT64, 9));
    RUN(UniqueDim, INDICES(3, 200, 4), true, true, 0, OUT_AS(ACL_INT64, 200, 4),
        OUT_AS(ACL_INT64, 200), OUT_AS(ACL_INT64, 200));
}

static void losses(struct fixture *f, aclDataType dtype)
{
    RUN(CtcLoss, drawn(f, dtype, -3, 0, NUMBERS(12, 2, 6)),
        drawn(f, ACL_INT64, 1, 6, NUMBERS(2, 3)), INTEGERS(12, 9), INTEGERS(3, 2), 0, false, OUT(2),
        OUT(2, 12, 8));
    RUN(MultilabelMarginLoss, IN(2, 4),
        listed(f, ACL_INT64, NUMBERS(3, 0, -1, 1, 2, -1, 0, 0), NUMBERS(2, 4)), 0, OUT(2),
        OUT(2, 4));
    RUN(Cdist, IN(30, 20), IN(25, 20), 1, 0, OUT(30, 25));
    RUN(EmbeddingBag, IN(50, 24), INDICES(50, 90),
        listed(f, ACL_INT64, NUMBERS(0, 7, 40), NUMBERS(3)), false, 0, false, NULL, false, -1,
        OUT(3, 24), OUT_AS(ACL_INT64, 90), OUT_AS(ACL_INT64, 3), OUT_AS(ACL_INT64, 3));
}

static void linear_algebra(struct fixture *f, aclDataType dtype)
{
    RUN(Slogdet, IN(3, 20, 20), OUT(3), OUT(3));
    RUN(LinalgQr, IN(30, 12), 0, OUT(30, 12), OUT(12, 12));
}

const struct selftest_case selftest_cases[] = {
    {"transfers", transfers, FH_I8},
    {"fill, frac and put", fill_frac_put, FH_F32 | FH_F16},
    {"copies", copies, FH_FLT | FH_I8 | FH_I64},
    {"formulas", formulas, FH_FLT},
    {"indexing", indexing, FH_F32 | FH_BF16 | FH_I32},
    {"reductions", reductions, FH_FLT | FH_F64 | FH_I64},
    {"norms", norms, FH_FLT},
    {"products", products, FH_FLT},
    {"experts and quantisation", experts, FH_F16 | FH_BF16},
    {"attention", attention, FH_FLT},
    {"paged attention", paged_attention, FH_F16 | FH_BF16},
    {"convolutions", convolutions, FH_FLT},
    {"pooling and interpolation", images, FH_F32 | FH_F16},
    {"sorts", sorts, FH_F32 | FH_BF16 | FH_I64},
    {"losses and distances", losses, FH_F32},
    {"linear algebra", linear_algebra, FH_F32},
    {0},
};
