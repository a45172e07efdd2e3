# scripts/test runs the quick tests, and scripts/test --all the slow ones too. A slow test takes long,
# or needs something that is large to install. These are slow as a whole. In the other Python
# modules, tool/plugin.py chooses by the marker `slow`.
set(slow_tests crashes placement tool_java tool_kernels tool_tls install_.* jar_.*)
# These are slow too. They use the installed wheel, with the packages of scripts/install-python.
set(wheel_tests abi clusters columns docs from_redisbloom frontier guard_under_faults kills
  masks_of_domains outages parquet real_data recrawling redirects release rules scrapy stops uuids wheel)
list(TRANSFORM wheel_tests PREPEND python_)
list(APPEND slow_tests ${wheel_tests})
list(JOIN slow_tests | slow_pattern)

find_library(CMOCKA_LIBRARY cmocka)
find_program(PYTEST NAMES pytest-3 pytest)
if(NOT CMOCKA_LIBRARY OR NOT PYTEST)
  message(FATAL_ERROR "The tests need cmocka and pytest; scripts/test installs them")
endif()

# A Python that has no sanitizer cannot load an extension that has.
if(NOT BITSIFT_SANITIZE)
  set(Python_EXECUTABLE /usr/bin/python3 CACHE FILEPATH "The Python that runs pytest")
  find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
  if(Python_FOUND)
    add_subdirectory(../python ../python)
  else()
    message(WARNING "The package needs Python 3.11: leaving out its tests")
  endif()
endif()

include_directories(${PROJECT_SOURCE_DIR}/src)

add_library(unit_support OBJECT unit/support.c)
target_link_libraries(unit_support PUBLIC bitsift_static ${CMOCKA_LIBRARY} Threads::Threads m)
foreach(name contract options plan rates placement seeds filter merge threads fork keys key_flags
    access rules allowlist notes guard bitmap bitmap_model table window window_model redisbloom
    format files platform crashes sieve forms texts)
  add_executable(test_${name} unit/test_${name}.c)
  target_link_libraries(test_${name} PRIVATE unit_support)
  if(NOT name MATCHES "^(${slow_pattern})$")
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES LABELS quick)
  elseif(BITSIFT_SLOW_TESTS)
    add_test(NAME ${name} COMMAND test_${name})
  endif()
endforeach()
foreach(kernel portable avx2)
  add_test(NAME bitmap_model_${kernel} COMMAND test_bitmap_model)
  set_tests_properties(bitmap_model_${kernel} PROPERTIES
    LABELS quick ENVIRONMENT BITSIFT_KERNEL=${kernel})
endforeach()
# The linker takes this in place of the library's io.c.
target_sources(test_crashes PRIVATE unit/fake_io.c)
target_link_options(test_sieve PRIVATE -Wl,--wrap=getrandom)
target_link_options(test_threads PRIVATE -Wl,--wrap=pthread_rwlock_unlock)

add_subdirectory(engine)

add_executable(cache_guard ../examples/cache_guard.c)
target_link_libraries(cache_guard PRIVATE bitsift_static sqlite3)

if(BITSIFT_SLOW_TESTS)
  include(slow_programs.cmake)
endif()

# FOLDER/test_NAME.py becomes the test FOLDER_NAME. Further arguments are the test's properties.
function(add_pytest_module module)
  string(REGEX REPLACE "/(test_)?(.*)\\.py" "_\\2" name ${module})
  set(pytest ${PYTEST})
  set(path ${PROJECT_BINARY_DIR}/python:${PROJECT_SOURCE_DIR}/build-servers/python)
  # Without bytecode, each of a hundred modules would compile the same imports.
  set(environment BITSIFT_BUILD=${PROJECT_BINARY_DIR} BITSIFT_SANITIZE=${BITSIFT_SANITIZE}
    PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTHONDONTWRITEBYTECODE=)
  if(name MATCHES "^(${slow_pattern})$")
    if(NOT BITSIFT_SLOW_TESTS)
      return()
    endif()
    list(APPEND environment BITSIFT_TIER=all)
  endif()
  if(name IN_LIST wheel_tests)
    set(pytest ${PROJECT_SOURCE_DIR}/build-python/venv/bin/pytest)
    list(APPEND ARGN FIXTURES_REQUIRED wheel)
    list(APPEND environment PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/tool)
  else()
    list(APPEND environment PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/tool:${path})
  endif()
  add_test(NAME ${name} COMMAND ${pytest} -q -p no:cacheprovider -p plugin
    ${CMAKE_CURRENT_SOURCE_DIR}/${module})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "${environment}" ${ARGN})
endfunction()

function(add_pytest_folder folder)
  file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/test_*.py)
  foreach(module ${modules})
    add_pytest_module(${module} ${ARGN})
  endforeach()
endfunction()

add_pytest_folder(tool)
add_pytest_folder(release)
if(NOT BITSIFT_SANITIZE)
  add_pytest_folder(lint)
  if(BITSIFT_INSTALL)
    # Installing and packing both write in the build tree.
    add_pytest_folder(install RESOURCE_LOCK build_tree)
  endif()
endif()
if(Python_FOUND)
  add_pytest_folder(python)
  add_pytest_folder(jar)
endif()
if(Python_FOUND AND BITSIFT_SLOW_TESTS)
  # As a test, it downloads while the others run.
  add_test(NAME install_wheel COMMAND ${PROJECT_SOURCE_DIR}/scripts/install-python)
  set_tests_properties(install_wheel PROPERTIES FIXTURES_SETUP wheel TIMEOUT 1800)
  if(DEFINED ENV{BITSIFT_DATA})
    add_pytest_module(python/real_data.py)
  endif()
endif()

# The longest start first, so that none is left to run alone at the end.
get_directory_property(names TESTS)
list(FILTER names INCLUDE REGEX "^(${slow_pattern}|python_.*|tool_(claims|exact|module_.*|sieve|state))$")
set_tests_properties(${names} PROPERTIES COST 100)
