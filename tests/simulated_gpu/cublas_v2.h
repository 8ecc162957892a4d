/* The part of cuBLAS that the module uses. cublas.cpp has the rules. */
#pragma once

#include "cuda_runtime.h"

#define CUBLAS_VER_MAJOR 0

using cublasHandle_t = struct simulated_blas *;
enum cublasStatus_t { CUBLAS_STATUS_SUCCESS, CUBLAS_STATUS_INVALID_VALUE };
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T };
enum cublasMath_t { CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION };
enum cublasComputeType_t { CUBLAS_COMPUTE_32F };
enum cublasGemmAlgo_t { CUBLAS_GEMM_DEFAULT };
enum cudaDataType { CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF };
