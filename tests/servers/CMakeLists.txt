# add_test(NAME name COMMAND with_servers $<TARGET_FILE:program>) gives a program both servers.
add_executable(with_servers with_servers.cpp ../support/servers.cpp)
target_link_libraries(with_servers PRIVATE test_base)
set_target_properties(with_servers PROPERTIES UNITY_BUILD ON)
