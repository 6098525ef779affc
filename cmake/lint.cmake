# Translation units that exist only to be checked. The default build leaves them out.

set(lint_dir "${PROJECT_BINARY_DIR}/lint")

# `headers_alone` parses each header and source with only its component's flags and what it includes itself.
# These are the headers whose precompiling saves most of that work, the largest first.
set(widely_included detail/write/table_mapping.hpp impl/store/sql/table_binding.hpp
  detail/store/index_semantics.hpp store/store.hpp store/value.hpp core/rule.hpp core/error.hpp)
add_custom_target(headers_alone)
set(every_include "")
foreach(name IN LISTS validates_components)
  foreach(path IN LISTS validates_${name}_FILES)
    file(RELATIVE_PATH header "${PROJECT_SOURCE_DIR}/include" "${path}")
    file(CONFIGURE OUTPUT "${lint_dir}/alone/${header}.cpp" CONTENT "#include <${header}>\n")
    if(header MATCHES "\\.hpp$")
      string(APPEND every_include "#include <${header}>\n")
    endif()

    string(MAKE_C_IDENTIFIER "alone_${header}" target)
    add_library(${target} OBJECT EXCLUDE_FROM_ALL "${lint_dir}/alone/${header}.cpp")
    target_compile_options(${target} PRIVATE -fsyntax-only)
    target_link_libraries(${target} PRIVATE validates::${name} validates_warnings)
    validates_precompile(${target} "${path}" ${widely_included})
    add_dependencies(headers_alone ${target})
  endforeach()
endforeach()

# clang-tidy reads the compilation database. This target puts there what the unit tests leave out:
# every header under the full set of checks, the examples and the packaging consumer.
file(CONFIGURE OUTPUT "${lint_dir}/every_header.cpp"
  CONTENT "${every_include}")
file(GLOB programs CONFIGURE_DEPENDS
  "${PROJECT_SOURCE_DIR}/examples/*.cpp" "${PROJECT_SOURCE_DIR}/examples/*/*.cpp"
  "${PROJECT_SOURCE_DIR}/tests/json/schema_cases.cpp"
  "${PROJECT_SOURCE_DIR}/tests/packaging/consumer/*.cpp"
  "${PROJECT_SOURCE_DIR}/tests/toolchains/*.cpp")
add_library(tidy_only OBJECT EXCLUDE_FROM_ALL "${lint_dir}/every_header.cpp" ${programs})
target_link_libraries(tidy_only PRIVATE ${every_component} validates_warnings)
target_compile_definitions(tidy_only PRIVATE ORDERS_API_LOCALES="locales")

# It looks for its settings above each translation unit, and unity batches are in the build tree.
configure_file("${PROJECT_SOURCE_DIR}/.clang-tidy" "${PROJECT_BINARY_DIR}" COPYONLY)
configure_file("${PROJECT_SOURCE_DIR}/tests/.clang-tidy" "${PROJECT_BINARY_DIR}/tests" COPYONLY)
