# Settings for the project's own tests and examples. None of them reaches a consumer.

include("${CMAKE_CURRENT_LIST_DIR}/precompiled.cmake")

set(CMAKE_CXX_EXTENSIONS OFF)
if(NOT CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 20)
endif()

set(warnings
  "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wconversion>")
add_library(validates_warnings INTERFACE)
target_compile_options(validates_warnings INTERFACE "${warnings}")

# The libraries were declared before these settings.
foreach(name IN LISTS validates_available)
  get_target_property(type validates_${name} TYPE)
  if(NOT type STREQUAL "INTERFACE_LIBRARY")
    target_compile_options(validates_${name} PRIVATE "${warnings}")
    set_target_properties(validates_${name} PROPERTIES CXX_EXTENSIONS OFF)
  endif()
endforeach()

# Leaves the calling directory out of the build unless all these targets exist.
macro(validates_directory_needs)
  foreach(needed IN ITEMS ${ARGN})
    if(NOT TARGET ${needed})
      if(VALIDATES_REQUIRE_ALL)
        message(FATAL_ERROR "${CMAKE_CURRENT_SOURCE_DIR} needs ${needed}")
      endif()
      message(STATUS "${CMAKE_CURRENT_SOURCE_DIR} is left out: it needs ${needed}")
      return()
    endif()
  endforeach()
endmacro()
