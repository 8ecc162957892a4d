add_library(bench_driver MODULE calls.c limits.c)
target_link_libraries(bench_driver PRIVATE foothill_options opapi OpenMP::OpenMP_C)
# The limits are this machine's, so they may use all that it has. A file's options come last, and so
# override the library's ban on fusing a multiply with an add.
set_source_files_properties(limits.c PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast")
set_target_properties(bench_driver PROPERTIES
  C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

foreach(name checked wheel_calls)
  add_executable(bench_${name} ${name}.c)
  target_link_libraries(bench_${name} PRIVATE foothill_options opapi)
  set_target_properties(bench_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endforeach()
