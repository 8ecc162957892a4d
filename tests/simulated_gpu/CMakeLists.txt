# A second toolkit, whose CUDA module is the real one's sources on a simulated GPU.
set(toolkit "${PROJECT_BINARY_DIR}/simulated/toolkit")
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ../../src/cuda/*.cu)
file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS ../../src/cuda/*.cpp)
set_source_files_properties(${kernels} planted.cu PROPERTIES LANGUAGE CXX)

add_library(simulator OBJECT runtime.cpp threads.cpp accesses.cpp ptx.cpp virtual_memory.cpp cublas_lt.cpp cudnn.cpp)
target_include_directories(simulator BEFORE PUBLIC .)
target_compile_definitions(simulator PUBLIC FH_ON_GPU)
target_link_libraries(simulator PUBLIC foothill_options ascendcl)
target_compile_options(simulator PUBLIC -fwrapv -fno-strict-aliasing -Wno-unknown-pragmas -Wno-shadow
  -Wno-maybe-uninitialized $<$<CXX_COMPILER_ID:Clang>:-Wno-unknown-warning-option -Wno-pass-failed>)
# The programs that load it are in C, and so lack UBSan's run time for C++.
target_compile_options(simulator PUBLIC -fsanitize-undefined-trap-on-error)
# The sanitizers cannot follow a switch of stacks.
set_source_files_properties(threads.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)

# A misaligned access crashes, as on a GPU.
set(kernel_options -xc++ $<IF:$<BOOL:${FOOTHILL_SANITIZE}>,-O0,-O1> -fsanitize=alignment)
set_source_files_properties(${kernels} planted.cu PROPERTIES COMPILE_OPTIONS "${kernel_options}")
# See accesses.cpp. The files that are left out have no shared memory, and would be much slower.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT FOOTHILL_SANITIZE)
  set(watched ${kernels} planted.cu)
  list(FILTER watched EXCLUDE REGEX "/(formula|linalg|matmul|convolution|implicit_gemm|resample|plain).cu$")
  set_property(SOURCE ${watched} APPEND PROPERTY COMPILE_OPTIONS
    -fsanitize=thread --param=tsan-instrument-func-entry-exit=0)
  target_compile_definitions(simulator PRIVATE WATCHES_ACCESSES)
endif()

add_executable(planted_gpu_faults planted.cu)
target_link_libraries(planted_gpu_faults PRIVATE simulator)

foothill_library(simulated_cuda ${kernels} ${host_sources})
target_include_directories(simulated_cuda BEFORE PRIVATE .)
target_link_libraries(simulated_cuda PRIVATE simulator)
# A small limit makes the tests sort in several parts.
target_compile_definitions(simulated_cuda PRIVATE FH_MOST_SORTED=70000)
set_target_properties(simulated_cuda PROPERTIES OUTPUT_NAME foothill_cuda
  LIBRARY_OUTPUT_DIRECTORY "${toolkit}/lib64" INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)

foreach(module foothill_foothill_ucx foothill_foothill_json)
  if(TARGET ${module})
    list(APPEND loaded_modules $<TARGET_FILE:${module}>)
  endif()
endforeach()
add_custom_target(simulated_toolkit ALL
  COMMAND ${CMAKE_COMMAND} -E copy_if_different
    $<TARGET_FILE:ascendcl> $<TARGET_FILE:nnopbase> $<TARGET_FILE:opapi>
    $<TARGET_FILE:foothill_hccl> $<TARGET_FILE:foothill_hcomm> ${loaded_modules}
    $<TARGET_FILE:foothill_acl_op_compiler> "${toolkit}/lib64"
  COMMAND ${CMAKE_COMMAND} -E copy_directory "${FOOTHILL_TOOLKIT}/bin" "${toolkit}/bin"
  COMMAND ${CMAKE_COMMAND} -E create_symlink libfoothill_cuda.so "${toolkit}/lib64/libcublasLt.so.0"
  COMMAND ${CMAKE_COMMAND} -E create_symlink libfoothill_cuda.so "${toolkit}/lib64/libcudnn.so.0"
  COMMAND ${CMAKE_COMMAND} -E create_symlink "${FOOTHILL_TOOLKIT}/include" "${toolkit}/include")
add_dependencies(simulated_toolkit simulated_cuda foothill)
