# A second toolkit, whose CUDA module is the real one's sources on a simulated GPU.
set(toolkit "${PROJECT_BINARY_DIR}/simulated/toolkit")
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ../../src/cuda/*.cu)
file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS ../../src/cuda/*.cpp)
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS -xc++)

foothill_library(simulated_cuda runtime.cpp cublas.cpp ${kernels} ${host_sources})
target_include_directories(simulated_cuda BEFORE PRIVATE .)
target_link_libraries(simulated_cuda PRIVATE ascendcl)
# A misaligned access crashes, as on a GPU. A small limit makes the tests sort in several parts.
target_compile_options(simulated_cuda PRIVATE $<IF:$<BOOL:${FOOTHILL_SANITIZE}>,-O0,-O1>
  -fwrapv -fno-strict-aliasing -Wno-unknown-pragmas
  -Wno-shadow -Wno-maybe-uninitialized $<$<CXX_COMPILER_ID:Clang>:-Wno-unknown-warning-option -Wno-pass-failed>
  -fsanitize=alignment -fsanitize-undefined-trap-on-error)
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
  COMMAND ${CMAKE_COMMAND} -E create_symlink libfoothill_cuda.so "${toolkit}/lib64/libcublas.so.0"
  COMMAND ${CMAKE_COMMAND} -E create_symlink "${FOOTHILL_TOOLKIT}/include" "${toolkit}/include")
add_dependencies(simulated_toolkit simulated_cuda foothill)
