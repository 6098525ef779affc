# Ajv must give parse_json's verdicts on json_schema's schemas, and the tools for OpenAPI must accept
# what openapi_components writes. npm installs them in the build folder.
if(NOT VALIDATES_TEST_USAGE)
  return()
endif()

foreach(name IN ITEMS schema openapi)
  add_executable(json_${name}_cases ${name}_cases.cpp)
  target_link_libraries(json_${name}_cases
    PRIVATE validates::json validates::pattern validates_warnings)
endforeach()

foreach(file IN ITEMS package.json agree.js openapi.js client.ts)
  configure_file(${file} . COPYONLY)
endforeach()
add_test(NAME json/install_ajv
  COMMAND npm install --prefer-offline --ignore-scripts --no-audit --no-fund)
add_test(NAME json/ajv COMMAND node agree.js $<TARGET_FILE:json_schema_cases>)
add_test(NAME json/openapi COMMAND node openapi.js $<TARGET_FILE:json_openapi_cases>)
set_tests_properties(json/install_ajv PROPERTIES FIXTURES_SETUP ajv)
set_tests_properties(json/ajv json/openapi PROPERTIES FIXTURES_REQUIRED ajv)
