"""A Triton back end that compiles nothing. It serves vLLM's kernels by name, with operators."""
