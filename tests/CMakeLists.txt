# Each folder's *_test.cpp files make one program, FOLDER_tests, and one CTest test, FOLDER.
# A folder that needs more than that has a CMakeLists.txt of its own.

set(VALIDATES_CASES_DIR "" CACHE PATH "Outside case files; tests that read them skip without it")
set(VALIDATES_TEST_TAG "" CACHE STRING "Build and run only the tests with this tag (no brackets)")
option(VALIDATES_TEST_USAGE "Also test the docs and the packaging" ON)

list(TRANSFORM validates_components PREPEND validates:: OUTPUT_VARIABLE every_component)
validates_directory_needs(${every_component})
find_package(Threads REQUIRED)

# What every test gets. Tests of the core get no more, which shows that it needs no more.
add_library(test_base INTERFACE)
target_include_directories(test_base INTERFACE .)
target_link_libraries(test_base INTERFACE
  validates::core validates_warnings Catch2::Catch2 Threads::Threads)
if(VALIDATES_CASES_DIR)
  target_compile_definitions(test_base INTERFACE VALIDATES_CASES_DIR="${VALIDATES_CASES_DIR}")
endif()
foreach(name IN LISTS validates_components)
  if(validates_${name}_BRINGS STREQUAL "core" AND NOT name STREQUAL "write")
    target_link_libraries(test_base INTERFACE validates::${name})
  endif()
endforeach()
set(core_folders core rules)

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PRIVATE Catch2::Catch2)

# Catch2's header is precompiled once for all folders; a target needs some source to own that.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(test_pch OBJECT "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
target_link_libraries(test_pch PRIVATE test_base)
target_precompile_headers(test_pch PRIVATE <catch2/catch.hpp>)

function(compile_in_batches target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
  target_precompile_headers(${target} REUSE_FROM test_pch)
endfunction()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp" ${support_sources})
target_link_libraries(test_support PUBLIC test_base ${every_component})
compile_in_batches(test_support)

# Keeps the files that name the tag.
function(keep_tagged variable)
  foreach(source IN LISTS ${variable})
    file(STRINGS "${source}" mentions REGEX "\\[${VALIDATES_TEST_TAG}\\]")
    if(NOT mentions)
      list(REMOVE_ITEM ${variable} "${source}")
    endif()
  endforeach()
  return(PROPAGATE ${variable})
endfunction()

function(add_test_folder folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*_test.cpp")
  set(filter "")
  if(VALIDATES_TEST_TAG)
    keep_tagged(sources)
    set(filter "[${VALIDATES_TEST_TAG}]")
  endif()
  if(NOT sources)
    return()
  endif()

  add_executable(${folder}_tests ${sources})
  target_link_libraries(${folder}_tests PRIVATE test_main test_base)
  if(NOT folder IN_LIST core_folders)
    target_link_libraries(${folder}_tests PRIVATE test_support)
  endif()
  compile_in_batches(${folder}_tests)
  add_test(NAME ${folder} COMMAND ${folder}_tests --warn NoTests ${filter})
endfunction()

file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  */*_test.cpp */CMakeLists.txt)
list(TRANSFORM files REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  add_test_folder(${folder})
  if("${folder}/CMakeLists.txt" IN_LIST files AND NOT VALIDATES_TEST_TAG)
    add_subdirectory(${folder})
  endif()
endforeach()

include("${PROJECT_SOURCE_DIR}/cmake/lint.cmake")
