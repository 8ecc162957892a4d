"""The OpInfos of the slice that `make test` runs: some of each family of operators.

A name that starts with a dot is in `nn.functional`.
"""

FAMILIES = {
    "creation and conversion": "arange linspace eye new_full fill double to",
    "unary": "frac neg floor sign acos cos expm1 log erf rsqrt nan_to_num",
    "arithmetic": "add mul div.trunc_rounding remainder pow maximum clamp lerp addcmul where",
    "comparison and bitwise": "lt isclose logical_and bitwise_xor",
    "activation": ".gelu .silu .leaky_relu .selu .glu .mish .prelu sigmoid",
    "shape": "cat stack flip roll repeat tril expand_copy diagflat unfold .pixel_shuffle",
    "indexing": "put take gather scatter_add index_add index_put masked_select nonzero .embedding",
    "sorting and searching": "sort topk median bucketize unique_consecutive histc",
    "reduction and scan": "sum prod any argmax min.reduction_with_dim std_mean logsumexp cumsum",
    "softmax and normalisation": "softmax log_softmax native_layer_norm native_batch_norm "
    ".group_norm npu_rms_norm renorm",
    "matrix product": "matmul addmm baddbmm einsum linalg.vecdot",
    "linear algebra": "linalg.solve_triangular linalg.qr linalg.svdvals linalg.cholesky",
    "attention": ".scaled_dot_product_attention",
    "convolution": ".conv1d .conv2d .conv_transpose2d",
    "pooling": ".max_pool1d .avg_pool2d .adaptive_avg_pool2d .adaptive_max_pool3d",
    "padding and resampling": ".pad.replicate .pad.reflect .interpolate.bilinear .upsample_nearest "
    "grid_sampler_2d",
    "loss": ".cross_entropy .mse_loss .binary_cross_entropy_with_logits .ctc_loss",
    "Fourier transform": "fft.fft2 fft.ifft",
    "random numbers": "rand_like bernoulli multinomial .dropout native_dropout_backward",
}
SLICE = [
    f"nn.functional{name}" if name.startswith(".") else name
    for names in FAMILIES.values()
    for name in names.split()
]
