if(NOT VALIDATES_TEST_USAGE)
  return()
endif()

foreach(route IN ITEMS components static shared)
  add_test(NAME packaging/${route} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check" ${route})
  set_tests_properties(packaging/${route} PROPERTIES
    ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endforeach()
