find_package(nlohmann_json 3 CONFIG QUIET)
validates_directory_needs(validates::sqlite nlohmann_json::nlohmann_json)

function(add_example name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE validates_warnings ${ARGN})
endfunction()

add_example(house validates::core)
add_example(orders validates::write)
add_example(import_subdivisions validates::sqlite nlohmann_json::nlohmann_json)

if(TARGET validates::postgres)
  add_example(rails_users validates::postgres)
endif()

if(VALIDATES_BUILD_TESTS)
  foreach(check IN ITEMS house orders import bad_files bad_entries)
    add_test(NAME examples/${check} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check" ${check})
  endforeach()
  add_test(NAME examples/rails_users COMMAND with_servers $<TARGET_FILE:rails_users>)
endif()
