add_library(test_support OBJECT support.c)
target_link_libraries(test_support PUBLIC foothill_options opapi stdc++ ${CMAKE_DL_LIBS})
set(back_end_tests test_composition test_events test_executors test_formulas test_graphs test_memory test_streams
  test_stress test_submit test_task_groups test_threads test_virtual_memory)
if(FOOTHILL_TESTS STREQUAL "kernels")
  target_include_directories(test_support PUBLIC bare)
  set(tests test_inline_math.c test_kernels.c test_matmul.c)
elseif(FOOTHILL_TESTS STREQUAL "back-end")
  target_include_directories(test_support PUBLIC bare)
  list(TRANSFORM back_end_tests APPEND .c OUTPUT_VARIABLE tests)
else()
  find_library(CMOCKA_LIBRARY cmocka REQUIRED)
  target_link_libraries(test_support PUBLIC ${CMOCKA_LIBRARY})
  file(GLOB tests CONFIGURE_DEPENDS test_*.c)
endif()

# The allocation tests ask for more memory than there is.
set(environment ASAN_OPTIONS=allocator_may_return_null=1)
if("thread" IN_LIST FOOTHILL_SANITIZE)
  # libomp is not instrumented; Archer, which comes with it, tells the sanitizer what it orders.
  get_filename_component(openmp_directory "${OpenMP_omp_LIBRARY}" DIRECTORY)
  find_library(ARCHER_LIBRARY archer HINTS "${openmp_directory}" REQUIRED)
  set(environment "OMP_TOOL_LIBRARIES=${ARCHER_LIBRARY}"
    TSAN_OPTIONS=ignore_noninstrumented_modules=1:allocator_may_return_null=1:halt_on_error=1)
endif()

foreach(source IN LISTS tests)
  get_filename_component(name "${source}" NAME_WE)
  add_executable(${name} "${source}")
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endforeach()

add_executable(prove_math EXCLUDE_FROM_ALL test_inline_math.c)
target_link_libraries(prove_math PRIVATE test_support)
target_compile_definitions(prove_math PRIVATE STRIDE=1)
target_compile_options(prove_math PRIVATE -O3 -march=native)

# Its operators are its own, so it has its own copy of what they are built from.
if(TARGET test_composition)
  file(GLOB operator_core CONFIGURE_DEPENDS ../../src/ops/core/*.c)
  target_sources(test_composition PRIVATE ${operator_core})
  target_include_directories(test_composition PRIVATE "${PROJECT_BINARY_DIR}/generated")
endif()

foreach(name test_arguments test_communicators)
  if(TARGET ${name})
    target_link_libraries(${name} PRIVATE foothill_hccl foothill_hcomm foothill_acl_op_compiler)
  endif()
endforeach()
if(TARGET test_arguments)
  include(every_call.cmake)
  target_include_directories(test_arguments PRIVATE "${PROJECT_BINARY_DIR}/generated")
endif()

# The library does not export what this one tests.
if(TARGET test_cgroup)
  target_sources(test_cgroup PRIVATE ../../src/cpu/machine/cgroup.c)
endif()

# Programs that the conformance suite builds for itself; listed so that they are linted.
file(GLOB programs ../programs/* ../../examples/*.c)
add_library(programs OBJECT EXCLUDE_FROM_ALL ${programs})
target_link_libraries(programs PRIVATE foothill_options)

# For the checker's own threads and memory. These tests make mistakes on purpose.
if(FOOTHILL_SANITIZE)
  foreach(name IN LISTS back_end_tests)
    add_test(NAME ${name}_checked COMMAND ${name})
    set_tests_properties(${name}_checked PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment};FOOTHILL_CHECK=1")
  endforeach()
endif()

# The tests of what a back end must keep to, again on the simulated GPU.
if(FOOTHILL_SIMULATED_GPU)
  foreach(name IN LISTS back_end_tests)
    add_test(NAME ${name}_on_simulated_gpu COMMAND ${name})
    set_tests_properties(${name}_on_simulated_gpu PROPERTIES TIMEOUT 600 ENVIRONMENT
      "${environment};FOOTHILL_BACKEND=cuda;LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/simulated/toolkit/lib64")
  endforeach()
endif()
