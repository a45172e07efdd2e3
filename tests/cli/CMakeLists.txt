# The tool's parts, tested in one process. test_NAME.c becomes the test cli_NAME.
foreach(name formats reader pipeline exact history)
  add_executable(test_cli_${name} test_${name}.c reading.c)
  target_link_libraries(test_cli_${name} PRIVATE bitsift_tool ${CMOCKA_LIBRARY})
  add_test(NAME cli_${name} COMMAND test_cli_${name})
  set_tests_properties(cli_${name} PROPERTIES TIMEOUT 300)
endforeach()
