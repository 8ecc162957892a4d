function(foothill_library name)
  add_library(${name} SHARED ${ARGN})
  target_link_libraries(${name} PRIVATE foothill_options)
  target_include_directories(${name} INTERFACE
    "$<BUILD_INTERFACE:${FOOTHILL_TOOLKIT}/include>" "$<BUILD_INTERFACE:${FOOTHILL_TOOLKIT}/include/aclnn>"
    $<INSTALL_INTERFACE:include> $<INSTALL_INTERFACE:include/aclnn>)
  set(map "${PROJECT_SOURCE_DIR}/cmake/private.map")
  # nodelete: streams' threads may outlive a dlclose.
  target_link_options(${name} PRIVATE
    "LINKER:--version-script=${map}" LINKER:-Bsymbolic-functions LINKER:-z,nodelete)
  set_target_properties(${name} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${FOOTHILL_TOOLKIT}/lib64"
    LINK_DEPENDS "${map}"
    INSTALL_RPATH "$ORIGIN"
    BUILD_WITH_INSTALL_RPATH ON)
  if(FOOTHILL_CAN_INLINE AND NOT FOOTHILL_SANITIZE)
    set_target_properties(${name} PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
  endif()
endfunction()

# The portable kernels are mostly a reference, and at -O3 they took a quarter of the build.
set(options_for_portable -O1 -ftree-vectorize $<$<C_COMPILER_ID:GNU>:-findirect-inlining>
  $<$<C_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
set(options_for_avx2 -mavx2 -mfma -mf16c -mbmi2)
set(options_for_avx512 ${options_for_avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(instruction_sets portable avx2 avx512)
else()
  set(instruction_sets portable neon)
endif()
file(GLOB kernel_sources CONFIGURE_DEPENDS cpu/kernels/*.c)
# Threading the jumps of chained choices, as in a clamp, leaves gcc more masks to compute.
# Scheduling interleaves the long chains of neighbouring vectors, which x86 cores cannot see past.
set_source_files_properties(cpu/kernels/floats.c cpu/kernels/normalise.c PROPERTIES
  COMPILE_OPTIONS "$<$<C_COMPILER_ID:GNU>:-fno-thread-jumps;-fschedule-insns;-fsched-pressure>")
foreach(isa IN LISTS instruction_sets)
  add_library(foothill_${isa} OBJECT ${kernel_sources})
  list(APPEND kernels foothill_${isa})
  target_link_libraries(foothill_${isa} PRIVATE foothill_options)
  target_compile_definitions(foothill_${isa} PRIVATE "ISA_HEADER=\"cpu/kernels/${isa}.h\"")
  # The kernels rely on the vectoriser, whatever the build type, and their integers wrap.
  # Under a sanitizer, optimising them takes far longer than the tests would gain.
  target_compile_options(foothill_${isa} PRIVATE -O3 ${options_for_${isa}} -fwrapv
    $<$<BOOL:${FOOTHILL_SANITIZE}>:-O0> $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
endforeach()

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS base/*.c card/*.c plan/*.c backend/*.c cpu/*.c check/*.c runtime/*.c)
list(REMOVE_ITEM runtime_sources ${kernel_sources})
foothill_library(ascendcl ${runtime_sources})
target_compile_options(ascendcl PRIVATE $<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
target_link_libraries(ascendcl PRIVATE ${kernels} OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
set_source_files_properties(runtime/api/queries.c PROPERTIES COMPILE_DEFINITIONS FH_CANN_VERSION="${FOOTHILL_CANN_VERSION}")
set_source_files_properties(runtime/api/foothill.c PROPERTIES COMPILE_DEFINITIONS FOOTHILL_VERSION="${PROJECT_VERSION}")

# libbacktrace comes with gcc, among headers that clang must not find before its own.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libbacktrace.a
  OUTPUT_VARIABLE backtrace_archive OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(gcc_directory "${backtrace_archive}" DIRECTORY)
set_source_files_properties(check/sites.c PROPERTIES COMPILE_OPTIONS "-idirafter${gcc_directory}/include")
target_link_libraries(ascendcl PRIVATE backtrace)
target_link_options(ascendcl PRIVATE LINKER:--exclude-libs,libbacktrace.a)

file(GLOB meta_sources CONFIGURE_DEPENDS meta/*.c meta/*.cpp)
foothill_library(nnopbase ${meta_sources})
target_link_libraries(nnopbase PUBLIC ascendcl)

file(GLOB_RECURSE operator_sources CONFIGURE_DEPENDS ops/*.c)
foothill_library(opapi ${operator_sources})
target_include_directories(opapi PRIVATE "${PROJECT_BINARY_DIR}/generated")
target_compile_options(opapi PRIVATE -Werror=missing-prototypes)
# Planning has no hot loops. Only what small calls pass through is worth optimising hard.
set(cold_sources ${operator_sources})
list(FILTER cold_sources EXCLUDE REGEX "/ops/(core|creation|elementwise|indexing)/")
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O1;-fno-lto>")
target_link_libraries(opapi PUBLIC nnopbase)

# The other libraries that clients link. The empty ones must only exist.
set(nothing "${CMAKE_CURRENT_BINARY_DIR}/nothing.c")
file(CONFIGURE OUTPUT "${nothing}" CONTENT "typedef int nothing;\n")
function(linked_library name)
  foothill_library(foothill_${name} ${ARGN})
  target_link_libraries(foothill_${name} PRIVATE ascendcl)
  set_target_properties(foothill_${name} PROPERTIES OUTPUT_NAME ${name})
  if(PROJECT_IS_TOP_LEVEL)
    install(TARGETS foothill_${name} LIBRARY DESTINATION lib64)
  endif()
endfunction()
file(GLOB legacy_sources CONFIGURE_DEPENDS legacy/*.c)
linked_library(acl_op_compiler ${legacy_sources})
target_link_libraries(foothill_acl_op_compiler PRIVATE opapi)
if(NOT CMAKE_CROSSCOMPILING)
  find_library(JANSSON_LIBRARY jansson)
endif()
if(JANSSON_LIBRARY)
  linked_library(foothill_json json/files.c)
  target_link_libraries(foothill_foothill_json PUBLIC ${JANSSON_LIBRARY})
elseif(NOT CMAKE_CROSSCOMPILING)
  message(WARNING "Jansson is missing, so aclInit will refuse a configuration file, which torch-npu passes")
endif()
linked_library(atb atb/atb.c)
target_link_libraries(foothill_atb PRIVATE opapi)
# Without the version script, which would hide its C++ names.
set_target_properties(foothill_atb PROPERTIES LINK_OPTIONS LINKER:-z,nodelete)
linked_library(mspti profiler/mspti.c)
linked_library(ascend_hal profiler/driver.c)
add_subdirectory(hccl)
foreach(name runtime ge_runner graph acl_tdt_channel msprofiler)
  linked_library(${name} "${nothing}")
endforeach()

function(foothill_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE foothill_options opapi)
  target_compile_definitions(${name} PRIVATE FOOTHILL_VERSION="${PROJECT_VERSION}")
  # An RPATH outranks LD_LIBRARY_PATH, which may lead to the vendor's libraries.
  target_link_options(${name} PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${FOOTHILL_TOOLKIT}/bin"
    INSTALL_RPATH "$ORIGIN/../lib64" BUILD_WITH_INSTALL_RPATH ON)
endfunction()
file(GLOB command_sources CONFIGURE_DEPENDS command/*.c)
list(FILTER command_sources EXCLUDE REGEX "/npu_smi.c$")
foothill_program(foothill ${command_sources})
target_include_directories(foothill PRIVATE "${PROJECT_BINARY_DIR}/generated")
foothill_program(foothill_npu_smi command/npu_smi.c)
set_target_properties(foothill_npu_smi PROPERTIES OUTPUT_NAME npu-smi)

string(TOUPPER "${FOOTHILL_CUDA}" wants_cuda)
if(wants_cuda STREQUAL AUTO AND NOT EXISTS /dev/nvidiactl AND NOT EXISTS /dev/dxg)
  message(STATUS "There is no NVIDIA card, so the CUDA module is built only with -DFOOTHILL_CUDA=ON")
elseif(wants_cuda AND NOT FOOTHILL_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  include(CheckLanguage)
  check_language(CUDA)
  set(oldest_nvcc 12.5)
  if(CMAKE_CUDA_COMPILER)
    execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --version OUTPUT_VARIABLE nvcc_banner)
    string(REGEX MATCH "release ([0-9.]+)" nvcc_release "${nvcc_banner}")
  endif()
  if(NOT CMAKE_CUDA_COMPILER)
    message(STATUS "There is no working nvcc, so the CUDA module is not built")
  elseif(NOT nvcc_release OR CMAKE_MATCH_1 VERSION_LESS oldest_nvcc)
    message(WARNING "The CUDA module is not built: it needs nvcc ${oldest_nvcc} or later, and "
      "${CMAKE_CUDA_COMPILER} is ${nvcc_release}. Choose another with -DCMAKE_CUDA_COMPILER=PATH.")
  else()
    add_subdirectory(cuda)
  endif()
endif()
