# libFuzzer targets for the code that reads text. CTest gives each a short run with a fixed seed.
# For a longer one: build/clang/tests/fuzz/fuzz_formats -dict=tests/fuzz/formats.dict
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  return()
endif()

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
foreach(name IN ITEMS decimals form formats json utf8)
  add_executable(fuzz_${name} ${name}.cpp)
  target_compile_options(fuzz_${name} PRIVATE ${sanitizers})
  target_link_options(fuzz_${name} PRIVATE ${sanitizers})
  target_link_libraries(fuzz_${name} PRIVATE validates::core validates_warnings)
  set(runs -runs=10000)
  if(name STREQUAL "form")  # A short text reaches no nested field, and a run takes longer.
    set(runs -runs=3000 -len_control=0)
  endif()
  add_test(NAME fuzz/${name}
    COMMAND fuzz_${name} -seed=1 ${runs} -max_len=300 -verbosity=0
      "-dict=${CMAKE_CURRENT_SOURCE_DIR}/${name}.dict")
endforeach()
target_link_libraries(fuzz_form PRIVATE validates::form)
target_link_libraries(fuzz_formats PRIVATE validates::pattern)
target_link_libraries(fuzz_json PRIVATE validates::simdjson)
