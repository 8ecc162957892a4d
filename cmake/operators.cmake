# Turns the rows of src/ops/operators.txt into the public headers and the entry points.

set(type_of_T "const aclTensor *;FH_INPUT")
set(type_of_N "aclTensor *;FH_INPUT")
set(type_of_R "const aclTensor *;FH_INPUT_OF_ANY_RANK")
set(type_of_O "aclTensor *;FH_OUTPUT")
set(type_of_W "const aclTensor *;FH_OUTPUT")
set(type_of_S "const aclScalar *;FH_SCALAR")
set(type_of_A "const aclIntArray *;FH_ARRAY")
set(type_of_L "const aclTensorList *;FH_LIST")

# Sets `declaration`, `description` and `value`: how a prototype, a table and a call write it.
function(translate_parameter parameter)
  string(REGEX MATCH "^([A-Za-z0-9_]+)(\\??) ([A-Za-z0-9]+)$" matched "${parameter}")
  if(NOT matched)
    message(FATAL_ERROR "operators.txt: \"${parameter}\" is no parameter")
  endif()
  set(letter "${CMAKE_MATCH_1}")
  string(COMPARE EQUAL "${CMAKE_MATCH_2}" "?" is_optional)
  set(name "${CMAKE_MATCH_3}")
  if(DEFINED type_of_${letter})
    set(facts ${type_of_${letter}} handle)
  elseif(letter STREQUAL "float" OR letter STREQUAL "double")
    set(facts "${letter} " FH_NUMBER real)
  else()
    set(facts "${letter} " FH_NUMBER integer)
  endif()
  list(POP_FRONT facts type kind field)
  set(declaration "${type}${name}" PARENT_SCOPE)
  set(description "{\"${name}\", ${kind}, ${is_optional}}" PARENT_SCOPE)
  set(value "{.${field} = ${name}}" PARENT_SCOPE)
endfunction()

function(translate_dtypes words result)
  string(REGEX REPLACE "\\?|no-310P|-$" "" words "${words}")
  string(REGEX MATCHALL "[^ ]+" words "${words}")
  list(TRANSFORM words PREPEND FH_)
  list(PREPEND words 0)
  list(JOIN words " | " joined)
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

# Appends to `source`, `table` and `text_of_${header}`.
function(define_operator name header parameters dtypes planner)
  foreach(parameter IN LISTS parameters)
    translate_parameter("${parameter}")
    string(APPEND declarations "${declaration}, ")
    string(APPEND descriptions "${description}, ")
    string(APPEND values "${value}, ")
  endforeach()
  list(LENGTH parameters count)
  string(REGEX MATCH "^([^>]*)(>(.*))?$" _ "${dtypes}")
  set(result_dtypes "${CMAKE_MATCH_3}")
  translate_dtypes("${CMAKE_MATCH_1}" accepted)
  translate_dtypes("${result_dtypes}" results)

  string(REPLACE " " ", .variant = FH_" fields "${planner}")
  string(PREPEND fields ".plan = fh_plan_")
  if(parameters MATCHES "^[OW] ")
    string(APPEND fields ", .is_in_place = true")
  endif()
  if(dtypes MATCHES "\\?")
    string(APPEND fields ", .is_unconfirmed = true")
  endif()
  if(dtypes MATCHES "no-310P")
    string(APPEND fields ", .missing_families = FH_ATLAS_INFERENCE")
  endif()

  set(first "aclnnStatus ${name}GetWorkspaceSize(\n    ${declarations}\n    uint64_t *workspaceSize, aclOpExecutor **executor)")
  string(REPLACE ", \n" ",\n" first "${first}")
  set(second "aclnnStatus ${name}(\n    void *workspace, uint64_t workspaceSize, aclOpExecutor *executor, aclrtStream stream)")
  set(text_of_${header} "${text_of_${header}}ACL_FUNC_VISIBILITY ${first};\nACL_FUNC_VISIBILITY ${second};\n\n" PARENT_SCOPE)
  set(table "${table}    &${name}_row,\n" PARENT_SCOPE)
  set(source "${source}#include \"aclnnop/aclnn_${header}.h\"
static const struct fh_operator ${name}_row = {
    \"${name}\", \"aclnn_${header}.h\", {${descriptions}}, ${count},
    ${accepted}, ${results}, ${fields}};
${first}
{
    const union fh_raw_argument arguments[] = {${values}};
    return fh_first_phase(__func__, &${name}_row, arguments, workspaceSize, executor);
}
${second}
{
    return fh_launch_executor(${name}_row.name, workspace, workspaceSize, executor, stream);
}\n\n" PARENT_SCOPE)
endfunction()

function(write_header directory header text)
  string(TOUPPER "FOOTHILL_ACLNN_${header}_H" guard)
  file(CONFIGURE OUTPUT "${directory}/aclnn_${header}.h" @ONLY CONTENT
"/* Link with -lopapi. `foothill ops` lists the dtypes. */
#ifndef ${guard}\n#define ${guard}\n
#include \"../aclnn/aclnn_base.h\"\n
#ifdef __cplusplus\nextern \"C\" {\n#endif\n
${text}#ifdef __cplusplus\n}\n#endif\n\n#endif\n")
  file(CONFIGURE OUTPUT "${directory}/level2/aclnn_${header}.h" CONTENT "#include \"../aclnn_${header}.h\"\n")
endfunction()

function(generate_operators rows_file header_directory source_file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${rows_file}")
  file(STRINGS "${rows_file}" rows REGEX "^[A-Z]")
  set(source "#include \"ops/planners.h\"\n\n")
  set(table "")
  set(headers "")
  foreach(row IN LISTS rows)
    string(REGEX REPLACE " *\\| *" ";" row "${row}")
    list(POP_FRONT row name header parameters twin dtypes planner)
    string(REPLACE ", " ";" parameters "${parameters}")
    list(APPEND headers ${header})
    define_operator(aclnn${name} ${header} "${parameters}" "${dtypes}" "${planner}")
    if(twin)
      list(POP_FRONT parameters)
      list(POP_BACK parameters)
      list(PREPEND parameters "${twin}")
      define_operator(aclnnInplace${name} ${header} "${parameters}" "${dtypes}" "${planner}")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES headers)
  foreach(header IN LISTS headers)
    write_header("${header_directory}" ${header} "${text_of_${header}}")
  endforeach()
  file(CONFIGURE OUTPUT "${source_file}" @ONLY CONTENT
    "${source}const struct fh_operator *const fh_operators[] = {\n${table}    NULL,\n};\n")
endfunction()
