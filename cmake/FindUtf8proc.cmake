# The static library comes first, because a program that calls none of it then gets none of it,
# whatever the linker's options.
include("${CMAKE_CURRENT_LIST_DIR}/find-plain-library.cmake")
validates_find_plain_library(Utf8proc utf8proc::utf8proc utf8proc.h
  "libutf8proc.a;utf8proc_static;utf8proc")

if(Utf8proc_FOUND AND Utf8proc_LIBRARY MATCHES "(utf8proc\\.a|_static\\.[a-z]+)$")
  set_property(TARGET utf8proc::utf8proc PROPERTY INTERFACE_COMPILE_DEFINITIONS UTF8PROC_STATIC)
endif()
