foreach(name load guava bitset roaring redisbloom keys)
  add_executable(fuzz_${name} ${name}.c exercise.c)
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(fuzz_${name} PRIVATE bitsift_static -fsanitize=fuzzer)
endforeach()

# The tool has the parser only if it has libevent, which the parser itself does not need.
add_executable(fuzz_socketmap socketmap.c ../cli/socketmap/request.c)
add_executable(fuzz_lists lists.c ../tests/engine/reading.c)
add_executable(fuzz_cuts cuts.c ../tests/engine/reading.c)
foreach(name socketmap lists cuts)
  target_link_libraries(fuzz_${name} PRIVATE bitsift_tool -fsanitize=fuzzer)
endforeach()
