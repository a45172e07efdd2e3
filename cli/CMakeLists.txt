# All of the tool but main.c, so that the generator and the fuzzers can link it too.
file(GLOB sources CONFIGURE_DEPENDS terminal/*.c args/*.c commands/*.c help/*.c)
add_library(bitsift_tool STATIC ${sources})
target_include_directories(bitsift_tool PUBLIC .)
target_link_libraries(bitsift_tool PUBLIC bitsift_engine)
add_optional(bitsift_tool socketmap/*.c libevent event2/event.h event_core)

add_executable(bitsift main.c)
set_target_properties(bitsift PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(bitsift PRIVATE bitsift_tool)

file(GLOB sources CONFIGURE_DEPENDS generate/*.c)
add_executable(bitsift_generate ${sources})
target_link_libraries(bitsift_generate PRIVATE bitsift_tool)

foreach(target bitsift_tool bitsift bitsift_generate)
  target_compile_options(${target} PRIVATE -Wconversion)
endforeach()

# The man page and the completions are committed. This target writes them again from the tables.
if(PROJECT_IS_TOP_LEVEL)
  add_custom_target(update_packaging
    COMMAND bitsift_generate bitsift.1 > bitsift.1
    COMMAND bitsift_generate completion.bash > completion.bash
    COMMAND bitsift_generate completion.zsh > completion.zsh
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/packaging)
endif()
