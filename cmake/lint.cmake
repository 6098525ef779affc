# Translation units that exist only to be checked. The default build leaves them out.

set(lint_dir "${PROJECT_BINARY_DIR}/lint")

# `headers_alone` parses each header with nothing before it, and with only its component's flags.
add_custom_target(headers_alone)
set(every_include "")
foreach(name IN LISTS validates_components)
  set(sources "")
  foreach(path IN LISTS validates_${name}_FILES)
    file(RELATIVE_PATH header "${PROJECT_SOURCE_DIR}/include" "${path}")
    file(CONFIGURE OUTPUT "${lint_dir}/alone/${header}.cpp" CONTENT "#include <${header}>\n")
    list(APPEND sources "${lint_dir}/alone/${header}.cpp")
    string(APPEND every_include "#include <${header}>\n")
  endforeach()
  if(sources)
    add_library(${name}_headers_alone OBJECT EXCLUDE_FROM_ALL ${sources})
    target_compile_options(${name}_headers_alone PRIVATE -fsyntax-only)
    target_link_libraries(${name}_headers_alone PRIVATE validates::${name} validates_warnings)
    add_dependencies(headers_alone ${name}_headers_alone)
  endif()
endforeach()

if(NOT CMAKE_EXPORT_COMPILE_COMMANDS)
  return()
endif()

# clang-tidy reads the compilation database. This target puts there what the unit tests leave out:
# every header under the full set of checks, the examples and the packaging consumer.
file(CONFIGURE OUTPUT "${lint_dir}/every_header.cpp" CONTENT "${every_include}")
file(GLOB programs CONFIGURE_DEPENDS
  "${PROJECT_SOURCE_DIR}/examples/*.cpp" "${PROJECT_SOURCE_DIR}/tests/packaging/consumer/*.cpp")
add_library(tidy_only OBJECT EXCLUDE_FROM_ALL "${lint_dir}/every_header.cpp" ${programs})
target_link_libraries(tidy_only PRIVATE ${every_component} validates_warnings)

# It looks for its settings above each translation unit, and unity batches are in the build tree.
configure_file("${PROJECT_SOURCE_DIR}/.clang-tidy" "${PROJECT_BINARY_DIR}" COPYONLY)
configure_file("${PROJECT_SOURCE_DIR}/tests/.clang-tidy" "${PROJECT_BINARY_DIR}/tests" COPYONLY)
