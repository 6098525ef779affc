# Ajv must give parse_json's verdicts on json_schema's schemas. npm installs it in the build folder.
if(NOT VALIDATES_TEST_USAGE)
  return()
endif()

add_executable(json_schema_cases schema_cases.cpp)
target_link_libraries(json_schema_cases PRIVATE validates::json validates::pattern validates_warnings)

configure_file(package.json . COPYONLY)
configure_file(agree.js . COPYONLY)
add_test(NAME json/install_ajv
  COMMAND npm install --prefer-offline --ignore-scripts --no-audit --no-fund)
add_test(NAME json/ajv COMMAND node agree.js $<TARGET_FILE:json_schema_cases>)
set_tests_properties(json/install_ajv PROPERTIES FIXTURES_SETUP ajv)
set_tests_properties(json/ajv PROPERTIES FIXTURES_REQUIRED ajv)
