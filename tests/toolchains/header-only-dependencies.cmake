# Packaged C++ libraries are built for one processor and one standard library. For any other
# toolchain, this file provides the dependencies that can do without their binaries, from the headers
# in DEPENDENCY_HEADERS.

add_library(dependency_headers INTERFACE)
target_include_directories(dependency_headers SYSTEM INTERFACE "${DEPENDENCY_HEADERS}")
target_compile_definitions(dependency_headers INTERFACE FMT_HEADER_ONLY XXH_INLINE_ALL)

foreach(target IN ITEMS Boost::headers Catch2::Catch2 fmt::fmt nlohmann_json::nlohmann_json
                        range-v3::range-v3 xxHash::xxhash)
  add_library(${target} ALIAS dependency_headers)
endforeach()

# Boost 1.81 has the source of Boost.URL among its headers.
if(EXISTS "${DEPENDENCY_HEADERS}/boost/url/impl/url.ipp")
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/boost_url.cpp" CONTENT "#include <boost/url/src.hpp>\n")
  add_library(boost_url STATIC EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/boost_url.cpp")
  target_link_libraries(boost_url PUBLIC dependency_headers)
  add_library(Boost::url ALIAS boost_url)
endif()
