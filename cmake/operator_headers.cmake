# Writes the toolkit's include/aclnnop/ from include/operators.txt, and generated/every_operator.h.
# Each operator's definition includes the second, so that it cannot differ from its prototype.
# generated/operator_steps.h declares the same operators as one of them calls another.
set(signature_list "${PROJECT_SOURCE_DIR}/include/operators.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${signature_list}")
file(STRINGS "${signature_list}" signatures REGEX "^[^#]")

set(operator_headers "")
set(operator_steps "")
foreach(line IN LISTS signatures)
  if(NOT line MATCHES "^([a-z0-9_]+\\.h)( (aclnnStatus )?([A-Za-z0-9_]+)\\((.*)\\))?$")
    message(FATAL_ERROR "${signature_list} has a line that is no header and signature: ${line}")
  endif()
  set(header ${CMAKE_MATCH_1})
  set(start "\nFOOTHILL_API aclnnStatus ${CMAKE_MATCH_4}")
  list(APPEND operator_headers ${header})
  if(CMAKE_MATCH_3)
    string(APPEND text_of_${header} "${start}(${CMAKE_MATCH_5});\n")
  elseif(CMAKE_MATCH_2)
    string(APPEND text_of_${header}
      "${start}GetWorkspaceSize(${CMAKE_MATCH_5}, uint64_t *workspaceSize, aclOpExecutor **executor);"
      "${start}(void *workspace, uint64_t workspaceSize, aclOpExecutor *executor, aclrtStream stream);\n")
    string(APPEND operator_steps "int ${CMAKE_MATCH_4}_steps(struct fh_call *call, ${CMAKE_MATCH_5});\n")
  else()
    set(text_of_${header} "\n/* Foothill does not have this operator. */\n")
  endif()
endforeach()
list(REMOVE_DUPLICATES operator_headers)

set(folder "${FOOTHILL_TOOLKIT}/include/aclnnop")
set(every_operator "#include \"aclnn/aclnn_base.h\"\n")
foreach(header IN LISTS operator_headers)
  string(MAKE_C_IDENTIFIER "FOOTHILL_${header}" guard)
  string(TOUPPER ${guard} guard)
  file(CONFIGURE OUTPUT "${folder}/${header}" CONTENT
    "#ifndef ${guard}\n#define ${guard}\n\n#include \"../aclnn/aclnn_base.h\"\n${text_of_${header}}\n#endif\n")
  file(CONFIGURE OUTPUT "${folder}/level2/${header}" CONTENT "#include \"../${header}\"\n")
  string(APPEND every_operator "${text_of_${header}}")
endforeach()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/every_operator.h" CONTENT "${every_operator}")

string(REGEX REPLACE "(const )?acl(Tensor|Scalar) \\*" "fh_value " operator_steps "${operator_steps}")
string(REGEX REPLACE "(const )?acl[A-Za-z]+List \\*" "struct fh_list " operator_steps "${operator_steps}")
string(REGEX REPLACE "(const )?acl[A-Za-z]+Array \\*" "struct fh_items " operator_steps "${operator_steps}")
string(REPLACE ", char *" ", const char *" operator_steps "${operator_steps}")
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/operator_steps.h" CONTENT
  "#include \"ops/core/checks.h\"\n${operator_steps}")
