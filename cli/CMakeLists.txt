find_package(ZLIB REQUIRED)
find_library(HIREDIS_LIBRARY hiredis)
find_library(EVENT_LIBRARY event_core)
if(NOT HIREDIS_LIBRARY OR NOT EVENT_LIBRARY)
  message(FATAL_ERROR "The tool needs hiredis and libevent (Debian: libhiredis-dev libevent-dev)")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c commands/*.c remote/*.c socketmap/*.c)
add_executable(bitsift ${sources})
target_include_directories(bitsift PRIVATE .)
target_compile_options(bitsift PRIVATE -Wconversion)
target_link_libraries(bitsift PRIVATE bitsift_static ZLIB::ZLIB ${HIREDIS_LIBRARY} ${EVENT_LIBRARY}
  Threads::Threads m)
set_target_properties(bitsift PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
