# What the Python package adds to the toolkit: its start-up hook, and the libraries that it loads.

install(FILES src/python/foothill.pth src/python/_foothill_hook.py DESTINATION "${SKBUILD_PLATLIB_DIR}")

# A wheel has no empty folders.
foreach(folder runtime opp compiler)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/README" CONTENT "The torch-npu wheel looks for this folder.\n")
  install(FILES "${PROJECT_BINARY_DIR}/README" DESTINATION ${folder})
endforeach()

# These are opened at run time, so no tool can tell from the binaries that they are needed.
set(opened)
foreach(name libsleef.so.3 libopenblas.so.0 libunwind.so.8)
  find_library(path_of_${name} ${name})
  list(APPEND opened "${path_of_${name}}")
endforeach()
if(opened MATCHES NOTFOUND OR NOT TARGET foothill_foothill_ucx)
  message(FATAL_ERROR "The Python package needs SLEEF, OpenBLAS, libunwind, UCX and Jansson. On Debian and Ubuntu:\n"
    "  sudo apt-get install libsleef3 libopenblas0-pthread libunwind8 libucx-dev libjansson-dev")
endif()
get_filename_component(ucx_folder "${UCP_LIBRARY}" DIRECTORY)
find_program(PATCHELF patchelf REQUIRED)

configure_file(cmake/bundle.cmake.in bundle.cmake @ONLY)
install(SCRIPT "${PROJECT_BINARY_DIR}/bundle.cmake")
