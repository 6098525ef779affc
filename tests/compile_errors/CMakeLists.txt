# The build compiles each file's sound twins; its test compiles each mistake.
add_library(sound_twins OBJECT cross_row.cpp declarations.cpp forms.cpp json.cpp listings.cpp
  members.cpp openapi.cpp plain_structs.cpp repositories.cpp stored_models.cpp)
target_link_libraries(sound_twins PRIVATE validates::form validates::write validates_warnings)
# Under this sanitizer g++ accepts less in constant expressions, which the review must survive.
target_compile_options(sound_twins PRIVATE -fsanitize=undefined)

set(includes "$<TARGET_PROPERTY:sound_twins,INCLUDE_DIRECTORIES>")
foreach(name IN ITEMS cross_row declarations forms json listings members openapi plain_structs
                      repositories stored_models)
  add_test(NAME compile_errors_${name} COMMAND_EXPAND_LISTS
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check" ${CMAKE_CXX_COMPILER_ID}
            "${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp" "${CMAKE_CXX_COMPILER}"
            -std=c++${CMAKE_CXX_STANDARD}
            "$<FILTER:-I$<JOIN:${includes},;-I>,EXCLUDE,^-I/usr/include$>")
endforeach()
