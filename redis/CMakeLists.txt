file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(bitsift_redis MODULE ${sources})
target_compile_options(bitsift_redis PRIVATE -Wconversion)
target_link_libraries(bitsift_redis PRIVATE bitsift_static ${CMAKE_DL_LIBS} -Wl,--exclude-libs,ALL)
set_target_properties(bitsift_redis PROPERTIES OUTPUT_NAME bitsift-redis PREFIX ""
  C_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
