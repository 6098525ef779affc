# A user's project. It adds the library from SOURCE_DIR, fetches it from GIT_URL, or else finds its
# installed COMPONENTS.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)
enable_testing()

if(SOURCE_DIR)
  add_subdirectory("${SOURCE_DIR}" validates)
elseif(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(validates GIT_REPOSITORY "${GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(validates)
elseif(COMPONENTS)
  find_package(validates 0.1 CONFIG REQUIRED COMPONENTS ${COMPONENTS})
else()
  find_package(validates 0.1 CONFIG REQUIRED)
endif()

add_executable(house house.cpp)
target_link_libraries(house PRIVATE validates::core)

add_executable(names EXCLUDE_FROM_ALL names.cpp)
target_link_libraries(names PRIVATE validates::core)

if(TARGET validates::sqlite)
  add_executable(signup signup.cpp)
  target_link_libraries(signup PRIVATE validates::sqlite)
endif()

if(TARGET validates::form)
  add_executable(search EXCLUDE_FROM_ALL search.cpp)
  target_link_libraries(search PRIVATE validates::form)
endif()

# For the test to read: which of these targets the library brought along.
set(brought "")
foreach(target IN ITEMS validates::core validates::form validates::write validates::sqlite
                        validates::testing range-v3::range-v3 SQLite::SQLite3 Catch2::Catch2)
  if(TARGET ${target})
    list(APPEND brought ${target})
  endif()
endforeach()
list(JOIN brought " " brought)
file(WRITE "${PROJECT_BINARY_DIR}/brought.txt" "${brought}")
