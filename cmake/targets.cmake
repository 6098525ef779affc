# Makes a target of every component that is wanted and has its dependencies, and lists those
# components in `validates_available`.

# Sets validates_NAME_FILES for every component.
function(validates_assign_files)
  set(root "${PROJECT_SOURCE_DIR}/include/validates")
  file(GLOB_RECURSE unassigned CONFIGURE_DEPENDS RELATIVE "${root}" "${root}/*.[ch]pp")
  list(REVERSE validates_components)
  foreach(name IN LISTS validates_components)
    list(JOIN validates_${name}_HEADERS "|" prefixes)
    set(files ${unassigned})
    list(FILTER files INCLUDE REGEX "^(detail/|impl/)?(${prefixes})")
    list(FILTER unassigned EXCLUDE REGEX "^(detail/|impl/)?(${prefixes})")
    list(TRANSFORM files PREPEND "${root}/")
    set(validates_${name}_FILES ${files} PARENT_SCOPE)
  endforeach()
  if(unassigned)
    message(AUTHOR_WARNING "No component in cmake/components.cmake holds: ${unassigned}")
  endif()
endfunction()

# Makes the target of a component: a library of its sources, if it has any. BUILD_SHARED_LIBS says
# which kind. Sets `scope` to the keyword for the target's usage requirements.
function(validates_add_library name)
  set(sources ${validates_${name}_FILES})
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  if(NOT sources)
    add_library(validates_${name} INTERFACE)
    set(scope INTERFACE PARENT_SCOPE)
    return()
  endif()

  add_library(validates_${name} ${sources})
  # Most of a source's cost is the headers that all of them share, so they are compiled together.
  set_target_properties(validates_${name} PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET default
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  set_property(TARGET validates_${name} APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
  # A parent project builds only the libraries that it links, unless all are to be installed.
  if(NOT VALIDATES_INSTALL)
    set_target_properties(validates_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  set(scope PUBLIC PARENT_SCOPE)
endfunction()

function(validates_add_component name)
  set(wanted ON)
  if(NOT name STREQUAL "core")
    string(TOUPPER "VALIDATES_WITH_${name}" option)
    set(${option} AUTO CACHE STRING
      "Provide validates::${name}: ON, OFF, or AUTO for when its dependencies are found")
    set_property(CACHE ${option} PROPERTY STRINGS AUTO ON OFF)
    string(TOUPPER "${${option}}" wanted)
  endif()
  if(NOT wanted)
    return()
  endif()

  validates_find_dependencies(${name})
  if(missing AND wanted STREQUAL "AUTO" AND NOT VALIDATES_REQUIRE_ALL)
    message(STATUS "validates::${name} is left out: it needs ${missing}")
    return()
  elseif(missing)
    message(FATAL_ERROR "validates::${name} needs ${missing}, which was not found")
  endif()

  validates_add_library(${name})
  add_library(validates::${name} ALIAS validates_${name})
  set_target_properties(validates_${name} PROPERTIES EXPORT_NAME ${name})
  set(headers ${validates_${name}_FILES})
  list(FILTER headers EXCLUDE REGEX "/include/validates/impl/")
  target_sources(validates_${name} ${scope}
    FILE_SET HEADERS BASE_DIRS "${PROJECT_SOURCE_DIR}/include" FILES ${headers})
  target_compile_features(validates_${name} ${scope} cxx_std_20)
  list(TRANSFORM validates_${name}_BRINGS PREPEND validates:: OUTPUT_VARIABLE base)
  target_link_libraries(validates_${name} ${scope} ${base} ${dependencies})
  set(validates_available ${validates_available} ${name} PARENT_SCOPE)
endfunction()

validates_assign_files()
set(validates_available "")
foreach(name IN LISTS validates_components)
  validates_add_component(${name})
endforeach()
