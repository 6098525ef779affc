# Records one entry of components.cmake in the variables validates_NAME_BRINGS, _HEADERS and _NEEDS.
macro(validates_component name)
  list(APPEND validates_components ${name})
  cmake_parse_arguments(validates_${name} "" "BRINGS" "HEADERS;NEEDS" ${ARGN})
endmacro()

# Looks for a component's own dependencies. Sets `dependencies` to their targets, and `missing` to
# the name of the first thing that the component lacks, or to nothing.
function(validates_find_dependencies name)
  set(missing "" PARENT_SCOPE)
  set(base ${validates_${name}_BRINGS})
  if(base AND NOT TARGET validates::${base})
    set(missing validates::${base} PARENT_SCOPE)
    return()
  endif()

  list(PREPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set(validates_targets "")
  foreach(validates_need IN LISTS validates_${name}_NEEDS)
    separate_arguments(validates_need)
    list(POP_FRONT validates_need validates_target validates_package)
    list(APPEND validates_targets ${validates_target})

    # A parent project that builds the dependency itself has already chosen its copy.
    if(TARGET ${validates_target})
      get_target_property(validates_imported ${validates_target} IMPORTED)
      if(NOT validates_imported)
        continue()
      endif()
    endif()

    find_package(${validates_package} ${validates_need} QUIET)
    if(NOT ${validates_package}_FOUND)
      list(REMOVE_ITEM validates_need CONFIG MODULE)
      string(JOIN " " description ${validates_package} ${validates_need})
      set(missing "${description}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(dependencies ${validates_targets} PARENT_SCOPE)
endfunction()
