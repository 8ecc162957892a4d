# sm_80 code also runs on 86 and 89, and newer cards compile the PTX.
set(CMAKE_CUDA_ARCHITECTURES 80-real 90)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
foothill_library(foothill_cuda ${sources})
target_compile_definitions(foothill_cuda PRIVATE FH_ON_GPU)
target_link_libraries(foothill_cuda PRIVATE ascendcl CUDA::cudart_static ${CMAKE_DL_LIBS})
target_link_options(foothill_cuda PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(foothill_cuda PROPERTIES
  CUDA_STANDARD 17 CUDA_VISIBILITY_PRESET hidden INTERPROCEDURAL_OPTIMIZATION_RELEASE OFF)
# The tests read the PTX that --keep leaves.
set(device_options --keep --fmad=false --expt-relaxed-constexpr -Xptxas=--warn-on-spills -Xcompiler=-Wall,-Wextra,-Wno-unknown-pragmas)
if(FOOTHILL_WERROR)
  list(APPEND device_options --Werror=all-warnings -Xptxas=--warning-as-error)
endif()
target_compile_options(foothill_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${device_options}>")
