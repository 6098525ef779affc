# Precompiled headers that cannot hide a missing #include: a file is only ever given one that it
# includes anyway.

# Sets `included` to the library's headers that a file includes, directly or not.
function(validates_list_included file)
  set(included "")
  set(unread "${file}")
  while(unread)
    list(POP_FRONT unread next)
    file(STRINGS "${next}" headers REGEX "^#include <validates/.*hpp>$")
    list(TRANSFORM headers REPLACE "^#include <validates/(.*)>$" "\\1")
    list(REMOVE_ITEM headers ${included})
    list(APPEND included ${headers})
    list(TRANSFORM headers PREPEND "${PROJECT_SOURCE_DIR}/include/validates/")
    list(APPEND unread ${headers})
  endwhile()
  return(PROPAGATE included)
endfunction()

# Usage: validates_precompile(TARGET FILE HEADER...)
# Gives the target, which is made from FILE, the first of these headers that FILE includes.
function(validates_precompile target file)
  validates_list_included("${file}")
  foreach(header IN LISTS ARGN)
    if(NOT header IN_LIST included)
      continue()
    endif()

    string(MAKE_C_IDENTIFIER "precompiled_${header}" owner)
    if(NOT TARGET ${owner})
      file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/empty.cpp" CONTENT "")
      add_library(${owner} OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/empty.cpp")
      target_link_libraries(${owner} PRIVATE validates::write validates_warnings)
      target_precompile_headers(${owner} PRIVATE <validates/${header}>)
    endif()
    target_precompile_headers(${target} REUSE_FROM ${owner})
    return()
  endforeach()
endfunction()
