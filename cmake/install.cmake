# The installed toolkit tree, and its packages.

# No compiler or loader looks here unasked, so a vendor's install is never shadowed.
set(own_prefix /opt/foothill)
if(CMAKE_INSTALL_PREFIX_INITIALIZED_TO_DEFAULT)
  set(CMAKE_INSTALL_PREFIX ${own_prefix} CACHE PATH "Where to install" FORCE)
endif()

install(TARGETS ascendcl nnopbase opapi foothill EXPORT Foothill LIBRARY DESTINATION lib64)
if(TARGET foothill_cuda)
  install(TARGETS foothill_cuda LIBRARY DESTINATION lib64)
endif()
install(TARGETS foothill_npu_smi)
foreach(folder include python share)
  install(DIRECTORY "${FOOTHILL_TOOLKIT}/${folder}" DESTINATION . PATTERN __pycache__ EXCLUDE)
endforeach()
install(FILES cmake/set_env.sh DESTINATION .)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/foothill)
install(DIRECTORY docs DESTINATION share/doc/foothill)

# The torch-npu wheel insists on these folders, and older clients look in runtime/include.
set(folders runtime opp compiler)
list(TRANSFORM folders PREPEND "${FOOTHILL_TOOLKIT}/")
file(MAKE_DIRECTORY ${folders})
file(CREATE_LINK ../include "${FOOTHILL_TOOLKIT}/runtime/include" SYMBOLIC)
install(DIRECTORY ${folders} DESTINATION .)

# torch_npu.profiler runs msprof, and insists on finding it in both places.
foreach(path bin/msprof profiler_tool/analysis/msprof/msprof.py)
  configure_file(src/profiler/msprof.py "${FOOTHILL_TOOLKIT}/tools/profiler/${path}" COPYONLY)
endforeach()
install(DIRECTORY "${FOOTHILL_TOOLKIT}/tools" DESTINATION . USE_SOURCE_PERMISSIONS)

# Where torch.version.cann comes from.
file(CONFIGURE OUTPUT "${FOOTHILL_TOOLKIT}/ascend_toolkit_install.info" CONTENT "version=${FOOTHILL_CANN_VERSION}\n")
install(FILES "${FOOTHILL_TOOLKIT}/ascend_toolkit_install.info" DESTINATION .)

configure_file(cmake/foothill.pc.in "${FOOTHILL_TOOLKIT}/lib64/pkgconfig/foothill.pc" @ONLY)
install(DIRECTORY "${FOOTHILL_TOOLKIT}/lib64/pkgconfig" DESTINATION lib64)

# Not in lib64, where CMake on Debian does not look.
include(CMakePackageConfigHelpers)
write_basic_package_version_file(FoothillConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT Foothill NAMESPACE Foothill:: FILE FoothillConfig.cmake DESTINATION share/cmake/Foothill)
install(FILES "${PROJECT_BINARY_DIR}/FoothillConfigVersion.cmake" DESTINATION share/cmake/Foothill)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME foothill)
set(CPACK_PACKAGE_CONTACT "The Foothill project")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_FILE_NAME "foothill-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libsleef3")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libopenblas0-pthread")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It is independent of Huawei. Source ${own_prefix}/set_env.sh to use it.")
set(CPACK_PROJECT_CONFIG_FILE "${PROJECT_BINARY_DIR}/packaging.cmake")
file(CONFIGURE OUTPUT "${CPACK_PROJECT_CONFIG_FILE}" CONTENT
  "if(CPACK_GENERATOR STREQUAL DEB)\n  set(CPACK_PACKAGING_INSTALL_PREFIX ${own_prefix})\nendif()\n")
include(CPack)
