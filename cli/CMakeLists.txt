find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.c commands/*.c)
add_executable(bitsift ${sources})
target_include_directories(bitsift PRIVATE .)
target_compile_options(bitsift PRIVATE -Wconversion)
target_link_libraries(bitsift PRIVATE bitsift_static ZLIB::ZLIB Threads::Threads m)
set_target_properties(bitsift PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
