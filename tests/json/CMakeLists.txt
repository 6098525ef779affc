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

# The linker keeps the first copy of a template, so the two files are linked in both orders.
foreach(name IN ITEMS with without)
  add_library(json_${name}_rules OBJECT unseen_rules/${name}_rules.cpp)
  target_link_libraries(json_${name}_rules PRIVATE validates::json validates_warnings)
endforeach()
add_executable(json_rules_first
  $<TARGET_OBJECTS:json_with_rules> $<TARGET_OBJECTS:json_without_rules>)
add_executable(json_rules_last
  $<TARGET_OBJECTS:json_without_rules> $<TARGET_OBJECTS:json_with_rules>)
foreach(order IN ITEMS first last)
  target_link_libraries(json_rules_${order} PRIVATE validates::json validates_warnings)
  add_test(NAME json/rules_${order} COMMAND json_rules_${order})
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
