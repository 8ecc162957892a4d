cmake_minimum_required(VERSION 3.21)
project(Foothill VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "The AscendCL runtime and aclnn operators on ordinary hardware")

set(FOOTHILL_CUDA AUTO CACHE STRING "Build the CUDA module with nvcc: ON, OFF, or AUTO for where there is a card")
option(FOOTHILL_SIMULATED_GPU "Build the CUDA module for a simulated GPU, for tests" OFF)
set(FOOTHILL_TESTS OFF CACHE STRING "C tests: ON needs cmocka; kernels and back-end do not")
option(FOOTHILL_BENCH "Build the benchmark's driver" OFF)
option(FOOTHILL_WERROR "Treat warnings as errors" OFF)
set(FOOTHILL_SANITIZE "" CACHE STRING "A list of sanitizers, such as address;undefined")

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(FOOTHILL_TOOLKIT "${PROJECT_BINARY_DIR}/toolkit")
# What clients are told. The torch-npu wheel chooses its operators by it.
set(FOOTHILL_CANN_VERSION 9.1.0)

# A small call passes through a dozen files, and inlining across them saves a fifth of its time.
include(CheckIPOSupported)
check_ipo_supported(RESULT FOOTHILL_CAN_INLINE LANGUAGES C CXX)

find_package(Threads REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS C)

# How all of Foothill's own code is compiled.
add_library(foothill_options INTERFACE)
# The sources' headers come first, so that ccache can share objects between build directories.
target_include_directories(foothill_options INTERFACE include "${FOOTHILL_TOOLKIT}/include" src)
target_compile_definitions(foothill_options INTERFACE _GNU_SOURCE)
set(host_options
  -Wall -Wextra -Wshadow -Wvla $<$<BOOL:${FOOTHILL_WERROR}>:-Werror>
  # Fused multiply-adds would change bits between processors; the next two let loops vectorise.
  -ffp-contract=off -fno-trapping-math -fno-math-errno
  -fno-plt -fno-semantic-interposition
  # For a parent project that has chosen no build type.
  $<$<CONFIG:>:-O2>)
target_compile_options(foothill_options INTERFACE "$<$<COMPILE_LANGUAGE:C,CXX>:${host_options}>")
target_link_libraries(foothill_options INTERFACE Threads::Threads m)
if(FOOTHILL_SANITIZE)
  list(JOIN FOOTHILL_SANITIZE "," sanitizers)
  set(sanitize -fsanitize=${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer -g -UNDEBUG)
  target_compile_options(foothill_options INTERFACE ${sanitize})
  target_compile_definitions(foothill_options INTERFACE FH_SANITIZED)
  target_link_options(foothill_options INTERFACE ${sanitize})
endif()

include(cmake/operator_headers.cmake)
add_subdirectory(src)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" include/*.h)
foreach(header IN LISTS headers)
  configure_file("${header}" "${FOOTHILL_TOOLKIT}/${header}" COPYONLY)
endforeach()

configure_file(cmake/set_env.sh "${FOOTHILL_TOOLKIT}/set_env.sh" COPYONLY)
configure_file(src/command/environment.py "${FOOTHILL_TOOLKIT}/share/foothill/environment.py" COPYONLY)

# These modules are on Python's path only where this is the toolkit, so elsewhere they do nothing.
set(site "${FOOTHILL_TOOLKIT}/python/site-packages")
file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/src/python" src/python/acl/*.py src/python/foothill_*/*.py)
foreach(module IN LISTS modules)
  configure_file("src/python/${module}" "${site}/${module}" COPYONLY)
endforeach()
file(CONFIGURE OUTPUT "${site}/foothill_plugins.egg-info/PKG-INFO" CONTENT
  "Metadata-Version: 2.1\nName: foothill-plugins\nVersion: ${PROJECT_VERSION}\n")
configure_file(src/python/entry_points.txt "${site}/foothill_plugins.egg-info/entry_points.txt" COPYONLY)

# The names that find_package gives, for FetchContent.
add_executable(Foothill::foothill ALIAS foothill)
foreach(name ascendcl nnopbase opapi)
  add_library(Foothill::${name} ALIAS ${name})
endforeach()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()
if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
  include(cmake/wheel.cmake)
endif()

if(FOOTHILL_SIMULATED_GPU)
  add_subdirectory(tests/simulated_gpu)
endif()
if(FOOTHILL_TESTS)
  enable_testing()
  add_subdirectory(tests/c)
endif()
if(FOOTHILL_BENCH)
  add_subdirectory(bench)
endif()
