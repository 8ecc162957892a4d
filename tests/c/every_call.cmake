# Writes every_call.h for test_arguments.c: each public call, with a drawing function of that file in
# place of each parameter.
file(GLOB headers "${FOOTHILL_TOOLKIT}/include/*/*.h")
set(name "[A-Za-z0-9_]+")
set(calls "")
foreach(header IN LISTS headers)
  file(READ "${header}" text)
  string(REGEX MATCHALL "\n(ACL_FUNC_VISIBILITY|FOOTHILL_API)[^(;]*\\([^)]*\\)" prototypes "${text}")
  string(APPEND calls ${prototypes})
endforeach()
string(REGEX REPLACE "[ \n]+" " " calls "${calls}")
string(REGEX REPLACE "const |, \\.\\.\\." "" calls "${calls}")
string(REPLACE "[]" "" calls "${calls}")
string(REPLACE "(void)" "()" calls "${calls}")

# Second phases are launched by their first.
set(marker " (ACL_FUNC_VISIBILITY|FOOTHILL_API)")
string(REGEX REPLACE "${marker} aclnnStatus acl${name}\\( ?void \\*workspace[^)]*\\)" "" calls "${calls}")
string(REGEX REPLACE "${marker} aclnnStatus (${name})GetWorkspaceSize\\(([^)]*), uint64_t \\*workspaceSize[^)]*\\)"
  "\nOPERATOR(\\2,\\3)" calls "${calls}")
string(REGEX REPLACE "${marker} [^(]*[ *](${name})(\\([^)]*\\))" "\nCALL(\\2, \\3)" calls "${calls}")

set(before "([(,]) ?")
foreach(type aclTensor aclScalar aclIntArray aclFloatArray aclBoolArray aclTensorList aclScalarList aclOpExecutor char void)
  string(REGEX REPLACE "${before}${type} \\*${name}" "\\1 any_${type}()" calls "${calls}")
endforeach()
foreach(type aclrtStream aclrtEvent aclrtContext aclmdlRI aclrtTaskGrp aclrtCallback HcclComm HcclConfigValue aclDataType size_t uint64_t uint32_t bool)
  string(REGEX REPLACE "${before}${type} ${name}" "\\1 any_${type}()" calls "${calls}")
endforeach()
string(REGEX REPLACE "${before}(float|double) ${name}" "\\1 (\\2)any_real()" calls "${calls}")
string(REGEX REPLACE "${before}${name} \\*+ ?\\*?${name}" "\\1 any_room()" calls "${calls}")
string(REGEX REPLACE "${before}(${name}) ${name}" "\\1 (\\2)any_integer()" calls "${calls}")
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/every_call.h" CONTENT "${calls}\n")
